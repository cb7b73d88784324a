"""From a picture as people have it, on any paper and at any size, to ink with digits as large as MNIST's."""

import numpy as np
import scipy
from PIL import Image

from ...arrays import Array
from ...errors import InputError
from ...files.grounds import smooth_ground
from .attention import DIGIT_SIZE, strokes_of, visible
from .ruling import without_ruling

# Of the ink. The maps and the dimension both grow with its area.
LARGEST_SIDE = 1024
# Digits may shrink to this to fit. Below it, neighbors would be taken for parts of one.
SMALLEST_LEGIBLE = 13
# In pixels, once digits are as large as MNIST's.
THINNEST_PEN = 1.6
# Larger pictures are reduced before anything else, which keeps twice the detail that is used.
LARGEST_READ = 2048
# They are reduced further until their lines are little wider than this, but not to a shorter side than this.
USUAL_LINE, SMALLEST_REDUCED = 3, 400
# Differences from the paper below this are compression artifacts.
LEAST_CONTRAST = 12
# Digits of these sizes are left as they are; each glimpse makes up the rest.
FITTING_SIZES = (17, 22)
# Smaller marks are specks, which say nothing about the size of the writing.
SMALLEST_WRITING = 6
# Strokes of fewer pixels are dust, which would gather into false digits.
LEAST_AREA = 5


def ink_of(rgba: Array) -> tuple[Array, float]:
    """(height, width) bytes, and how many of the picture's pixels one of them spans."""
    image = Image.fromarray(rgba)
    reduction = _reduction(image)
    ink = _cleaned(_contrast(np.asarray(image.reduce(reduction))))
    size = _size_of_writing(ink)
    zoom = 1 if size is None or FITTING_SIZES[0] <= size <= FITTING_SIZES[1] else DIGIT_SIZE / size
    zoom = min(zoom, LARGEST_SIDE / max(ink.shape))
    if size and size * zoom < SMALLEST_LEGIBLE:
        raise InputError(
            f"the marks are about {size * reduction:.0f} pixels large, and the picture may be at most "
            f"{LARGEST_SIDE // SMALLEST_LEGIBLE} times that on each side. Crop it."
        )
    height, width = (max(round(side * zoom), 1) for side in ink.shape)
    if zoom != 1:
        # A fine pen would fade away in the reduction, so its line is first widened.
        widening = round((THINNEST_PEN / zoom - _pen_width(ink)) / 2) if size else 0
        ink = scipy.ndimage.maximum_filter(ink, 2 * max(widening, 0) + 1)
        ink = np.asarray(Image.fromarray(ink).resize((width, height), Image.Resampling.BILINEAR))
    labels, _ = strokes_of(visible(ink))
    is_dust = (np.bincount(labels.ravel()) < LEAST_AREA)[labels]
    return ink * ~is_dust, max(image.size) / max(height, width)


def _reduction(image: Image.Image) -> int:
    """A camera gives far more pixels than the lines need, and wide ruling would leave slivers that pass for writing."""
    least = -(-max(image.size) // LARGEST_READ)
    most = max(image.size) // SMALLEST_REDUCED
    if most <= least:
        return least
    inked = visible(_cleaned(_contrast(np.asarray(image.reduce(least)), is_ruled=False))) > 0
    # Each run of ink counts once, however long, so that a shadow or a blot has little say.
    edges = (np.flatnonzero(np.diff(each, prepend=False, append=False)) for each in (inked, inked.T))
    runs = np.concatenate([at[1::2] - at[::2] for at in edges])
    return min(max(int(least * np.median(runs) / USUAL_LINE), least), most) if runs.size else least


def _contrast(rgba: Array, *, is_ruled: bool = True) -> Array:
    """How far each pixel is from the paper, in the channel that differs most."""
    alpha = rgba[..., 3]
    if np.median(alpha) < 128:
        return alpha.astype(np.float32)
    channels = np.moveaxis(rgba[..., :3], 2, 0)
    marks = np.array([channel - smooth_ground(channel) for channel in channels], np.float32)
    marks *= alpha / np.float32(255)
    return np.abs(without_ruling(marks) if is_ruled else marks).max(axis=0)


def _cleaned(contrast: Array) -> Array:
    """Bytes in which full ink is 255, and the grain of the paper 0."""
    smooth = scipy.ndimage.gaussian_filter(contrast, 1)
    quartile, median = np.quantile(smooth, (0.25, 0.5))
    # Four deviations or so, judged from the lower half, which holds no ink.
    grain = max(median + 7 * (median - quartile), LEAST_CONTRAST)
    inked = smooth > grain
    if not inked.any():
        return np.zeros(contrast.shape, np.uint8)
    full = max(np.quantile(contrast[inked], 0.95) - median, LEAST_CONTRAST)
    return np.rint(np.clip((contrast - median) * inked * (255 / full), 0, 255)).astype(np.uint8)


def _size_of_writing(ink: Array) -> float | None:
    """The median height of the strokes. Each counts by the root of its area, so neither dust nor a frame decides."""
    labels, boxes = strokes_of(visible(ink))
    sizes = boxes[:, 2] - boxes[:, 0]
    weights = np.sqrt(np.bincount(labels.ravel())[1:]) * (sizes >= SMALLEST_WRITING)
    if not weights.any():
        return None
    return float(np.quantile(sizes, 0.5, weights=weights, method="inverted_cdf"))


def _pen_width(ink: Array) -> float:
    """A long line's area is its width times half of its outline."""
    inked = visible(ink) > 0
    outline = np.diff(inked, axis=0).sum() + np.diff(inked, axis=1).sum()
    return float(2 * inked.sum() / max(outline, 1))
