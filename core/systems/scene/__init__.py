"""Taking a picture apart into objects, each with a shape, a color and a place."""

from typing import Any

from ...engine.contract import Family, System
from ...errors import InputError
from ...files.pictures import SUFFIXES
from ..resonator.engines import on_chosen_engine
from .composition import Composition, Problem
from .settings import SceneSettings
from .sources import pose, read
from .system import SceneParser

_build_upright = on_chosen_engine("scene", SceneParser)


def build(settings: SceneSettings, problem: Problem) -> System[Any]:
    if not settings.pose:
        return _build_upright(settings, problem)
    if settings.engine == "spiking":
        raise InputError("The spiking engine cannot find angle and scale. Use it without pose=true.")
    # The pose package builds on this one, so it cannot be imported first.
    from ..pose.system import PoseParser

    return PoseParser(settings, problem)


FAMILY = Family(
    "scene",
    "Scene",
    SceneSettings,
    Composition,
    pose,
    build,
    dict.fromkeys(SUFFIXES, read),
    opens_unclaimed=True,
)
