"""What Capacity offers to the builder."""

from dataclasses import dataclass
from typing import Any

from ...engine.contract import Experiment, Family, System, Truth
from ...resonator.generation import needless_orders
from .race import Race
from .settings import CapacitySettings
from .sweep import Sweep


@dataclass(frozen=True)
class Study:
    """The settings say all about a study but its seed."""

    problem: int
    """The seed."""
    truth: Truth = ()
    unused: tuple[str, ...] = ()


def generate(settings: CapacitySettings, seed: int, earlier: Experiment | None) -> Study:
    return Study(seed, unused=needless_orders(settings.generated_model[0]))


def build(settings: CapacitySettings, seed: int) -> System[Any]:
    return Race(settings, seed) if settings.study == "race" else Sweep(settings, seed)


FAMILY = Family("capacity", "Capacity", CapacitySettings, Study, generate, build)
