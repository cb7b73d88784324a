"""The families of systems. Each package here is named like the `FAMILY` in its `family.py`, and is found on its own."""

import pkgutil
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from importlib import import_module

from ..engine.contract import Family


@cache
def _loaded(name: str) -> Family:
    return import_module(f".{name}.family", __name__).FAMILY


class Families(Mapping[str, Family]):
    """Each is imported when it is first asked for, so that a command waits only for the one that it runs."""

    def __init__(self) -> None:
        self._known: dict[str, Family | None] = {
            module.name: None for module in pkgutil.iter_modules(__path__)
        }

    def __getitem__(self, name: str) -> Family:
        return self._known[name] or _loaded(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._known)

    def __len__(self) -> int:
        return len(self._known)

    def suffixes(self, name: str) -> Collection[str]:
        """What a family can read. Its package says so without loading it."""
        if added := self._known[name]:
            return added.readers
        return getattr(import_module(f".{name}", __name__), "SUFFIXES", ())

    def add(self, family: Family) -> None:
        self._known[family.name] = family


@cache
def families() -> Families:
    return Families()
