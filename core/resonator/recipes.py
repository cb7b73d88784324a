"""The named rules of a factorization, built in or plugged in by the user."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from ..arrays import Array
from ..engine.settings import Knob
from ..errors import InputError
from . import descent
from .attention import attention
from .update import Update, fault_in

RULE_FILES = "PHASORSCOPE_RULES"
"""The environment variable that names Python files with rules of the user's own."""

CLASSIC: dict[str, Any] = {
    "order": "in-turn",
    "normalization": "phase",
    "start": "superposition",
    "whitening": False,
    "rectify": False,
    "sharpening": 1.0,
    "hardening": 0.0,
    "sparse": False,
    "keep": 0,
    "fatigue": 0.0,
    "noise": 0.0,
}
TALK = {**CLASSIC, "order": "at-once"}
# The settings that a factorization has beyond those of a scene, at the values that switch them off.
PLAIN = {"breadth": 0.25, "threshold": False, "memory": 0.0, "echo": 0.0, "tabu": False, "patience": 0}
# From a search over 2 to 6 factors and over random, correlated and noisy codebooks; `benchmarks/rules.py`
# holds it to account. A fixed length beats unit modulus from four factors on.
BEST = {**CLASSIC, "normalization": "length", "whitening": True, "sparse": True, "fatigue": 2.0}


@dataclass(frozen=True)
class Recipe:
    """What a rule's name stands for."""

    name: str
    description: str
    settings: Mapping[str, Any]
    update: Callable[..., Any] | None = None
    """Gives a factor's new weights, if settings alone cannot express the rule: (update, **parameters) → weights."""
    normalize: Callable[[Array], Any] | None = None
    stop_on_repeat: bool = True
    """Whether a state that repeats will go on repeating."""
    descends: bool = False
    on_simplex: bool = False
    """Whether its weights sum to one, from the start on."""
    parameters: tuple[Knob, ...] = ()
    """Its own settings. Their defaults are among `settings`."""


def parameter(key: str, description: str, kind: type, low: float | None, high: float | None) -> Knob:
    return Knob(key, key, description, "Rule", "live", kind, (), low, high)


def _tuned(name: str, description: str, base: Mapping[str, Any] = CLASSIC, **changes: Any) -> Recipe:
    return Recipe(name, description, {**base, **PLAIN, **changes})


def _baseline(name: str, update: Callable[[Update], Array], *, on_simplex: bool = False) -> Recipe:
    description = (update.__doc__ or name).splitlines()[0]
    return Recipe(
        name,
        description,
        {**CLASSIC, **PLAIN, "normalization": "none"},
        update,
        descends=True,
        on_simplex=on_simplex,
    )


BUILT_IN = (
    _tuned(
        "default",
        "Test a few entries at a time, discount their echo, and tire of them for a while.",
        BEST,
        breadth=0.5,
        memory=0.6,
        echo=0.35,
        tabu=True,
        patience=12,
    ),
    _tuned("classic", "Kent et al.'s resonator."),
    _tuned("talk", "The classic rule, with all factors updated at once.", TALK),
    _tuned(
        "fatigue",
        "Test a few entries at a time, and tire of the last ones.",
        sparse=True,
        fatigue=2.5,
        noise=0.1,
    ),
    _tuned(
        "stochastic",
        "Langenegger et al.'s rule: noisy activations pass only above a threshold.",
        rectify=True,
        threshold=True,
        noise=0.6,
        breadth=0.15,
    ),
    Recipe(
        "softmax",
        "Yeung et al.'s attention: pass on the softmax of the activations' real parts.",
        {**CLASSIC, **PLAIN, "normalization": "none", "beta": 250.0},
        attention,
        on_simplex=True,
        parameters=(
            parameter("beta", "β: how sharply the softmax favors the strongest.", float, 0, 100_000),
        ),
    ),
    _baseline("als", descent.alternating_least_squares),
    _baseline("ista", descent.soft_thresholding),
    _baseline("fista", descent.fast_soft_thresholding),
    _baseline("projected-gradient", descent.projected_gradient, on_simplex=True),
    _baseline("multiplicative-weights", descent.multiplicative_weights, on_simplex=True),
    _baseline("map-seeking", descent.map_seeking),
)
_recipes = {recipe.name: recipe for recipe in BUILT_IN}
_loaded: set[str] = set()


def recipes() -> Mapping[str, Recipe]:
    for path in os.environ.get(RULE_FILES, "").split(os.pathsep):
        # Noted first, because checking a rule's settings asks for the recipes while its file is being run.
        if path and path not in _loaded:
            _loaded.add(path)
            load_rules(Path(path))
    return _recipes


def recipe_named(name: str) -> Recipe:
    return _recipes.get(name) or recipes()[name]


def register(recipe: Recipe) -> None:
    """A second recipe of one name replaces the first, so that a notebook's cell can be run again."""
    _recipes[recipe.name] = recipe


def load_rules(path: Path) -> None:
    """Run a Python file that the user has named as holding rules."""
    if not path.is_file():
        raise InputError(f"{path}: no such file of rules.")
    # The module is left out of sys.modules, so its functions travel to worker processes by value.
    module = ModuleType(f"rules_in_{path.stem}")
    module.__file__ = str(path)
    try:
        exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    except Exception as error:
        raise InputError(f"{path}: {fault_in(str(path), error)}") from error


class Bundles(Mapping[str, Mapping[str, Any]]):
    """Each rule's settings, including rules that are registered later."""

    def __getitem__(self, name: str) -> Mapping[str, Any]:
        return recipes()[name].settings

    def __iter__(self) -> Iterator[str]:
        return iter(recipes())

    def __len__(self) -> int:
        return len(recipes())
