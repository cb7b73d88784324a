"""From a user's arrays to a problem, with the record of how they were read and what was found in them."""

from dataclasses import replace

import numpy as np

from ...arrays import Array
from ...errors import InputError
from ...files.contents import Contents, Entry
from ...vectors.algebra import rms
from ..factorize.layout import LayoutChoice
from ..factorize.problem import Problem, Puzzle, rescaled
from . import values as meanings
from .case import Ambiguous, Case, Finding
from .history import read_history
from .labels import factor_names, labels_for, words_of
from .review import review
from .roles import assign
from .survey import likeness, notes_on
from .uses import uses_of, uses_so_far

BOUND_BY_AND = Finding(
    "zero-one-data",
    "Bits are multiplied as numbers",
    "The composite has as few ones as the AND of its factors has. Bind bits by XOR, or convert them with "
    "1 - 2 * bits before multiplying.",
)


def puzzle_from(contents: Contents, choice: LayoutChoice) -> Puzzle:
    """Where the arrays can be read in several ways, the problem is empty and its case holds the question."""
    try:
        return Puzzle(_problem(contents, choice))
    except Ambiguous as open_point:
        case = Case(contents, uses_so_far(contents, choice), open_point.question)
        return Puzzle(Problem(np.empty(0, np.float32), (), (), case=case))
    except InputError as error:
        raise InputError(f"{contents.name}: {error}") from None


def _problem(contents: Contents, choice: LayoutChoice) -> Problem:
    roles = assign(contents, choice)
    for entry in (roles.composite, *(book.entry for book in roles.books)):
        _require_finite(entry)
    given = [book.rows for book in roles.books]
    values = meanings.meaning(roles.composite.values, given) if choice.values == "auto" else choice.values
    if values == "bits" and not any(map(meanings.are_bits, given)):
        raise InputError("Setting values=bits: no codebook holds only 0 and 1.")
    composite = meanings.converted_composite(roles.composite.values, given, values)
    books = [meanings.converted(rows, values) for rows in given]
    kind = np.complex64 if any(map(np.iscomplexobj, (composite, *books))) else np.float32
    names = factor_names(roles.books, contents)
    labels = labels_for(roles.books, names, contents)
    problem = Problem(
        rescaled(composite, roles.composite.name, kind),
        tuple(rescaled(rows, book.name, kind) for rows, book in zip(books, roles.books, strict=True)),
        names,
        tuple(map(words_of, labels)),
    )

    bound_by_and = values == "numbers" and meanings.multiplied_as_numbers(roles.composite.values, given)
    history = read_history(roles.history, problem, values) if roles.history else None
    reviewed = review(problem, history, values, bound_by_and) if history else None
    likenesses = tuple(map(likeness, problem.codebooks))
    states = len(history.estimates) if history else 0
    case = Case(
        contents,
        uses_of(contents, roles, dict(zip(names, labels, strict=True)), values, states),
        values=values,
        scale=_size(composite) / float(np.prod([_size(rows) for rows in books])),
        likenesses=likenesses,
        notes=tuple(notes_on(problem, likenesses)),
        findings=reviewed.findings if reviewed else (BOUND_BY_AND,) * bound_by_and,
        history=history,
        review=reviewed,
    )
    return replace(problem, case=case)


def _size(vectors: Array) -> float:
    """The root mean square, of a sample of a codebook, without squaring anything large."""
    sizes = np.abs(vectors[:64] if vectors.ndim > 1 else vectors).astype(float)
    return float(sizes.max() * rms(sizes / sizes.max()))


def _require_finite(entry: Entry) -> None:
    if entry.fault:
        raise InputError(f"In {entry.name}, {entry.fault}.")
    if not (finite := np.isfinite(entry.values)).all():
        place = np.unravel_index(finite.argmin(), finite.shape)
        what = "NaN" if np.isnan(entry.values[place]) else "infinity"
        raise InputError(f"{entry.name} holds {what}, first at index {[int(at) for at in place]}.")
