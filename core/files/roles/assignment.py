"""Telling which of a user's arrays are the composite, the codebooks and the history."""

import re
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Array
from ...errors import InputError
from ...resonator.problem import MOST_FACTORS
from ..contents import Contents, Entry, listed
from .books import found_codebooks
from .composite import called, chosen_composite, found_composite
from .history import similarities_in
from .orientation import Book, unstacked
from .questions import Ambiguous
from .settings import ReadingSettings
from .values import SAMPLED

HISTORY_NAMES = re.compile(r"(?<![a-z])(history|hist|trajectory)(?![a-z])")
# Only estimates are a history here, and not for instance `energy_history`.
OTHER_HISTORIES = re.compile("sim|energy|loss|act|err")
SIMILARITY_NAMES = re.compile(r"(?<![a-z])(hist|sim)")
PART = re.compile(r"(.+?)[_. ](re|real|im|imag)")
OTHER_PART = {"re": "im", "im": "re", "real": "imag", "imag": "real"}


@dataclass(frozen=True)
class Roles:
    composite: Entry
    books: tuple[Book, ...]
    history: tuple[Entry, ...]


def numeric_entries(contents: Contents) -> list[Entry]:
    """With pairs such as X_real and X_imag joined, and those along a last axis of 2."""
    entries: dict[str, Entry] = {}
    for entry in contents.entries:
        if entry.is_numeric and entries.setdefault(entry.name, entry) is not entry:
            raise InputError(f"Two arrays are named {entry.name}. Remove or rename one of them.")
    joined = []
    for name, entry in entries.items():
        part = PART.fullmatch(name)
        other = part and entries.get(name.removesuffix(part[2]) + OTHER_PART[part[2]])
        if not (part and other and other.values.shape == entry.values.shape):
            joined.append(entry)
        elif part[2].startswith("re"):
            joined.append(Entry(part[1], entry.values + 1j * other.values, entry.fault or other.fault))
    return _with_pairs_joined(joined)


def _with_pairs_joined(entries: list[Entry]) -> list[Entry]:
    """As torch.view_as_real leaves them. A last axis of 2 may also count codebooks, so that alone is not enough."""
    paired = [
        e for e in entries if e.values.shape[1:][-1:] == (2,) and e.values.dtype.kind == "f" and e.values.size
    ]
    if not paired:
        return entries
    lengths = {len(entry.values) for entry in paired if entry.values.ndim == 2}
    lengths = {
        length
        for length in lengths
        if sum(e.values.ndim > 2 and length in e.values.shape for e in paired) >= 2
        or any(length in e.values.shape and _are_phasors(e.values) for e in paired)
    }
    names = {entry.name for entry in paired if lengths & {*entry.values.shape[:-1]}}
    return [
        replace(e, values=e.values[..., 0] + 1j * e.values[..., 1]) if e.name in names else e for e in entries
    ]


def _are_phasors(pairs: Array) -> bool:
    """Whether they lie on one circle, and are not merely two columns of ±1."""
    real, imag = np.abs(pairs.reshape(-1, 2)[:SAMPLED].T.astype(float))
    sizes = np.hypot(real, imag)
    return np.allclose(sizes, sizes[0], rtol=0.01, atol=0) and not np.allclose(real, imag)


def assign(contents: Contents, choice: ReadingSettings) -> Roles:
    """What the settings leave open is found from the arrays' names, shapes and values."""
    entries = numeric_entries(contents)
    history = _history(entries, choice.history)
    for entry in contents.entries:
        if entry.is_unread and entry.leaf == "history" and not choice.history:
            raise Ambiguous(f"In {entry.name}, {entry.fault}.", "history", ["none"])
    taken = {entry.name for entry in history}
    rest = [e for e in entries if e.name not in taken and not HISTORY_NAMES.search(e.name.lower())]

    names = filter(str.strip, choice.codebooks.split(","))
    codebooks = [entry for name in names for entry in called(entries, name, "codebooks")]
    if len(codebooks) == 1 and codebooks[0].values.ndim == 2:
        raise Ambiguous(
            f"{codebooks[0].name} is one codebook, and a resonator needs at least two.", "codebooks"
        )
    if choice.composite:
        composite = chosen_composite(entries, choice.composite)
    else:
        composite = found_composite(rest, codebooks, choice)
    if not codebooks:
        batch = composite.name.rpartition("[")[0]
        codebooks = found_codebooks([e for e in rest if e is not composite and e.name != batch], composite)

    books = unstacked(codebooks, composite, choice, contents.from_matlab)
    if not 2 <= len(books) <= MOST_FACTORS:
        text = f"A resonator needs 2 to {MOST_FACTORS} codebooks, not {len(books)}: {listed(codebooks)}."
        raise Ambiguous(text, "codebooks")
    if not history and not choice.history:
        named = [
            entry
            for entry in entries
            if SIMILARITY_NAMES.search(entry.name.lower()) and entry.values.ndim > 1
        ]
        named = [entry for entry in named if all(entry is not book.entry for book in books)]
        history = (
            named if similarities_in(named, [len(book.rows) for book in books], composite.values.size) else []
        )
    return Roles(composite, tuple(books), tuple(history))


def _history(entries: list[Entry], choice: str) -> list[Entry]:
    if choice:
        return [] if choice == "none" else called(entries, choice, "history")
    if exact := [
        entry for entry in entries if entry.leaf.partition("[")[0] == "history" and entry.values.ndim != 1
    ]:
        return exact
    lengths = {len(entry.values) for entry in entries if entry.values.ndim == 1}
    return [
        entry
        for entry in entries
        if HISTORY_NAMES.search(entry.name.lower())
        and not OTHER_HISTORIES.search(entry.name.lower())
        and entry.values.ndim > 1
        and max(entry.values.shape) in lengths
    ]
