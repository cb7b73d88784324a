"""What Spiking offers to the builder."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, cast

from ...engine.contract import Experiment, Family, RandomKey, System
from ...engine.settings import Settings, setting
from ...errors import InputError
from ...files.brian2 import Brian2Network
from ...resonator.problem import Problem
from ...resonator.searches import Searches
from ...resonator.settings import Engine, EngineChoice, engine_setting
from ...resonator.spiking.backend import OnCodebookNeurons
from ...vectors.algebra import unit_rms
from ..factorize import family as factorize
from ..factorize.case import FactorizeSource
from ..factorize.settings import FactorizeSettings
from ..scene import family as scene
from ..scene.composition import Composition
from ..scene.composition import Problem as Picture
from ..scene.settings import SceneSettings

ONLY_FOR_LETTERS = ("objects", "side")
SHARED_WITH_SCENES = (*EngineChoice.model_fields, "rule", "max_iterations")
_problem = partial(setting, group="Problem", scope="problem")


class SpikingSettings(FactorizeSettings):
    engine: Engine = engine_setting("spiking")
    task: Literal["codebooks", "letters"] = _problem(
        "codebooks", "Task", "Factor a product of random code vectors, or parse a scene."
    )
    objects: int = _problem(3, "Letters", "How many letters the scene has.", ge=0, le=50)
    side: int = _problem(64, "Side", "The scene's width and height in pixels.", ge=16, le=256)

    @property
    def for_scene(self) -> SceneSettings:
        shared = {key: getattr(self, key) for key in SHARED_WITH_SCENES}
        return SceneSettings.parse(
            {**shared, "objects": self.objects, "width": self.side, "height": self.side}
        )


@dataclass(frozen=True)
class Codes(FactorizeSource):
    @property
    def unused(self) -> list[str]:
        return [*super().unused, *ONLY_FOR_LETTERS]


@dataclass(frozen=True)
class Letters(Composition):
    @property
    def unused(self) -> list[str]:
        return [*super().unused, *(FactorizeSettings.model_fields.keys() - SHARED_WITH_SCENES)]


def generate(settings: SpikingSettings, seed: int, earlier: Experiment | None) -> Codes | Letters:
    if settings.task == "codebooks":
        return Codes(**vars(factorize.FAMILY.generate(settings, seed, None)))
    if earlier and isinstance(earlier.settings, SpikingSettings):
        earlier = replace(earlier, settings=earlier.settings.for_scene)
    return Letters(**vars(scene.FAMILY.generate(settings.for_scene, seed, earlier)))


def build(settings: SpikingSettings, problem: Any) -> System[Any]:
    if isinstance(problem, Picture):
        return scene.FAMILY.build(settings.for_scene, problem)
    return factorize.FAMILY.build(settings, problem)


def network_for_brian2(experiment: Experiment, settings: Settings) -> Brian2Network:
    """The network that a search of this problem starts with on spikes, whichever engine it has now."""
    problem = experiment.source.problem
    if not (isinstance(settings, FactorizeSettings) and isinstance(problem, Problem) and problem.codebooks):
        raise InputError(
            "Only a composite with its codebooks can be exported to Brian2, as Factorize has them."
        )
    settings = settings.changed({"engine": "spiking"})
    if chance := [key for key in ("jitter", "dropped", "noise") if getattr(settings, key)]:
        raise InputError(f"Brian2 could not repeat the random draws of {chance[0]}. Set it to 0 to export.")
    search = Searches(problem, settings).on(problem.composite)
    if not isinstance(search.backend, OnCodebookNeurons):
        raise InputError(
            "Only codebook neurons can be exported to Brian2. Set rule=default and network=auto."
        )
    start = search.start(unit_rms(problem.composite), RandomKey(experiment.seed, 0))
    return Brian2Network(search.backend, start.network, search.verifier, settings.max_iterations)


FAMILY = Family("spiking", "Spiking", SpikingSettings, cast(Any, Codes | Letters), generate, build)
