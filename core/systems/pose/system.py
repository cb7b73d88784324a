"""Parsing a scene of turned and scaled objects: another resonator and another fitter, in the same loop."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...engine.contract import Factor
from ...engine.frame import Frame
from ..resonator.network import Network
from ..scene.colors import RGB
from ..scene.composition import Problem
from ..scene.painting import Placed
from ..scene.poses import scale_steps
from ..scene.settings import SceneSettings
from ..scene.state import SceneState
from ..scene.system import SceneParser
from .accounting import PoseAccountant
from .fitting import PoseFitter
from .hierarchy import ANGLE, SCALE, Hierarchy, energy
from .logpolar import LogPolar, angle_at
from .readings import PoseReadings


class PoseParser(SceneParser):
    resonator: Hierarchy
    fitter: PoseFitter

    def __init__(self, settings: SceneSettings, problem: Problem) -> None:
        super().__init__(settings, problem)
        self.accountant = PoseAccountant(self.fitter)

    def _fitter(self, colors: dict[str, RGB]) -> PoseFitter:
        frame = LogPolar(self.encoding, self.problem.shapes, scale_steps(self.settings.largest_scale))
        return PoseFitter(self.evidence, colors, frame)

    def _resonator(self, factors: tuple[Factor, ...]) -> Hierarchy:
        return Hierarchy(factors, self.encoding, self.fitter.frame, self.settings)

    def record(self, state: SceneState) -> Mapping[str, Any]:
        return {**super().record(state), "energy": np.float32(energy(state.network))}

    def observe(self, state: SceneState) -> Frame:
        return PoseReadings(self, state).frame()

    def proposal(self, network: Network) -> Placed:
        """The x and y factors hold the place of the object's centroid."""
        upright, beliefs = super().proposal(network), network.beliefs
        angle, scale = angle_at(beliefs[ANGLE].winner), self.fitter.frame.scale_at(beliefs[SCALE].winner)
        posed = replace(upright, angle=angle, scale=scale)
        return self.fitter.about_centroid(posed, upright.x, upright.y)
