"""The list of a user's arrays, with what was made of each."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, get_args

from ...arrays import Array
from ..contents import Contents, Entry
from .assignment import Roles, numeric_entries
from .composite import SHORTEST
from .settings import ReadingSettings

Role = Literal["composite", "codebook", "history", "labels", "ignored"]
ROLES = get_args(Role)
ROLES_BY_AXES = {1: ("composite",), 2: ("codebook",), 3: ("codebook", "history")}


@dataclass(frozen=True)
class Use:
    """What was made of one array."""

    name: str
    shape: str
    role: Role
    reading: str = ""
    could_be: tuple[str, ...] = ()
    """The roles that its shape allows."""
    factor: int | None = None


class Purpose(NamedTuple):
    role: Role
    reading: str = ""
    factor: int | None = None


def uses_so_far(contents: Contents, choice: ReadingSettings) -> tuple[Use, ...]:
    """While a question is open, only what the settings say is known."""
    purposes = {name.strip(): Purpose("codebook") for name in choice.codebooks.split(",")}
    return _uses(contents, {**purposes, choice.composite: Purpose("composite")}, None)


def uses_of(
    contents: Contents,
    roles: Roles,
    labels: Mapping[str, Entry | None],
    in_words: Callable[[Array], str],
    states: int,
) -> tuple[Use, ...]:
    """`labels` are by the factors' names, and `states` is the length of the history."""
    purposes: dict[str, Purpose] = {}
    for name, entry in labels.items():
        if entry:
            purposes[entry.name] = Purpose("labels", "" if entry.name in purposes else f"of {name}")
    for entry in roles.history:
        purposes[entry.name] = Purpose("history", f"{states:,} states")
    for factor, book in enumerate(roles.books):
        count = sum(other.entry is book.entry for other in roles.books)
        size = f"{count} × " * (count > 1) + f"{len(book.rows):,} {'columns' if book.in_columns else 'rows'}"
        purposes.setdefault(book.entry.name, Purpose("codebook", f"{size}, {in_words(book.rows)}", factor))
    composite = roles.composite
    reading = in_words(composite.values)
    purposes[composite.name] = Purpose("composite", reading)
    batch, _, index = composite.name.removesuffix("]").rpartition("[")
    if batch:
        purposes.setdefault(batch, Purpose("composite", f"vector {index}, {reading}"))
    return _uses(contents, purposes, composite.values.size)


def _uses(contents: Contents, purposes: Mapping[str, Purpose], dimension: int | None) -> tuple[Use, ...]:
    uses = []
    for entry in (*numeric_entries(contents), *(entry for entry in contents.entries if not entry.is_numeric)):
        role, reading, factor = purposes.get(entry.name, Purpose("ignored", entry.fault))
        reading = "; ".join(filter(None, (reading, entry.note)))
        uses.append(Use(entry.name, entry.shape_in_words, role, reading, _could_be(entry, dimension), factor))
    # What is used comes first, so that a long list of other variables cannot hide it.
    return tuple(sorted(_with_one_history(uses), key=lambda use: (ROLES.index(use.role), use.factor or 0)))


def _could_be(entry: Entry, dimension: int | None) -> tuple[str, ...]:
    shape = entry.values.shape
    if not entry.is_numeric or not entry.values.size or max(shape, default=0) < SHORTEST:
        return ()
    fits = len(shape) == 1 or dimension is None or dimension in shape
    return ROLES_BY_AXES.get(len(shape), ()) if fits else ()


def _with_one_history(uses: Sequence[Use]) -> Sequence[Use]:
    """A list of states is one history, and gets one line."""
    states = [use for use in uses if use.role == "history" and use.name.endswith("]")]
    if not states:
        return uses
    name, shape = states[0].name.partition("[")[0], f"{len(states)} × {states[0].shape}"
    whole = replace(states[0], name=name, shape=shape, could_be=("history",))
    return [whole, *(use for use in uses if use.role != "history")]
