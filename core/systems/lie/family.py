"""What Lie offers to the builder."""

from typing import Any

from ...engine.contract import Family, System
from . import SUFFIXES
from .exhibit import Exhibit
from .settings import LieSettings
from .source import Material, Problem, claims, generate, read
from .system import Trainer


def build(settings: LieSettings, problem: Problem) -> System[Any]:
    return Trainer(settings, problem) if problem.model is None else Exhibit(settings, problem, problem.model)


FAMILY = Family("lie", "Lie", LieSettings, Material, generate, build, dict.fromkeys(SUFFIXES, read), claims)
