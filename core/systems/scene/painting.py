"""Objects, and the picture that they make. Pictures here are (3, height, width), from 0 to 1."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import scipy

from ...arrays import Array
from .colors import RGB
from .poses import linear_map
from .shapes import MARGIN, Shapes, resampler

# Font hinting rounds a letter's height to whole pixels, and leaves its width.
MOST_STRETCH = 1.09


@dataclass(frozen=True, eq=False)
class Cutout:
    """The pixels of an object that only resembles its shape."""

    coverage: Array
    left: int
    top: int
    """From the object's place, rounded."""
    tones: Array | None = None
    """(3, height, width), unless it is all in one ink."""

    @classmethod
    def of(cls, coverage: Array, window: "Window", x: float, y: float) -> "Cutout":
        """From the coverage of a window, for an object at (x, y)."""
        ys, xs = scipy.ndimage.find_objects((coverage > 0).astype(np.uint8))[0]
        own = np.pad(coverage[ys, xs], 1).astype(np.float32)
        return cls(own, window.left + xs.start - 1 - round(x), window.top + ys.start - 1 - round(y))


@dataclass(frozen=True)
class Placed:
    """One object. In a sequence of them, later ones cover earlier ones."""

    shape: int
    color: str
    x: float
    y: float
    """Where the middle of the shape's patch lies."""
    ink: RGB
    additive: bool = False
    """Whether its light adds to what it overlaps instead of covering it."""
    misfit: float = 0.0
    """The error left on and around it, as a share of its own energy."""
    angle: float = 0.0
    """In degrees, counterclockwise about (x, y)."""
    scale: float = 1.0
    stretch: float | None = None
    """Of an upright object that was found at a size of its own: its height's scale over its width's."""
    flaw: float = 0.0
    """By how much its worst spot is off, as a share of full ink."""
    cutout: Cutout | None = None
    is_unsure: bool = False
    """Whether it is barely like its examples, or nearly as much like those of another class."""
    proposed: int | None = field(default=None, compare=False)
    """The shape that the resonator proposed, which the pixels may have overruled."""

    @property
    def is_resized(self) -> bool:
        return self.stretch is not None

    @property
    def is_posed(self) -> bool:
        return self.angle != 0 or self.scale != 1 or self.is_resized


class Window(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    @classmethod
    def around(cls, x: float, y: float, reach: float) -> "Window":
        return cls(round(x), round(y), 1, 1).grown(math.ceil(reach))

    @classmethod
    def of(cls, rows: slice, columns: slice) -> "Window":
        return cls(columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start)

    @property
    def area(self) -> tuple[slice, slice]:
        """Its rows and columns, if it lies within the picture."""
        return slice(self.top, self.top + self.height), slice(self.left, self.left + self.width)

    @property
    def middle(self) -> tuple[float, float]:
        return self.left + (self.width - 1) / 2, self.top + (self.height - 1) / 2

    def grown(self, margin: int) -> "Window":
        return Window(
            self.left - margin, self.top - margin, self.width + 2 * margin, self.height + 2 * margin
        )

    def moved(self, x: int, y: int) -> "Window":
        return Window(self.left + x, self.top + y, self.width, self.height)

    def within(self, other: "Window") -> "Window":
        """The part that lies in the other, which may be empty."""
        left, top = max(self.left, other.left), max(self.top, other.top)
        right = min(self.left + self.width, other.left + other.width)
        bottom = min(self.top + self.height, other.top + other.height)
        return Window(left, top, max(right - left, 0), max(bottom - top, 0))

    def touches(self, other: "Window") -> bool:
        return -other.width < other.left - self.left < self.width and (
            -other.height < other.top - self.top < self.height
        )

    def tiles(self, side: int) -> list["Window"]:
        return [
            Window(self.left + x, self.top + y, side, side).within(self)
            for y in range(0, self.height, side)
            for x in range(0, self.width, side)
        ]

    def meet(self, other: "Window") -> tuple[tuple[slice, slice], tuple[slice, slice]] | None:
        """The shared area as rows and columns of this window and of the other, if there is any."""
        left, top, width, height = self.within(other)
        if not (width and height):
            return None
        x, y, other_x, other_y = left - self.left, top - self.top, left - other.left, top - other.top
        return (
            (slice(y, y + height), slice(x, x + width)),
            (slice(other_y, other_y + height), slice(other_x, other_x + width)),
        )


def patch_of(shapes: Shapes, x: float, y: float, margin: int = 0) -> Window:
    across, down = (reach + margin for reach in shapes.reach)
    return Window(round(x) - across, round(y) - down, 2 * across + 1, 2 * down + 1)


def overhang(shapes: Shapes, scale: float) -> int:
    """How far a shape of this scale can reach beyond its upright patch when it turns."""
    corner = math.hypot(*(reach - MARGIN for reach in shapes.reach))
    return max(math.ceil(corner * scale) + MARGIN - min(shapes.reach), 0)


def patch_for(shapes: Shapes, placed: Placed) -> Window:
    if cutout := placed.cutout:
        return Window(
            round(placed.x) + cutout.left, round(placed.y) + cutout.top, *cutout.coverage.shape[::-1]
        )
    if placed.is_resized:
        across, down = (math.ceil(reach * placed.scale * MOST_STRETCH) for reach in shapes.reach)
        return Window(round(placed.x) - across, round(placed.y) - down, 2 * across + 1, 2 * down + 1)
    return patch_of(shapes, placed.x, placed.y, overhang(shapes, placed.scale) if placed.is_posed else 0)


def stamp_of(shapes: Shapes, placed: Placed) -> Array:
    """An object's coverage of its own patch."""
    if placed.cutout:
        return placed.cutout.coverage
    if not placed.is_posed:
        return shapes.stamp(placed.shape, placed.x, placed.y)[0]
    patch = patch_for(shapes, placed)
    if placed.stretch is not None:
        mask, root = shapes.masks[placed.shape], math.sqrt(placed.stretch)
        down = resampler(len(mask), patch.height, placed.scale * root, placed.y - round(placed.y))
        across = resampler(mask.shape[1], patch.width, placed.scale / root, placed.x - round(placed.x))
        return np.clip(down @ mask @ across.T, 0, 1)
    # SciPy wants (row, column), and the map from the picture back to the shape.
    back = linear_map(-placed.angle, 1 / placed.scale)[::-1, ::-1]
    offset = shapes.reach[::-1] - back @ (placed.y - patch.top, placed.x - patch.left)
    return scipy.ndimage.affine_transform(
        shapes.masks[placed.shape], back, offset, (patch.height, patch.width), order=1
    )


def silhouette(shapes: Shapes, placed: Placed) -> Array:
    """The same with its place rounded to a whole pixel."""
    is_own = placed.is_posed or placed.cutout
    return stamp_of(shapes, replace(placed, x=0, y=0)) if is_own else shapes.masks[placed.shape]


def coverage_in(window: Window, shapes: Shapes, placed: Placed) -> Array:
    coverage = np.zeros((window.height, window.width), np.float32)
    if shared := window.meet(patch_for(shapes, placed)):
        coverage[shared[0]] = stamp_of(shapes, placed)[shared[1]]
    return coverage


def column(color: RGB | Array) -> Array:
    return np.asarray(color, np.float32).reshape(3, 1, 1)


def paint(objects: Sequence[Placed], shapes: Shapes, ground: Array, window: Window) -> Array:
    """The objects over `ground`, which is one color or a picture of the window."""
    picture = np.empty((3, window.height, window.width), np.float32)
    picture[:] = ground
    for placed in sorted(objects, key=lambda placed: placed.additive):
        if shared := window.meet(patch_for(shapes, placed)):
            coverage = stamp_of(shapes, placed)[shared[1]]
            under = picture[:, *shared[0]]
            below = np.broadcast_to(ground, picture.shape)[:, *shared[0]] if placed.additive else under
            tones = placed.cutout.tones if placed.cutout else None
            under += coverage * ((column(placed.ink) if tones is None else tones[:, *shared[1]]) - below)
            if placed.additive:
                np.clip(under, 0, 1, out=under)
    return picture


def to_bytes(picture: Array) -> Array:
    """As (height, width, 3) bytes."""
    return np.ascontiguousarray((np.clip(picture, 0, 1) * 255 + 0.5).astype(np.uint8).transpose(1, 2, 0))


def from_bytes(pixels: Array) -> Array:
    return np.ascontiguousarray(pixels.transpose(2, 0, 1)).astype(np.float32) * (1 / 255)
