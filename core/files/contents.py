"""The named arrays that a user hands over, before anything is made of them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array

NUMERIC = "biufc"
MOST_LISTED = 12


@dataclass(frozen=True)
class Entry:
    name: str
    values: Array
    """Numbers or text, without axes of length 1."""
    fault: str = ""
    """What is wrong with it, to be told only if it turns out to be needed."""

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
    value = _plain(value)
    if isinstance(value, np.ndarray) and value.dtype.names:
        value = {field: value[field] for field in value.dtype.names}
    if isinstance(value, Mapping):
        items = {str(key): _plain(item) for key, item in value.items()}
        if name and _are_rows(list(items.values())):
            yield from entries_of(list(items.values()), name)
            yield Entry(f"{name} labels", np.array(list(items)))
        else:
            for key, item in items.items():
                yield from entries_of(item, f"{name}.{key}" if name else key)
    elif isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object):
        members = list(map(_plain, np.atleast_1d(value) if isinstance(value, np.ndarray) else value))
        if all(map(np.isscalar, members)):
            yield from entries_of(np.array(members), name)
        elif _are_rows(members):
            yield Entry(name or "array", np.stack([row.ravel() for row in members]))
        else:
            for index, item in enumerate(members):
                yield from entries_of(item, f"{name or 'item'}[{index}]")
    elif isinstance(value, np.ndarray) or np.isscalar(value):
        array = np.asarray(value)
        if array.dtype.kind == "S":
            array = np.strings.decode(array, "utf-8", "replace")
        if array.dtype.kind in NUMERIC + "U":
            yield Entry(name or "array", array.squeeze())


def _plain(value: Any) -> Any:
    """Tensors, and the weights of embeddings, as NumPy arrays. Only their methods are used, so torch need not exist."""
    if isinstance(value, np.ndarray) and value.dtype == object and not value.ndim:
        value = value.item()
    if not isinstance(value, Mapping | np.ndarray):
        value = getattr(value, "weight", value)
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


def _are_rows(items: list[Any]) -> bool:
    """Whether they are vectors of one length, and so a matrix."""
    return len(items) > 1 and all(
        isinstance(item, np.ndarray)
        and item.dtype.kind in NUMERIC
        and item.squeeze().ndim == 1
        and item.size == items[0].size
        for item in items
    )
