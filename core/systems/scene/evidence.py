"""What the pixels say: the ground, the noise, and what a set of objects leaves unexplained."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import scipy

from ...arrays import Array
from .colors import LUMA
from .composition import Problem
from .focus import LARGEST, SMALLEST
from .ground import FAINTEST, Ground, commonest_color, ground_of, noise_level
from .matting import Matte, mattes_of, written
from .painting import Placed, Window, column, coverage_in, from_bytes, paint, patch_for

# Near an object, compression and resampling may leave this share of its contrast.
SLACK = 0.25
JPEG_REACH = 25
# Between two bytes, so that no color is it.
GRAY = 0.5
# A picture is judged in tiles, so that one more object costs the same in a large picture as in a small one.
TILE = 192
MOST_BOXES = 100


@dataclass(frozen=True)
class Explanation:
    leftover: Array
    """(height, width): True where something is unexplained."""
    error: float
    """The residual's energy, less what noise accounts for."""


class Evidence:
    def __init__(self, problem: Problem) -> None:
        self.shapes = problem.shapes
        self.picture = from_bytes(problem.pixels)
        self.window = Window(0, 0, self.picture.shape[2], self.picture.shape[1])
        self.noise = noise_level(self.picture)
        size, has_tones = self.shapes.size, self.shapes.has_tones
        if problem.edition == 1:
            ground = commonest_color(self.picture, self.noise)
        else:
            ground = ground_of(self.picture, self.noise, size * (2 if has_tones else 1))
        self.ground, self.kind, self.backdrop, self._busy = ground, ground.kind, ground.color, ground.busy
        self.is_plain = ground.kind != "photograph"
        """Whether the ground is known everywhere, so that all else in the picture must be explained."""
        self.is_lifted = not (self.is_plain or has_tones or problem.edition == 1)
        """Whether `picture` is only the ink that was lifted off a photograph, laid on gray."""
        self.mattes: list[Matte] = []
        if self.is_lifted:
            sides = self.shapes.extents.max(axis=1)
            self.mattes = mattes_of(problem.pixels, SMALLEST * sides.min(), LARGEST * sides.max())
            self.mattes = self.mattes if self.shapes.features is None else written(self.mattes, self.window)
            self.ground, self.noise = Ground("plain", np.full(3, GRAY, np.float32)), 0.0
            self.picture = _laid_on_gray(self.mattes, self.window)
        self._alone: Sequence[Matte] | None = None
        self.origin = self.ground.color
        """The color from which the colors to look for are directions."""
        self._stroke = 2 * max(1, round(self.shapes.size / 16)) + 1
        self._tiles = self.window.tiles(TILE)
        self.explain = lru_cache(2)(self._explain)
        self.unexplained = lru_cache(1)(self._unexplained)
        self._judged = lru_cache(3 * len(self._tiles))(self._judge)

    @cached_property
    def energy(self) -> float:
        return self.explain(()).error

    def only(self, mattes: Sequence[Matte]) -> "Evidence":
        """With `pixels` and `residual` as they would be if nothing else had been lifted."""
        view = copy(self)
        view._alone = mattes
        return view

    def pixels(self, window: Window) -> Array:
        return self.picture[:, *window.area] if self._alone is None else _laid_on_gray(self._alone, window)

    def rebuilt(self, objects: Sequence[Placed], window: Window | None = None) -> Array:
        window = window or self.window
        return paint(objects, self.shapes, self.ground.within(window), window)

    def residual(self, objects: Sequence[Placed], window: Window | None = None) -> Array:
        """In a `window` that lies within the picture."""
        return self.pixels(window or self.window) - self.rebuilt(objects, window)

    def explained(self, objects: Sequence[Placed]) -> float:
        """The share of the picture's energy that the objects account for."""
        return (
            min(max(1 - self.explain(objects).error / self.energy, 0), 1)
            if objects and self.energy > 0
            else 0.0
        )

    def _unexplained(self, objects: tuple[Placed, ...]) -> tuple[Window, ...]:
        """Boxes around the largest things that are left. All of a photograph is, and gets none."""
        if self.is_plain:
            left = self.explain(objects).leftover
        elif self._busy is None:
            return ()
        else:
            left = self._busy.copy()
            for placed in objects:
                left[patch_for(self.shapes, placed).within(self.window).area] = False
        labels, _ = scipy.ndimage.label(scipy.ndimage.maximum_filter(left, 3))
        boxes = [Window.of(*area) for area in scipy.ndimage.find_objects(labels)]
        return tuple(sorted(boxes, key=lambda box: -box.width * box.height)[:MOST_BOXES])

    def _explain(self, objects: tuple[Placed, ...]) -> Explanation:
        if len(self._tiles) == 1:
            return self._judged(self.window, objects)
        leftover, error = np.empty(self.picture.shape[1:], bool), 0.0
        patches = [patch_for(self.shapes, placed).grown(JPEG_REACH) for placed in objects]
        for tile in self._tiles:
            near = tuple(
                placed for placed, patch in zip(objects, patches, strict=True) if tile.touches(patch)
            )
            part = self._judged(tile, near)
            leftover[tile.area], error = part.leftover, error + part.error
        return Explanation(leftover, error)

    def _judge(self, tile: Window, objects: tuple[Placed, ...]) -> Explanation:
        window = tile.grown(self._stroke + JPEG_REACH // 2 * bool(objects)).within(self.window)
        rebuilt = self.rebuilt(objects, window)
        residual = self.picture[:, *window.area] - rebuilt
        own = tile.moved(-window.left, -window.top).area
        inner = residual[:, *own]
        error = float(np.vdot(inner, inner)) - self.noise**2 * inner.size
        if np.abs(residual).max() <= FAINTEST:
            return Explanation(np.zeros(inner.shape[1:], bool), error)
        return Explanation(self._leftover(objects, window, rebuilt, residual)[own], error)

    def _leftover(self, objects: Sequence[Placed], window: Window, rebuilt: Array, residual: Array) -> Array:
        stroke = self._stroke
        blurred = scipy.ndimage.uniform_filter(residual, (1, stroke, stroke), mode="constant")
        strength = np.abs(blurred).max(axis=0)
        leftover = strength > FAINTEST + 7 * self.noise / stroke
        if not (objects and leftover.any()):
            return leftover
        contrast = np.abs(rebuilt - self.ground.within(window)).max(axis=0)
        near = scipy.ndimage.maximum_filter(contrast, stroke + 2)
        slack = SLACK * np.maximum(near, 0.45 * scipy.ndimage.maximum_filter(contrast, JPEG_REACH))
        # JPEG keeps color at half the resolution of brightness, and more coarsely.
        leftover &= (np.abs(np.tensordot(LUMA, blurred, 1)) > slack) | (strength > 2.4 * slack)
        for placed in objects:
            if placed.is_resized and leftover.any():
                leftover &= ~self._soft_edge(placed, window, residual)
        return leftover

    def _soft_edge(self, placed: Placed, window: Window, residual: Array) -> Array:
        """Where a resized object's own ink is a little off. Its edge is known only to one of its shape's pixels."""
        edge = np.zeros(residual.shape[1:], bool)
        reach = round(max(placed.scale, 1) * self._stroke / 3)
        if shared := window.meet(own := patch_for(self.shapes, placed).grown(reach)):
            coverage = coverage_in(own, self.shapes, placed)
            is_near = scipy.ndimage.maximum_filter(coverage > 0.1, 2 * reach + 1)[shared[1]]
            ink, seen = placed.ink - self.ground.at(placed.x, placed.y), residual[:, *shared[0]]
            along = np.tensordot(ink, seen, 1) / max(float(ink @ ink), 1e-6)
            aside = ((seen - ink[:, None, None] * along) ** 2).sum(axis=0)
            edge[shared[0]] = is_near & (aside < 0.15 * (ink @ ink))
        return edge


def _laid_on_gray(mattes: Sequence[Matte], window: Window) -> Array:
    """With the cleanest on top."""
    picture = np.full((3, window.height, window.width), GRAY, np.float32)
    for matte in reversed(mattes):
        if shared := window.meet(matte.window):
            under = picture[:, *shared[0]]
            under += matte.coverage[shared[1]] * (column(matte.mark.ink) - under)
    return picture
