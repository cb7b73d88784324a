"""Checking a turned and scaled proposal against the pixels around it.

The resonator's answer lies on a grid of 7.5° and 8%. Gauss-Newton steps on the pixels take it between the grid's
points; depth, ink and misfit are then found as for an upright object.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import scipy

from ...arrays import Array
from ...vectors.logpolar import LogPolar, angle_at
from .colors import RGB
from .evidence import Evidence
from .fitting import Fitter
from .painting import Placed, coverage_in, overhang
from .poses import linear_map
from .site import EXACT, Fit, Freedom, Site

# Resampling alone leaves about this misfit, and no look-alike comes so close.
UNRIVALED = 0.008
# Only a twin, such as q for b, has a larger cosine with a shape, and may still rival such a fit.
TWIN = 0.95
# So many look-alikes get a glance, and the best few a full fit. If one wins, its own are tried in the next round.
LOOK_ALIKES, POLISHED, ROUNDS = 10, 3, 2
# Steps for a first look at a look-alike, and for a full fit.
GLANCE, THOROUGH = 1, 6
# The most that one step may change: x and y in shape sizes, the angle in radians, and the logarithm of the scale.
STRIDE = np.array([0.1, 0.1, 0.2, 0.1])
# Within this many degrees, and percent of scale, an object may simply be upright.
NEARLY = 4


class LookAlike(NamedTuple):
    """Another shape, or the same in another pose, with the angle and scale at which it is most alike."""

    shape: int
    angle: float
    scale: float
    cosine: float


class PoseFitter(Fitter):
    def __init__(
        self, evidence: Evidence, colors: dict[str, RGB], frame: LogPolar, *, is_strict: bool = True
    ) -> None:
        super().__init__(evidence, colors, is_strict=is_strict)
        self.frame = frame
        self.largest = frame.scale_at(-1)
        self.posed_look_alikes = cache(self._posed_look_alikes)

    def fit(self, proposal: Placed, others: Sequence[Placed], freedom: Freedom) -> Fit:
        site = Site(self, proposal, others, overhang(self.shapes, self.largest) // 2)
        best = site.settle(proposal, freedom.color)
        # Twice, because ink that was fitted in a rough pose is too dim, and dim ink favors a larger shape.
        for _ in range(2):
            start = best.placed if best.gain > 0 else proposal
            fields = [site.fields(layer, start.ink) for layer in site.layers]
            best = max(best, self._polished(site, start, fields, freedom), key=_merit)
        for _ in range(ROUNDS if freedom.shapes.any() else 0):
            start = best.placed
            trials = self._rivals(start, freedom, twins_only=0 <= start.misfit < UNRIVALED)
            glances = [self._climbed(site, trial, fields, freedom, GLANCE) for trial in trials]
            for _, placed in sorted(glances, key=lambda glance: -glance[0])[:POLISHED]:
                best = max(best, self._polished(site, placed, fields, freedom), key=_merit)
            if best.placed.shape == start.shape:
                break
        return site.inspected(self._upright_if_as_good(site, best, freedom))

    def about_centroid(self, placed: Placed, x: float, y: float) -> Placed:
        """The object, moved so that its centroid lies at (x, y)."""
        across, down = self._centroid_offset(placed)
        return replace(placed, x=x - across, y=y - down)

    def _centroid_offset(self, placed: Placed) -> list[float]:
        return (linear_map(placed.angle, placed.scale) @ self.frame.centroids[placed.shape]).tolist()

    def _rivals(self, placed: Placed, freedom: Freedom, *, twins_only: bool) -> list[Placed]:
        across, down = self._centroid_offset(placed)
        rivals = []
        for shape, angle, scale, cosine in self.posed_look_alikes(placed.shape):
            if freedom.shapes[shape] and (freedom.angle or not angle) and (cosine > TWIN or not twins_only):
                scale = self._in_range(placed.scale * scale) if freedom.scale else placed.scale
                rival = replace(placed, shape=shape, angle=(placed.angle + angle) % 360, scale=scale)
                moved = self.about_centroid(rival, placed.x + across, placed.y + down)
                rivals.append(moved if freedom.x and freedom.y else rival)
        return rivals

    def _posed_look_alikes(self, shape: int) -> list[LookAlike]:
        likeness = self.frame.scores(self.frame.templates[shape], self.frame.templates)
        is_peak = likeness == scipy.ndimage.maximum_filter(
            likeness, (1, 3, 3), mode=("nearest", "nearest", "wrap")
        )
        # The shape itself, as it stands, is none.
        is_peak[shape, len(self.frame.steps) // 2, 0] = False
        others, scales, angles = np.nonzero(is_peak)
        cosines = likeness[is_peak]
        return [
            LookAlike(
                int(others[i]), angle_at(int(angles[i])), self.frame.scale_at(scales[i]), float(cosines[i])
            )
            for i in np.argsort(-cosines)[:LOOK_ALIKES]
        ]

    def _in_range(self, scale: float) -> float:
        return min(max(scale, 1 / self.largest), self.largest)

    def _polished(
        self, site: Site, placed: Placed, fields: list[tuple[Array, Array]], freedom: Freedom
    ) -> Fit:
        return site.settle(self._climbed(site, placed, fields, freedom, THOROUGH)[1], freedom.color)

    def _climbed(
        self, site: Site, placed: Placed, fields: list[tuple[Array, Array]], freedom: Freedom, steps: int
    ) -> tuple[float, Placed]:
        """Up the gain Σ m · (pull − m · cost) of the coverage m, at the depth that suits it best."""
        coverage = coverage_in(site.window, self.shapes, placed)
        pull, cost = max(fields, key=lambda field: _gain(coverage, *field))
        gain = _gain(coverage, pull, cost)
        free = np.array([freedom.x, freedom.y, freedom.angle, freedom.scale])
        stride = STRIDE * (self.shapes.size, self.shapes.size, 1, 1)
        for _ in range(steps if free.any() else 0):
            slopes = _slopes(coverage, placed.x - site.window.left, placed.y - site.window.top)[free]
            curvature = (slopes * cost.ravel()) @ slopes.T
            damping = np.diag(1e-2 * curvature.diagonal() + 1e-6)
            step = np.zeros(4)
            step[free] = np.linalg.solve(curvature + damping, slopes @ (pull / 2 - coverage * cost).ravel())
            # Central differences understate the curvature of thin strokes, so a full step can overshoot.
            for share in (0.8, 0.3):
                trial = self._stepped(placed, share * np.clip(step, -stride, stride))
                coverage = coverage_in(site.window, self.shapes, trial)
                if (improvement := _gain(coverage, pull, cost) - gain) > 1e-4 * abs(gain):
                    placed, gain = trial, gain + improvement
                    break
            else:
                break
        return gain, placed

    def _stepped(self, placed: Placed, step: Array) -> Placed:
        across, down, turn, growth = step.tolist()
        return replace(
            placed,
            x=placed.x + across,
            y=placed.y + down,
            angle=(placed.angle + math.degrees(turn)) % 360,
            scale=self._in_range(placed.scale * math.exp(growth)),
        )

    def _upright_if_as_good(self, site: Site, fit: Fit, freedom: Freedom) -> Fit:
        """An object that is not turned is reported as 0° and ×1, not as whatever rounding makes of it."""
        placed = fit.placed
        is_free = freedom.color and freedom.x and freedom.y and freedom.angle and freedom.scale
        if not (is_free and _is_nearly_upright(placed) and 100 * abs(placed.scale - 1) < NEARLY):
            return fit
        upright = site.settle(
            replace(placed, x=round(placed.x), y=round(placed.y), angle=0.0, scale=1.0), True
        )
        return upright if upright.gain > (1 - EXACT) * fit.gain else fit


def _is_nearly_upright(placed: Placed) -> bool:
    return abs((placed.angle + 180) % 360 - 180) < NEARLY


def _merit(fit: Fit) -> float:
    """A symmetric shape that fits upright is not reported upside down."""
    return fit.gain * (1 + EXACT * _is_nearly_upright(fit.placed))


def _gain(coverage: Array, pull: Array, cost: Array) -> float:
    return float(np.vdot(coverage, pull - coverage * cost))


def _slopes(coverage: Array, x: float, y: float) -> Array:
    """(4, pixels): how the coverage of an object at (x, y) changes with its x, y, angle and log scale."""
    down, across = np.zeros((2, *coverage.shape), np.float32)
    down[1:-1], across[:, 1:-1] = (coverage[:-2] - coverage[2:]) / 2, (coverage[:, :-2] - coverage[:, 2:]) / 2
    xs = np.arange(coverage.shape[1], dtype=np.float32) - x
    ys = np.arange(coverage.shape[0], dtype=np.float32)[:, None] - y
    return np.array([across, down, across * ys - down * xs, across * xs + down * ys]).reshape(4, -1)
