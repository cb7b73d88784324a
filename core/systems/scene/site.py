"""The pixels around one proposal, and how well an object fits them.

With the other objects fixed, an object of coverage α changes the picture by α · T · (ink − below), where T is
the light that the objects above it let through. The error is quadratic in that, so every trial is two sums.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np
import scipy

from ...arrays import Array
from .colors import LUMA, RGB
from .evidence import Evidence
from .flaws import BLUR, blurred, flaw_of, noise_left
from .painting import Placed, column, coverage_in, paint, patch_for, patch_of, silhouette
from .shapes import Shapes

EXACT, CLOSE = 0.004, 0.012
# Ink this far off an object's color, as a share of its contrast, is something else's. It may hide so much of it.
FOREIGN, MOST_HIDDEN = 0.4, 0.3
LUMA_WEIGHT = 20


@dataclass(frozen=True)
class Fit:
    placed: Placed
    depth: int
    """Where it goes among the other objects."""
    gain: float
    """By how much it lowers the squared error."""
    visible: float
    """The gain as a share of what the whole object would bring, unhidden and within the picture."""
    within: float
    """The share of the object that lies within the picture."""
    merged: float
    """The share of the rim around it that has its own color. A letter drawn on a blob is merged all round."""
    is_odd: bool = False
    """Whether it fits poorly, and seems to be part of something larger or to cover several that are smaller."""


class Freedom(NamedTuple):
    """What a fit may change about the proposal."""

    shapes: Array
    """True for each shape that it may become."""
    x: bool
    y: bool
    color: bool
    angle: bool = False
    scale: bool = False


class Layer(NamedTuple):
    """One depth at which an object could lie."""

    depth: int
    additive: bool
    through: Array
    below: Array


class Checker(Protocol):
    """What a site needs of its fitter."""

    evidence: Evidence
    shapes: Shapes
    colors: dict[str, RGB]
    is_strict: bool

    def zone(self, placed: Placed) -> Array: ...

    def nearest_color(self, ink: Array, ground: Array) -> str: ...


class Site:
    """The neighborhood of one proposal, with the other objects painted in."""

    def __init__(self, fitter: Checker, proposal: Placed, others: Sequence[Placed], room: int = 0) -> None:
        """`room` widens it, for objects that may turn or grow."""
        self.fitter, self.shapes, evidence = fitter, fitter.shapes, fitter.evidence
        self.window = window = patch_of(
            self.shapes, proposal.x, proposal.y, margin=round(self.shapes.size / 2) + room
        )
        self.ground, self.background = (
            evidence.ground.within(window),
            evidence.ground.at(proposal.x, proposal.y),
        )
        near = [i for i, other in enumerate(others) if window.meet(patch_for(self.shapes, other))]
        self.rebuilt = paint([others[i] for i in near], self.shapes, self.ground, window)
        self.inside = np.zeros((window.height, window.width), np.float32)
        self.residual = np.zeros_like(self.rebuilt)
        if shared := window.meet(evidence.window):
            self.inside[shared[0]] = 1
            self.residual[:, *shared[0]] = (
                evidence.pixels(window.within(evidence.window)) - self.rebuilt[:, *shared[0]]
            )

        self.layers = [Layer(len(others), False, self.inside, self.rebuilt)]
        own = self._placed_in_window(fitter.zone(proposal), proposal)
        through, touches = self.inside, False
        for index in reversed(near):
            coverage = coverage_in(window, self.shapes, others[index])
            through = through * (1 - coverage)
            if np.vdot(coverage, own) > 0.5:
                touches = True
                under = paint([others[i] for i in near if i < index], self.shapes, self.ground, window)
                self.layers.append(Layer(index, False, through, under))
        if touches:
            self.layers.append(Layer(len(others), True, self.inside, self.ground))

    def change(self, layer: Layer, ink: RGB) -> Array:
        """What full coverage would do to each pixel."""
        change = column(ink) - layer.below
        return layer.through * (
            np.clip(self.rebuilt + change, 0, 1) - self.rebuilt if layer.additive else change
        )

    def fields(self, layer: Layer, ink: RGB) -> tuple[Array, Array]:
        change = self.change(layer, ink)
        return (2 * self.residual * change).sum(axis=0), (change * change).sum(axis=0)

    def gain(self, shape: int, x: float, y: float, fields: tuple[Array, Array]) -> float:
        mask, left, top = self.shapes.stamp(shape, x, y)
        left, top = left - self.window.left, top - self.window.top
        area = np.s_[top : top + mask.shape[0], left : left + mask.shape[1]]
        if min(left, top) < 0 or fields[0][area].shape != mask.shape:
            return -np.inf
        return float(np.vdot(mask, fields[0][area] - mask * fields[1][area]))

    def climb(self, placed: Placed, fields: tuple[Array, Array], freedom: Freedom) -> Placed:
        """Uphill by whole pixels, then by parabolas to a fraction of one."""
        axes = [axis for axis, free in zip(np.eye(2), (freedom.x, freedom.y), strict=True) if free]

        def gain(at: Array) -> float:
            return self.gain(placed.shape, float(at[0]), float(at[1]), fields)

        whole = np.array([placed.x, placed.y], float)
        while axes and gain(
            step := max((whole + side * axis for axis in axes for side in (-1, 1)), key=gain)
        ) > gain(whole):
            whole = step
        fine = whole
        for span in (1.0, 0.25):
            for axis in axes:
                before, middle, after = (gain(fine + side * span * axis) for side in (-1, 0, 1))
                if np.isfinite(before + after) and (curvature := 2 * middle - before - after) > 0:
                    fine = fine + axis * span * min(max((after - before) / (2 * curvature), -1), 1)
        # Noise always offers some fraction that is a little better. Keep whole pixels unless it is clearly so.
        worth = EXACT * abs(gain(whole)) + 12 * self.fitter.evidence.noise**2
        x, y = (fine.round(2) if gain(fine) > gain(whole) + worth else whole).tolist()
        return replace(placed, x=x, y=y)

    def settle(self, placed: Placed, free_color: bool) -> Fit:
        """The best depth and ink for an object whose shape and place are given."""
        coverage = coverage_in(self.window, self.shapes, placed)
        options = []
        for layer in self.layers:
            inks = [self.fitter.colors[placed.color]] if len(self.layers) > 1 or not free_color else []
            if free_color:
                weight = coverage * layer.through
                pulled = (weight * (self.residual + weight * layer.below)).sum(axis=(1, 2))
                red, green, blue = np.clip(pulled / max(float(np.vdot(weight, weight)), 1e-6), 0, 1).tolist()
                inks.append((red, green, blue))
            for ink in inks:
                change = coverage * self.change(layer, ink)
                options.append((float(np.vdot(change, 2 * self.residual - change)), layer, ink, change))
        gain, layer, ink, change = max(options, key=lambda option: option[0])

        evidence = self.fitter.evidence
        zone = self._placed_in_window(self.fitter.zone(placed), placed) * self.inside
        remaining = (self.residual - change) * zone
        noise = evidence.noise
        if placed.is_resized:
            # A resampled shape has no sharper edges than its own pixels allow.
            sigma = BLUR * max(placed.scale, 1)
            remaining, noise = blurred(remaining, sigma), noise * noise_left(sigma)
        error = float(np.vdot(remaining, remaining)) - 3 * noise**2 * float(zone.sum())
        contrast = float(((np.array(ink) - self.background) ** 2).sum())
        within = float(np.vdot(coverage, coverage * self.inside))
        misfit = error / max(contrast * within, 1e-6)
        color = self.fitter.nearest_color(np.array(ink), self.background) if free_color else placed.color
        placed = replace(placed, color=color, ink=ink, additive=layer.additive, misfit=misfit)
        mask = silhouette(self.shapes, placed)
        whole = max(float(np.vdot(mask, mask)), 1e-6)
        rim = zone * (coverage < 0.1)
        seen = self.residual + self.rebuilt - self.ground
        along = np.tensordot(np.array(ink, np.float32) - self.background, seen, 1)
        inked = (along > 0.5 * contrast) & (along**2 > 0.85 * contrast * (seen * seen).sum(axis=0))
        merged = float(np.vdot(rim, inked)) / max(float(rim.sum()), 1)
        return Fit(placed, layer.depth, gain, gain / max(contrast * whole, 1e-6), within / whole, merged)

    def inspected(self, fit: Fit) -> Fit:
        """With the object's flaw. Ink of another color, which is still to be explained, is not held against it."""
        placed, noise = fit.placed, self.fitter.evidence.noise
        # Objects that overlap are fitted one at a time, and each is left with a little of the others' errors.
        is_exact = abs(placed.misfit) < (CLOSE if len(self.layers) > 1 and not placed.is_posed else EXACT)
        if not self.fitter.is_strict or (is_exact and noise < 0.01):
            return replace(fit, placed=replace(placed, flaw=0.0))
        layer = next(
            each for each in self.layers if (each.depth, each.additive) == (fit.depth, placed.additive)
        )
        coverage = coverage_in(self.window, self.shapes, placed)
        change = self.change(layer, placed.ink)
        remaining = self.residual - coverage * change
        contrast = (placed.ink - self.background).astype(np.float32)
        power = max(float(contrast @ contrast), 1e-6)
        aside = remaining - column(contrast) * (np.tensordot(contrast, remaining, 1) / power)
        is_foreign = (aside * aside).sum(axis=0) > FOREIGN**2 * power + 25 * noise**2
        counted = self.inside * ~scipy.ndimage.maximum_filter(is_foreign, 2 * round(max(placed.scale, 1)) + 1)
        if np.vdot(coverage, is_foreign) > MOST_HIDDEN * coverage.sum():
            return replace(fit, placed=replace(placed, flaw=1.0))
        # Brightness counts for more than hue, which JPEG smears.
        probe = contrast + LUMA_WEIGHT * LUMA * (LUMA @ contrast)
        probe /= max(float(probe @ contrast), 1e-6)
        excess, spread = np.tensordot(probe, remaining, 1), noise * float(np.linalg.norm(probe))
        shown = coverage * np.tensordot(probe, change, 1).clip(0, 1)
        # Drawn without antialiasing, a pixel on the edge is all ink or none.
        on_edge = (shown > 0.12) & (shown < 0.88)
        if not noise and on_edge.any() and np.mean(np.abs(excess + shown - 0.5)[on_edge] < 0.4) < 0.02:
            excess = excess * ~on_edge
        flaw = flaw_of(excess, shown, counted, placed.scale, spread)
        return replace(fit, placed=replace(placed, flaw=flaw))

    def _placed_in_window(self, patch: Array, placed: Placed) -> Array:
        spread = np.zeros_like(self.inside)
        if shared := self.window.meet(patch_for(self.shapes, placed)):
            spread[shared[0]] = patch[shared[1]]
        return spread
