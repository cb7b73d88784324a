"""The named arrays that a user hands over, before anything is made of them."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import require_memory

NUMERIC = "biufc"
MOST_LISTED = 12
LABEL_NAMES = re.compile(r"(?<![a-z])(labels?|names?)(?![a-z])")
NO_ROWS = "no row of numbers can be read"
NOT_READ = "not read as part of a folder"
COMPLEX_FIELDS = (("real", "imag"), ("re", "im"), ("r", "i"))
# The arrays as stored, their 32-bit copies, and the room to make those.
COPIES = 4
# A sparse matrix with more cells than this is taken for no codebook, and is not filled in.
LARGEST_SPARSE = 2**24


class Unreadable(Exception):
    """One variable cannot be made an array. The message says why."""


@dataclass(frozen=True)
class Entry:
    name: str
    values: Array
    """Numbers or text, without axes of length 1."""
    fault: str = ""
    """What is wrong with it, to be told only if it turns out to be needed."""
    note: str = ""
    """What of it was passed over in reading."""

    @property
    def is_unread(self) -> bool:
        return bool(self.fault) and not self.values.size

    @property
    def is_numeric(self) -> bool:
        return self.values.dtype.kind in NUMERIC

    @property
    def shape_in_words(self) -> str:
        return " × ".join(map(str, self.values.shape)) or "1"

    @property
    def described(self) -> str:
        return f"{self.name} ({self.shape_in_words})"

    @property
    def leaf(self) -> str:
        """Its name in lower case, without the structures that it lies in."""
        return self.name.rpartition(".")[2].lower()


@dataclass(frozen=True)
class Contents:
    name: str
    entries: tuple[Entry, ...]
    from_matlab: bool = False
    """MATLAB stacks matrices along the last axis, and NumPy along the first."""


def unread(name: str, fault: str) -> Entry:
    """Stands for a variable that could not be read, so that it is not lost without a word."""
    return Entry(name, np.empty(0, str), fault)


def require_room(stored_bytes: float) -> None:
    require_memory(
        COPIES * stored_bytes, "Reading it", "Save only the composite, the codebooks and a shorter history."
    )


def listed(entries: Sequence[Entry]) -> str:
    if not entries:
        return "no arrays of numbers"
    return ", ".join(entry.described for entry in entries[:MOST_LISTED]) + ", …" * (
        len(entries) > MOST_LISTED
    )


def natural(name: str) -> list[Any]:
    """A sort key under which X2 comes before X10."""
    return [int(part) if part.isdecimal() else part.casefold() for part in re.split(r"(\d+)", name)]


def entries_of(value: Any, name: str = "") -> Iterator[Entry]:
    """The arrays in any nesting of dictionaries, lists and tensors, named as in `data.codebooks[0]`."""
    if type(value) is np.ndarray and value.dtype.kind in NUMERIC:
        yield Entry(name or "array", value.squeeze())
        return
    value = _plain(value)
    if isinstance(value, np.ndarray) and value.dtype.names:
        value = {field: value[field] for field in value.dtype.names}
    if isinstance(value, Unreadable):
        yield unread(name or "array", str(value))
    elif isinstance(value, Mapping):
        items = {str(key): _plain(item) for key, item in value.items()}
        parts = next(([items[key] for key in keys] for keys in COMPLEX_FIELDS if {*keys} == {*items}), [])
        if _are_alike(parts):
            yield from entries_of(parts[0] + 1j * parts[1], name)
        elif name and _are_rows(list(items.values())):
            yield from entries_of(list(items.values()), name)
            yield Entry(f"{name} labels", np.array(list(items)))
        else:
            for key, item in items.items():
                yield from entries_of(item, f"{name}.{key}" if name else key)
    elif isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object):
        members = list(map(_plain, np.atleast_1d(value) if isinstance(value, np.ndarray) else value))
        if all(map(np.isscalar, members)):
            yield from _entry(np.array(members), name)
        elif _are_rows(members):
            yield Entry(name or "array", np.stack([row.ravel() for row in members]))
        else:
            for index, item in enumerate(members):
                yield from entries_of(item, f"{name or 'item'}[{index}]")
    elif isinstance(value, np.ndarray) or np.isscalar(value):
        yield from _entry(np.asarray(value), name)


def _entry(array: Array, name: str) -> Iterator[Entry]:
    if array.dtype.kind == "S":
        array = np.strings.decode(array, "utf-8", "replace")
    if array.dtype.kind in NUMERIC + "U":
        yield Entry(name or "array", array.squeeze())


def _plain(value: Any) -> Any:
    """As `_converted`, or else why not: one variable must not spoil the others."""
    try:
        return _converted(value)
    except Unreadable as cause:
        return cause
    # These are what torch and NumPy raise for tensors that have no plain form, such as ragged ones.
    except (TypeError, ValueError, RuntimeError):
        return Unreadable(f"the {type(value).__name__} is no plain array")


def _converted(value: Any) -> Any:
    """Tensors, and the weights of embeddings, as NumPy arrays. Only their methods are used, so torch need not exist."""
    if isinstance(value, np.ndarray) and value.dtype == object and not value.ndim:
        value = value.item()
    if not isinstance(value, Mapping | np.ndarray):
        value = getattr(value, "weight", value)
    if hasattr(value, "named_children") and hasattr(value, "__len__"):
        return dict(value.items()) if hasattr(value, "items") else list(value)
    if hasattr(value, "to_numpy") and (array := np.asarray(value)).dtype == object:
        # pandas hands over its nullable numbers as objects.
        return np.array(array.tolist())
    if hasattr(value, "toarray") or "sparse" in str(getattr(value, "layout", "")):
        if math.prod(value.shape) > LARGEST_SPARSE:
            raise Unreadable("the sparse matrix is too large to fill in")
        value = value.toarray() if hasattr(value, "toarray") else value.to_dense()
    if hasattr(value, "detach"):
        # NumPy has no bfloat16.
        return (value.float() if "bfloat" in str(value.dtype) else value).numpy(force=True)
    if (
        isinstance(value, list | tuple)
        and value
        and all(isinstance(item, int | float | complex) for item in value)
    ):
        return np.array(value)
    return np.asarray(value) if hasattr(value, "__array__") and not np.isscalar(value) else value


def _are_alike(items: list[Any]) -> bool:
    """Whether they are several arrays of numbers, of one shape."""
    return len(items) > 1 and all(
        isinstance(item, np.ndarray)
        and item.dtype.kind in NUMERIC
        and item.squeeze().shape == items[0].squeeze().shape
        for item in items
    )


def _are_rows(items: list[Any]) -> bool:
    """Whether they are vectors of one length, and so a matrix."""
    return _are_alike(items) and items[0].squeeze().ndim == 1
