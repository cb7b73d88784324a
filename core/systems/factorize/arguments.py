"""The arguments of a Python call, as the contents of a file."""

from collections.abc import Iterator, Mapping, ValuesView
from dataclasses import replace
from typing import Any

import numpy as np

from ...errors import InputError
from ...files.contents import Contents, Entry, entries_of
from ...resonator.problem import MOST_FACTORS
from .case import FactorizeProblem

NAME = "Your resonator"


def contents_of(composite: Any, codebooks: Any, history: Any, labels: Any, *, copy: bool = True) -> Contents:
    """With `copy`, the caller may go on to change its arrays in place."""
    arguments = {"composite": composite, **_each_codebook(codebooks)}
    entries = []
    for name, value in (arguments if history is None else {**arguments, "history": history}).items():
        found = list(entries_of(value, name))
        if not any(entry.is_numeric for entry in found):
            raise InputError(f"The argument {name} holds no numbers.")
        entries += found
    entries += () if labels is None else entries_of({"labels": labels})
    return Contents(NAME, tuple(replace(e, values=e.values.copy()) if copy else e for e in entries))


def _each_codebook(codebooks: Any) -> dict[str, Any]:
    """By the names that a file would give them. Taken one by one, none can be passed over."""
    if isinstance(codebooks, np.ndarray):
        return {"codebooks": codebooks}
    books = list(codebooks) if isinstance(codebooks, Iterator | ValuesView) else codebooks
    if isinstance(books, Mapping):
        named = {f"codebooks.{name}": book for name, book in books.items()}
    elif isinstance(books, list | tuple):
        named = {f"codebooks[{index}]": book for index, book in enumerate(books)}
    else:
        named = {}
    # Plain vectors are the rows of one codebook, which is too few.
    is_one = all(getattr(book, "ndim", None) == 1 or np.isscalar(book) for book in named.values())
    return {"codebooks": books} if is_one else named


def documented_layout(contents: Contents) -> dict[str, str]:
    """The reading settings for (D, N) codebooks or an (F, D, N) stack, wherever the shapes allow that."""
    composite, *others = contents.entries
    books = [entry.values for entry in others if entry.is_numeric and entry.name.startswith("codebooks")]
    are_rows = composite.values.ndim and all(book.shape[-1:] == composite.values.shape[-1:] for book in books)
    is_stack = are_rows and len(books[0]) <= MOST_FACTORS
    layout = {"orientation": "rows"} if are_rows else {}
    return {"composite": "composite", "codebooks": "codebooks", **layout} | (
        {"stacking": "first"} if is_stack else {}
    )


def batch_in(contents: Contents, composite: Any) -> Entry | None:
    """The composites, if they were given as (trials, N), even for one trial."""
    entry = contents.entries[0]
    is_one_row = entry.values.ndim == 1 and len(composite) == 1
    is_pairs = entry.values.shape[1:] == (2,) and entry.values.dtype.kind == "f"
    return entry if (entry.values.ndim == 2 and not is_pairs) or is_one_row else None


def require_settled(problem: FactorizeProblem) -> None:
    """The window can ask what the arrays leave open. A call cannot."""
    if problem.case and (question := problem.case.question):
        options = " or ".join(f"{question.key}={answer!r}" for answer in question.answers[:6])
        raise InputError(f"{question.text} Pass {options}." if options else question.text)
