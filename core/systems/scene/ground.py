"""What lies behind the objects: one color, a smooth gradient, or a photograph."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

from ...arrays import Array
from ...files.grounds import smooth_ground
from .painting import Window, column

BLOCK = 4
# A blob counts when it stands this far, and seven deviations of the noise, from what was expected.
FAINTEST = 0.04
# A ground must show in this share of the picture, and a gradient, which can bend to fit, in more.
LEAST_PLAIN, LEAST_SMOOTH = 0.35, 0.6
# Even a clear sky or a painted wall wanders by more than this.
MOST_WANDER = 0.006
# A drawing has less noise than the first. Above the second, objects are found by pooling and not by their rims.
DRAWN, HEAVY_NOISE = 0.001, 0.03
# In shape sizes, at the largest scale.
WIDEST_STROKE, LONGEST = 2.6, 6


@dataclass(frozen=True, eq=False)
class Ground:
    kind: Literal["plain", "gradient", "photograph"]
    color: Array
    """Its typical color."""
    surface: Array | None = None
    """Of a gradient: (3, height, width)."""
    busy: Array | None = None
    """(height, width), if only a part of the picture is a photograph or a panel: True there."""

    def within(self, window: Window) -> Array:
        """One color, or a picture of the window. Beyond the picture's edge, a gradient stays as it is there."""
        if self.surface is None:
            return column(self.color)
        rows = np.arange(window.top, window.top + window.height).clip(0, self.surface.shape[1] - 1)
        columns = np.arange(window.left, window.left + window.width).clip(0, self.surface.shape[2] - 1)
        return self.surface[:, rows[:, None], columns]

    def at(self, x: float, y: float) -> Array:
        return self.color if self.surface is None else self.within(Window(round(x), round(y), 1, 1)).ravel()


def noise_level(picture: Array) -> float:
    """The deviation within the calmer small blocks, which hold no edges."""
    if (picture.shape[1] // BLOCK) * (picture.shape[2] // BLOCK) < 4:
        return 0.0
    variances = _blocks(picture).var(axis=2, ddof=1).mean(axis=1)
    # The lower quartile of such variances is 0.85 of the true one.
    return math.sqrt(np.partition(variances, len(variances) // 4)[len(variances) // 4] / 0.85)


def commonest_color(picture: Array, noise: float) -> Ground:
    """Plain if enough of the picture is near one color."""
    skip = 1 + math.isqrt(picture[0].size) // 256
    sample = picture[:, ::skip, ::skip]
    pixels = sample.reshape(3, -1)
    border = np.concatenate([sample[:, 0], sample[:, -1], sample[:, :, 0], sample[:, :, -1]], axis=1)

    def near(color: Array, among: Array) -> Array:
        return np.abs(among - color[:, None]).max(axis=0) <= FAINTEST + 4 * noise

    color = np.median(pixels, axis=1)
    # One large object can outnumber the background, but seldom along the border as well.
    rim = np.median(border, axis=1)
    if near(color, border).mean() < 0.5 and near(rim, pixels).mean() > 0.3:
        color = rim
    plain = near(color, pixels)
    # Clipping at black or white moves the noise's mean off the median.
    color = pixels[:, plain].mean(axis=1) if noise > 0.01 and plain.any() else color
    return Ground("plain" if plain.mean() > LEAST_PLAIN else "photograph", color)


def ground_of(picture: Array, noise: float, size: float) -> Ground:
    """A clear sky or a white page is no ground for all of a picture, if what stands on it is scenery.

    Scenery is too solid or too long for an object of about this `size`, or runs out of the picture.
    """
    ground, skip = _simplest_ground(picture, noise), max(int(size // 5), 1)
    if ground.kind == "photograph" or (noise > HEAVY_NOISE and _is_in_every_channel(picture, noise)):
        return ground
    surface = column(ground.color) if ground.surface is None else ground.surface[:, ::skip, ::skip]
    contrast = np.abs(picture[:, ::skip, ::skip] - surface).max(axis=0)
    differs = contrast > FAINTEST + 3 * noise
    # Compression leaves faint spots too, but only around what is strong.
    if noise > DRAWN and (differs & (scipy.ndimage.maximum_filter(contrast, 24 // skip | 1) < 0.2)).sum() > 3:
        return Ground("photograph", ground.color)
    side = round(WIDEST_STROKE * size / skip) | 1
    if (
        differs.sum() > 0.9 * side**2
        and scipy.ndimage.uniform_filter(differs * 1.0, side, mode="constant").max() > 0.9
    ):
        whole = Window(0, 0, *picture.shape[:0:-1])
        busy = np.abs(picture - ground.within(whole)).max(axis=0) > FAINTEST + 4 * noise
        return Ground("photograph", ground.color, busy=busy if noise < DRAWN else None)
    if not differs[[0, -1]].any() and not differs[:, [0, -1]].any():
        return ground
    labels, _ = scipy.ndimage.label(differs, np.ones((3, 3)))
    border = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    boxes, longest = scipy.ndimage.find_objects(labels), min(LONGEST * size / skip, 0.8 * max(labels.shape))
    outgoing = [
        label for label in np.unique(border[border > 0]) if max(Window.of(*boxes[label - 1])[2:]) > longest
    ]
    is_scenery = bool(outgoing) or np.mean(border > 0) > 0.15
    if is_scenery and (noise > DRAWN or not _is_flat(picture[:, ::skip, ::skip][:, differs])):
        return Ground("photograph", ground.color)
    return ground


def _is_in_every_channel(picture: Array, noise: float) -> bool:
    """Grass and gravel look like noise too, but one that is the same in all channels."""
    return noise_level(picture - np.roll(picture, 1, axis=0)) > noise


def _is_flat(pixels: Array) -> bool:
    """Whether a few exact colors make up much of these (3, n), as in a drawing."""
    colors = np.rint(pixels.T * 255) @ (65536, 256, 1)
    counts = np.sort(np.unique(colors, return_counts=True)[1])
    return bool(counts[-8:].sum() > 0.25 * len(colors))


def _simplest_ground(picture: Array, noise: float) -> Ground:
    """That which leaves most of the picture with nothing but white noise."""
    ground = commonest_color(picture, noise)
    if min(picture.shape[1:]) < 4 * BLOCK or (ground.kind == "plain" and not noise):
        return ground
    blocks = _blocks(picture)
    if ground.kind == "plain" and _is_even(blocks - ground.color[:, None], noise, 0.25):
        return ground
    surface = np.stack([np.broadcast_to(smooth_ground(channel, 4), channel.shape) for channel in picture])
    if _is_even(blocks - _blocks(surface), noise, LEAST_SMOOTH):
        return Ground("gradient", surface.mean(axis=(1, 2)), surface.clip(0, 1))
    return Ground("photograph", ground.color)


def _is_even(blocks: Array, noise: float, share: float) -> bool:
    """Whether the blocks that hold no ink are this `share` of all, and their means wander only as noise would."""
    means = np.abs(blocks.mean(axis=2)).max(axis=1)
    is_bare = means < FAINTEST + noise
    return bool(is_bare.mean() > share and np.median(means[is_bare]) < MOST_WANDER + 0.42 * noise)


def _blocks(picture: Array) -> Array:
    """(blocks, 3, pixels), spread evenly over the picture."""
    rows, columns = picture.shape[1] // BLOCK, picture.shape[2] // BLOCK
    skip = 1 + math.isqrt(rows * columns) // 64
    blocks = picture[:, : rows * BLOCK, : columns * BLOCK].reshape(3, rows, BLOCK, columns, BLOCK)
    return blocks[:, ::skip, :, ::skip].transpose(1, 3, 0, 2, 4).reshape(-1, 3, BLOCK * BLOCK)
