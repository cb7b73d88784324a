"""Reading the arguments of a Python call.

Calls in a loop repeat their shapes and settings. Where all values are ±1 those decide the whole reading, and working
it out again would take as long as the search.
"""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from ...arrays import Array, evolve
from ...engine.contract import refuse_unused
from ...files.contents import Contents
from ...files.roles.settings import READING_KEYS
from ...resonator.bits import as_signs
from ...resonator.recipes import BUILT_IN
from .arguments import documented_layout
from .case import FactorizeProblem, FactorizeSource
from .opening import source_from
from .settings import FactorizeSettings

MOST_REMEMBERED = 32
# A rule of the user's own may be defined anew between two calls.
LASTING_RULES = [recipe.name for recipe in BUILT_IN]
_readings: dict[Hashable, tuple[FactorizeSettings, FactorizeProblem]] = {}


def read_call(contents: Contents, changes: Mapping[str, Any]) -> tuple[FactorizeSettings, FactorizeSource]:
    key = _key(contents, changes)
    if (known := _readings.get(key)) and (signs := _signs(contents)):
        return known[0], FactorizeSource(_holding(known[1], contents, signs))
    settings = FactorizeSettings.parse({**documented_layout(contents), **changes})
    source = source_from(contents, settings)
    refuse_unused(changes, source)
    if key and not known and _is_as_given(source.problem, contents, settings):
        if len(_readings) == MOST_REMEMBERED:
            _readings.clear()
        # Without the caller's arrays, which it must not keep alive.
        emptied = _holding(source.problem, Contents("", ()), [np.empty(0)])
        _readings[key] = settings, emptied
    return settings, source


def _key(contents: Contents, changes: Mapping[str, Any]) -> Hashable:
    """None if more than shapes could decide."""
    is_plain = all(
        type(value) in (str, int, float, bool) and key not in READING_KEYS for key, value in changes.items()
    )
    if not is_plain or changes.get("rule", "default") not in LASTING_RULES:
        return None
    shapes = [(entry.name, entry.values.shape, entry.values.dtype) for entry in contents.entries]
    return repr(changes), *shapes


def _signs(contents: Contents) -> list[Array]:
    """The composite and each codebook, in the documented layout. Empty unless all are ±1."""
    given = as_signs(entry.values for entry in contents.entries)
    return [array for signs in given for array in (signs if signs.ndim == 3 else (signs,))]


def _is_as_given(problem: FactorizeProblem, contents: Contents, settings: FactorizeSettings) -> bool:
    shapes = [array.shape for array in (problem.composite, *problem.codebooks)]
    return settings.orientation == "rows" and shapes == [array.shape for array in _signs(contents)]


def _holding(problem: FactorizeProblem, contents: Contents, arrays: list[Array]) -> FactorizeProblem:
    case = evolve(problem.case, contents=contents)
    return evolve(problem, composite=arrays[0], codebooks=tuple(arrays[1:]), case=case)
