"""What Factorize offers to the builder."""

from pathlib import Path
from typing import Any

from ...engine.contract import Experiment, Family, System
from ...errors import InputError
from ...files.problems import holds_problem, read_contents
from ...files.roles.settings import FILE_KEYS, READING_KEYS
from ...resonator.generation import random_problem
from . import SUFFIXES, arithmetic
from .case import FactorizeProblem, FactorizeSource
from .examples import example
from .opening import source_from
from .settings import FactorizeSettings
from .system import Factorizer
from .undecided import Undecided


def _read(path: Path, settings: FactorizeSettings, seed: int, earlier: Experiment | None) -> FactorizeSource:
    return source_from(read_contents(path), settings)


def _generate(settings: FactorizeSettings, seed: int, earlier: Experiment | None) -> FactorizeSource:
    """A user's arrays are kept, so another reading of them needs no file."""
    given = earlier.source if earlier else None
    if (
        earlier
        and isinstance(given, FactorizeSource)
        and not given.generated
        and (case := given.problem.case)
    ):
        is_same = all(getattr(settings, key) == getattr(earlier.settings, key) for key in READING_KEYS)
        return given if is_same else source_from(case.contents, settings)
    if settings.arithmetic != "none":
        return arithmetic.generate(settings, seed)
    problem, truth = random_problem(settings, seed)
    if settings.products > 1 or settings.planted != "none":
        return example(problem, truth, settings, seed)
    for key in FILE_KEYS:
        if getattr(settings, key) != FactorizeSettings.model_fields[key].default:
            raise InputError(f"The setting '{key}' applies only to problems that are read from a file.")
    return FactorizeSource(FactorizeProblem(**vars(problem)), truth, generated=True)


def _build(settings: FactorizeSettings, problem: FactorizeProblem) -> System[Any]:
    if problem.case and problem.case.question:
        return Undecided(problem.case, problem.case.question)
    return (arithmetic.Reckoner if problem.arithmetic else Factorizer)(settings, problem)


FAMILY = Family(
    "factorize",
    "Factorize",
    FactorizeSettings,
    FactorizeSource,
    _generate,
    _build,
    readers=dict.fromkeys(SUFFIXES, _read),
    claims=holds_problem,
    opens_unclaimed=True,
)
