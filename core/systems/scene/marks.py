"""Marks: patches of one ink. They tell attention where to look and at what size, and never what is there."""

from dataclasses import dataclass

import numpy as np
import scipy

from ...arrays import Array
from .colors import RGB
from .painting import Window
from .shapes import Shapes

EIGHT_WAYS = np.ones((3, 3), bool)


@dataclass(frozen=True, eq=False)
class Mark:
    box: Window
    pixels: Array
    """(height, width): True on the mark."""
    ink: RGB

    def could_be(self, shapes: Shapes, scale: float) -> bool:
        """Whether some shape of this scale is about as wide and as high."""
        extents = scale * shapes.extents
        slack = (1.5, 0.5) if scale == 1 else 1 + 0.04 * extents
        return bool((np.abs(extents - (self.box.width, self.box.height)) <= slack).all(axis=1).any())


def share_of_ink(contrast: Array, ink: Array) -> Array:
    """How much of an ink each pixel holds, for both as differences from the ground. Another color holds none."""
    power = max(float(ink @ ink), 1e-6)
    along = np.tensordot(ink, contrast, 1) / power
    aside = (contrast * contrast).sum(axis=0) / power - along**2
    return np.clip(along, 0, 1) * (aside < 0.02 + 0.12 * along**2)


def mark_at(contrast: Array, window: Window, ground: Array, row: int, column: int) -> Mark | None:
    """The mark on a known ground that a pixel of the `window` belongs to, with any dot above or below it."""
    near = contrast[:, max(row - 2, 0) : row + 3, max(column - 2, 0) : column + 3]
    at = np.unravel_index((near * near).sum(axis=0).argmax(), near.shape[1:])
    ink, (row, column) = near[:, *at], (max(row - 2, 0) + int(at[0]), max(column - 2, 0) + int(at[1]))
    labels, _ = scipy.ndimage.label(share_of_ink(contrast, ink) > 0.4, EIGHT_WAYS)
    if not (own := labels[row, column]):
        return None
    boxes = scipy.ndimage.find_objects(labels)
    ys, xs = boxes[own - 1]
    members = [own] + [label for label, box in enumerate(boxes, 1) if label != own and is_dot_of(box, ys, xs)]
    red, green, blue = np.clip(ground + ink, 0, 1).tolist()
    return mark_of(
        labels == own if len(members) == 1 else np.isin(labels, members), window, (red, green, blue)
    )


def mark_of(pixels: Array, window: Window, ink: RGB) -> Mark:
    """From a mask of the `window`."""
    rows, columns = (np.flatnonzero(pixels.any(axis=axis)).tolist() for axis in (1, 0))
    box = Window(columns[0], rows[0], columns[-1] - columns[0] + 1, rows[-1] - rows[0] + 1)
    return Mark(box.moved(window.left, window.top), pixels[box.area], ink)


def is_dot_of(box: tuple[slice, slice], ys: slice, xs: slice) -> bool:
    """Whether one of the two stands just above the other, and is much the lower."""
    low, high = sorted((ys.stop - ys.start, box[0].stop - box[0].start))
    gap = max(box[0].start - ys.stop, ys.start - box[0].stop)
    return bool(
        box[1].start < xs.stop and xs.start < box[1].stop and 0 <= gap < 0.3 * high and low < 0.4 * high
    )
