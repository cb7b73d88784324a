"""Checking the resonator's proposal against the pixels around it, and against its look-alikes."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cache, cached_property
from typing import Self

import numpy as np
import scipy

from ...arrays import Array
from ...vectors.algebra import TINY
from .colors import RGB, name_by_direction, name_of
from .evidence import Evidence
from .painting import Placed, silhouette
from .shapes import MARGIN
from .site import EXACT, Fit, Freedom, Site

LOOK_ALIKES = 12
POLISHED = 3
ROUNDS = 3


class Fitter:
    def __init__(self, evidence: Evidence, colors: dict[str, RGB], *, is_strict: bool = True) -> None:
        """Without `is_strict`, as in the first edition, flaws are not looked for and dark inks are all black."""
        self.evidence, self.shapes, self.colors, self.is_strict = evidence, evidence.shapes, colors, is_strict
        self.look_alikes = cache(self._look_alikes)
        self.surroundings = cache(self._surroundings)

    def fit(self, proposal: Placed, others: Sequence[Placed], freedom: Freedom) -> Fit:
        site = Site(self, proposal, others)
        return site.inspected(self._best(site, proposal, freedom))

    def on(self, evidence: Evidence) -> Self:
        """The same fitter for another view of the picture."""
        fitter = copy(self)
        fitter.evidence = evidence
        return fitter

    def _best(self, site: Site, proposal: Placed, freedom: Freedom) -> Fit:
        best = site.settle(proposal, freedom.color)
        if abs(best.placed.misfit) < EXACT and not self.evidence.noise and best.visible > 1 - 2 * EXACT:
            return best
        start = replace(best.placed if best.gain > 0 else proposal, x=round(proposal.x), y=round(proposal.y))
        for _ in range(ROUNDS):
            best = max(best, *self._alternatives(site, start, freedom), key=lambda fit: fit.gain)
            if best.placed.shape == start.shape or best.placed.misfit < EXACT:
                break
            start = replace(best.placed, x=round(best.placed.x), y=round(best.placed.y))
        return best

    def _alternatives(self, site: Site, start: Placed, freedom: Freedom) -> list[Fit]:
        """The best few of `start` and its look-alikes, each moved to where it fits best."""
        fields = [site.fields(layer, start.ink) for layer in site.layers]
        trials = [start] + [
            replace(start, shape=shape, x=start.x + across * freedom.x, y=start.y + down * freedom.y)
            for shape, across, down in (self.look_alikes(start.shape) if freedom.shapes.any() else ())
            if freedom.shapes[shape]
        ]
        scored = [
            max((site.gain(t.shape, t.x, t.y, f), layer) for layer, f in enumerate(fields)) for t in trials
        ]
        ranked = sorted(range(len(trials)), key=lambda index: -scored[index][0])[:POLISHED]
        return [
            site.settle(site.climb(trials[i], fields[scored[i][1]], freedom), freedom.color) for i in ranked
        ]

    def nearest_color(self, ink: Array, ground: Array) -> str:
        return (
            name_of(ink, ground, self.colors)
            if self.is_strict
            else name_by_direction(ink, ground, self.colors)[0]
        )

    @cached_property
    def _spectra(self) -> tuple[Array, tuple[int, int], int]:
        """The shapes' spectra, on a grid that is coarser for large shapes."""
        coarse = max(1, int(self.shapes.size // 32))
        masks = self.shapes.masks[:, ::coarse, ::coarse]
        masks = masks / np.maximum(np.linalg.norm(masks, axis=(1, 2), keepdims=True), TINY)
        grid = (
            scipy.fft.next_fast_len(masks.shape[1] * 3 // 2),
            scipy.fft.next_fast_len(masks.shape[2] * 3 // 2),
        )
        return scipy.fft.rfft2(masks, grid), grid, coarse

    def _look_alikes(self, shape: int) -> list[tuple[int, int, int]]:
        """The shapes most like this one, each with the offset at which it is: (shape, across, down)."""
        spectra, grid, coarse = self._spectra
        likeness = scipy.fft.irfft2(spectra[shape] * spectra.conj(), grid)
        is_peak = likeness == scipy.ndimage.maximum_filter(likeness, (1, 3, 3), mode="wrap")
        is_peak[shape, 0, 0] = False
        others, rows, columns = np.nonzero(is_peak)
        down, across = (
            (at + side // 2) % side - side // 2 for at, side in zip((rows, columns), grid, strict=True)
        )
        ranked = np.argsort(-likeness[is_peak])[:LOOK_ALIKES]
        return [(int(others[i]), int(across[i]) * coarse, int(down[i]) * coarse) for i in ranked]

    def _surroundings(self, shape: int) -> Array:
        return self._with_rim(self.shapes.masks[shape])

    def zone(self, placed: Placed) -> Array:
        """An object's ink and a rim around it, on its own patch."""
        return (
            self._with_rim(silhouette(self.shapes, placed), placed.scale if placed.is_resized else 1)
            if placed.is_posed
            else self.surroundings(placed.shape)
        )

    def _with_rim(self, coverage: Array, scale: float = 1) -> Array:
        rim = max(MARGIN, round(scale * self.shapes.size / 8))
        return scipy.ndimage.maximum_filter(coverage > 0.1, 2 * rim + 1).astype(np.float32)
