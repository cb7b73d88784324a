"""The examples that ship with the program: one TOML file a family, one table a preset."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from ...assets import FOLDER


@dataclass(frozen=True)
class Preset:
    name: str
    family: str
    title: str
    lesson: str
    seed: int = 0
    settings: Mapping[str, Any] = field(default_factory=dict)
    view: Mapping[str, Any] = field(default_factory=dict)
    """How the window first shows it."""


@cache
def presets() -> dict[str, Preset]:
    return {
        name: Preset(name, path.stem, **table)
        for path in sorted((FOLDER / "presets").glob("*.toml"))
        for name, table in tomllib.loads(path.read_text(encoding="utf-8")).items()
    }


def presets_of(family: str) -> list[Preset]:
    return [preset for preset in presets().values() if preset.family == family]
