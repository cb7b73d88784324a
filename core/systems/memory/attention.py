"""Where to look next, and what the window then holds. Ink is (height, width) bytes, 0 where there is none."""

from dataclasses import dataclass

import numpy as np
import scipy
from PIL import Image

from ...arrays import Array
from .classifier import BACKGROUND, CROP, classify

# MNIST fits each digit into a box of this side.
DIGIT_SIZE = 20
# A mark that is larger may be larger writing, or digits that touch.
LARGEST_USUAL = DIGIT_SIZE + 4
# Fainter ink is the soft rim of a stroke, which would join neighbors.
FAINTEST = 40
# In pixels. The blur gathers the strokes of one digit into one hill.
SALIENCY_CELL, SALIENCY_BLUR = 4, 5
# A hairline in pale ink reaches 0.03 of full ink after the blur, and a speck of three pixels 0.02.
LEAST_SALIENT = 0.02 * 255
# Anything smaller is a speck, which must not be magnified into a digit.
SMALLEST_DIGIT = 9
# Ink that is too large for one digit is tried as up to this many that touch.
MOST_TOUCHING = 4
# The lengths that are tried for the first or last of them.
CUTS = (15, 17, 19, 21)
# A part that is cut from a larger mark counts as a digit only if it is this clearly one.
SURE = 0.8


@dataclass(frozen=True)
class Glimpse:
    x: float
    y: float
    """The ink's center of mass."""
    side: int
    """Of the window, in the scene's pixels."""
    crop: Array
    """(28, 28) bytes."""
    probabilities: Array
    """(11,) for 0 to 9 and background."""

    @property
    def label(self) -> int:
        return int(self.probabilities.argmax())

    @property
    def is_digit(self) -> bool:
        return self.label != BACKGROUND

    @property
    def may_hold_digits(self) -> bool:
        rows = np.flatnonzero(visible(self.crop).any(axis=1))
        return self.side > CROP or (len(rows) > 0 and int(np.ptp(rows)) + 1 >= SMALLEST_DIGIT)


def visible(ink: Array) -> Array:
    return ink * (ink >= FAINTEST)


def most_salient(unseen: Array) -> tuple[float, float] | None:
    """The x and y at which the blurred ink is strongest, if any is left that is worth a look."""
    coarse = np.asarray(Image.fromarray(unseen).reduce(SALIENCY_CELL), np.float32)
    saliency = scipy.ndimage.gaussian_filter(coarse, SALIENCY_BLUR / SALIENCY_CELL, mode="constant")
    row, column = divmod(int(saliency.argmax()), saliency.shape[1])
    if saliency[row, column] < LEAST_SALIENT:
        return None
    return (column + 0.5) * SALIENCY_CELL, (row + 0.5) * SALIENCY_CELL


def strokes_of(ink: Array) -> tuple[Array, Array]:
    """Connected ink: each pixel's stroke, counted from 1, and (strokes, 4) of top, left, bottom and right."""
    labels, _ = scipy.ndimage.label(ink, np.ones((3, 3)))
    boxes = [(ys.start, xs.start, ys.stop, xs.stop) for ys, xs in scipy.ndimage.find_objects(labels)]
    return labels, np.array(boxes, int).reshape(-1, 4)


def mark_near(ink: Array, x: float, y: float) -> Array:
    """(2, pixels) rows and columns of the nearest stroke, and of the loose ones that belong to it."""
    labels, boxes = strokes_of(ink)
    pixels = np.array(np.nonzero(labels))
    owners = labels[*pixels] - 1
    first = owners[np.hypot(pixels[0] - y, pixels[1] - x).argmin()]
    members, box = [first], boxes[first]
    size = (box[2:] - box[:2]).max()
    # Larger writing leaves wider gaps, such as under the loose bar of a 5.
    limit = max(size, DIGIT_SIZE) + 2 if size <= LARGEST_USUAL else 1.3 * size
    # Two tall strokes side by side are two digits, as in 11.
    tall = boxes[:, 2] - boxes[:, 0] > 0.75 * limit
    free = ~(tall & tall[first] & ((boxes[:, 1] >= box[3]) | (boxes[:, 3] <= box[1])))
    # The box grows by whichever strokes enlarge it least, for as long as it stays within the limit.
    while True:
        free[members] = False
        joined = np.hstack([np.minimum(boxes[:, :2], box[:2]), np.maximum(boxes[:, 2:], box[2:])])
        sizes = np.where(free, (joined[:, 2:] - joined[:, :2]).max(axis=1), np.inf)
        if sizes.min() > limit:
            return pixels[:, np.isin(owners, members)]
        members += np.flatnonzero(sizes == sizes.min()).tolist()
        box = np.hstack([joined[members, :2].min(axis=0), joined[members, 2:].max(axis=0)])


def cut_out(ink: Array, pixels: Array) -> tuple[Array, int, int]:
    """These pixels alone, in their bounding box, with its left and top."""
    corner = pixels.min(axis=1)
    patch = np.zeros(np.ptp(pixels, axis=1) + 1, np.uint8)
    patch[*(pixels - corner[:, None])] = ink[*pixels]
    return patch, int(corner[1]), int(corner[0])


def framed(patch: Array) -> tuple[Array, float, float, int]:
    """A mark as MNIST would show it, centered, 20 pixels large and in full ink; and the window's x, y and side."""
    size, mass = max(patch.shape), patch.sum()
    x, y = (float(patch.sum(axis=axis) @ np.arange(patch.shape[1 - axis]) / mass) for axis in (0, 1))
    as_it_is = size < SMALLEST_DIGIT or abs(size - DIGIT_SIZE) <= 2
    side = CROP if as_it_is else round(size * CROP / DIGIT_SIZE)
    left, top = round(x - side / 2), round(y - side / 2)
    window = Image.fromarray(patch).crop((left, top, left + side, top + side))
    crop = np.asarray(window.resize((CROP, CROP), Image.Resampling.BILINEAR), np.float32)
    return np.rint(crop * (255 / max(crop.max(), 1))).astype(np.uint8), x, y, side


def look(unseen: Array, x: float, y: float) -> tuple[Glimpse, Array]:
    """The glimpse of the mark nearest to a place, and the ink that is then still unseen."""
    pixels = mark_near(unseen, x, y)
    glimpse, size = _glimpse(unseen, pixels), np.ptp(pixels, axis=1).max() + 1
    if not glimpse.is_digit and LARGEST_USUAL < size <= MOST_TOUCHING * DIGIT_SIZE:
        parts = [(_glimpse(unseen, part), part) for part in _ends(pixels)]
        piece, part = max(parts, key=lambda found: found[0].probabilities[:BACKGROUND].max())
        if piece.probabilities[:BACKGROUND].max() > SURE:
            glimpse, pixels = piece, part
    remaining = unseen.copy()
    remaining[*pixels] = 0
    return glimpse, remaining


def _glimpse(ink: Array, pixels: Array) -> Glimpse:
    patch, left, top = cut_out(ink, pixels)
    crop, x, y, side = framed(patch)
    return Glimpse(left + x, top + y, side, crop, classify(crop[None])[0])


def _ends(pixels: Array) -> list[Array]:
    """What lies within each of CUTS from either end of a mark's long axis."""
    along = np.linalg.eigh(np.cov(pixels))[1][:, -1] @ pixels
    return [pixels[:, depth <= cut] for depth in (along - along.min(), along.max() - along) for cut in CUTS]
