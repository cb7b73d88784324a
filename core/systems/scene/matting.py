"""The front end for photographs: patches of even ink with a sharp rim, lifted off whatever lies behind them.

It knows how large a shape can be, and nothing else about the shapes.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
import scipy

from ...arrays import Array
from .colors import LUMA, PRIMARIES, RGB
from .flaws import blurred
from .marks import EIGHT_WAYS, Mark, is_dot_of, mark_of
from .painting import Window, column, from_bytes, to_bytes

# Patches are sought within these distances of each primary, in bytes. A large picture gets fewer.
LEVELS, FEW_LEVELS, LARGE = (10, 45, 90, 135, 175, 210), (14, 95, 175), 700_000
LEAST_CONTRAST = 0.2
# Printed ink stays below this roughness, and few things in a photograph do.
MOST_ROUGHNESS, CALM = 0.45, 0.06
LUMA_WEIGHT = 12
# Smeared hue changes by less than this from one pixel to the next.
SHARPEST_SMEAR = 0.5
# So many patches get a close look, and one more for each so many pixels.
CLOSE_LOOKS, PIXELS_A_LOOK = 60, 10_000


@dataclass(frozen=True, eq=False)
class Matte:
    window: Window
    coverage: Array
    mark: Mark
    roughness: float
    """How uneven its ink is, and how soft its rim."""
    unrest: float
    """How much the ground around it varies, as a share of its contrast."""

    @property
    def impurity(self) -> float:
        """How far its ink is from a primary."""
        return max(min(channel, 1 - channel) for channel in self.mark.ink)


class Patch(NamedTuple):
    promise: float
    box: Window
    distances: Array
    level: int
    seed: int
    """The column of one of its pixels in the box's top row."""


def mattes_of(pixels: Array, least: float, most: float) -> list[Matte]:
    """Those whose longer side is between `least` and `most` pixels, the cleanest and most vivid first."""
    pixels = _with_sharp_hues(pixels) if pixels.size // 3 <= LARGE else pixels
    planes, area = np.ascontiguousarray(pixels.transpose(2, 0, 1)), pixels.size // 3
    looks = CLOSE_LOOKS + area // PIXELS_A_LOOK
    patches: list[Patch] = []
    for color in PRIMARIES.values():
        distances = np.pad(_distances(planes, color), 2, constant_values=255)
        for level in FEW_LEVELS if area > LARGE else LEVELS:
            patches += _patches(distances, level, least, most, looks)
    patches.sort(key=lambda patch: -patch.promise)
    mattes = [matte for patch in patches[:looks] if (matte := _lifted(pixels, patch))]
    # The same ink is found at several levels. A fragment of it can be cleaner than the whole.
    mattes.sort(key=lambda matte: matte.roughness - 0.25 * math.log(matte.coverage.sum()))
    kept: list[Matte] = []
    for matte in mattes:
        if not any(_is_same(matte.mark, other.mark) for other in kept):
            kept.append(matte)
    return sorted(kept, key=lambda matte: matte.roughness - 0.2 * np.ptp(matte.mark.ink) ** 2)


def written(mattes: list[Matte], picture: Window) -> list[Matte]:
    """Any twig passes for a handwritten 1. So writing must be in a pure ink, or else stand on calm paper."""
    kept: list[Matte] = []
    for matte in mattes:
        box, is_vivid = matte.mark.box, np.ptp(matte.mark.ink) > 0.5
        is_pure = matte.impurity < (0.12 if is_vivid else 0.03) and matte.roughness < (
            0.4 if is_vivid else 0.25
        )
        is_whole = box.grown(1).within(picture) == box.grown(1)
        is_gap = any(
            box.within(other.mark.box) == box and math.dist(other.mark.ink, matte.mark.ink) > 0.3
            for other in kept
        )
        if (is_pure or matte.unrest < CALM) and is_whole and not is_gap:
            kept.append(matte)
    return kept


def _with_sharp_hues(pixels: Array) -> Array:
    """JPEG and video keep hue at half the resolution. Where it follows brightness, brightness has the lost detail."""
    picture = from_bytes(pixels)
    luma = np.tensordot(LUMA, picture, 1)
    hues = picture - luma
    if min(luma.shape) < 2 or max(np.abs(np.diff(hues, axis=axis)).max() for axis in (1, 2)) > SHARPEST_SMEAR:
        return pixels

    def near(values: Array, sigma: float = 1.3) -> Array:
        return scipy.ndimage.gaussian_filter(values, sigma, axes=(-2, -1), truncate=2.5)

    soft = near(luma, 0.95)
    slope = (near(hues * soft) - near(hues) * near(soft)) / (near(soft * soft) - near(soft) ** 2 + 3e-4)
    return to_bytes(picture + slope * (luma - soft))


def _distances(planes: Array, color: RGB) -> Array:
    """From a primary, in bytes. From a hue, every gray is as far as can be."""
    full, empty = (
        [plane for plane, own in zip(planes, color, strict=True) if own == part] for part in (1, 0)
    )
    low, high = (
        reduce(np.minimum, full) if full else np.uint8(255),
        reduce(np.maximum, empty) if empty else np.uint8(0),
    )
    return ~(np.maximum(low, high) - high)


def _is_same(first: Mark, second: Mark) -> bool:
    if not (first.box.touches(second.box) and (shared := first.box.meet(second.box))):
        return False
    common = int((first.pixels[shared[0]] & second.pixels[shared[1]]).sum())
    sizes = int(first.pixels.sum()), int(second.pixels.sum())
    return common > 0.5 * max(sizes) or (common > 0.3 * min(sizes) and math.dist(first.ink, second.ink) < 0.3)


def _patches(distances: Array, level: int, least: float, most: float, count: int) -> Iterator[Patch]:
    """The most promising connected patches within a level, judged by the ends and middles of their rows."""
    inside, flat = distances <= level, distances.ravel()
    if not len(ends := np.flatnonzero(inside.ravel()[1:] != inside.ravel()[:-1]) + 1):
        return
    starts, stops = ends[::2], ends[1::2]
    labels, total = scipy.ndimage.label(inside, EIGHT_WAYS)
    owners = labels.ravel()[starts] - 1
    rows, lefts = np.divmod(starts, distances.shape[1])

    def extreme(values: Array, among: np.ufunc) -> Array:
        found = np.empty(total, values.dtype)
        found[owners] = values
        among.at(found, owners, values)
        return found

    def mean(values: Array) -> Array:
        return np.bincount(owners, values) / np.bincount(owners)

    top, seed = np.divmod(extreme(starts, np.minimum), distances.shape[1])
    left = extreme(lefts, np.minimum)
    height, width = extreme(rows, np.maximum) + 1 - top, extreme(lefts + stops - starts, np.maximum) - left
    middles = flat[(starts + stops - 1) // 2].astype(int)
    purest, rim = extreme(middles, np.minimum), mean(np.minimum(flat[starts - 2], flat[stops + 1]))
    promise = (rim - purest) - 2 * (mean(middles) - purest)
    # Letters that touch make a patch that is wider than any one of them.
    fits = (np.maximum(height, width) >= least) & (height <= most) & (width <= 4 * most) & (promise > 20)
    for at in sorted(np.flatnonzero(fits).tolist(), key=lambda at: -promise[at])[:count]:
        box = Window(int(left[at]) - 2, int(top[at]) - 2, int(width[at]), int(height[at]))
        yield Patch(float(promise[at]), box, distances[2:-2, 2:-2], level, int(seed[at]) - 2)


def _lifted(pixels: Array, patch: Patch) -> Matte | None:
    """Each pixel is ground + α · (ink − ground), with the ground filled in from around the patch."""
    box = patch.box
    window = box.grown(4 + box.height // 3).within(Window(0, 0, *pixels.shape[1::-1]))
    distances = patch.distances[window.area]
    labels, _ = scipy.ndimage.label(distances <= patch.level, EIGHT_WAYS)
    label = labels[box.top - window.top, patch.seed - window.left]
    core, picture = labels == label, from_bytes(pixels[window.area])
    purest = picture[:, core & (distances <= np.partition(distances[core], core.sum() // 6)[core.sum() // 6])]
    ink = column(purest.mean(axis=1))
    is_ink = np.abs(picture - ink).max(axis=0) < 0.06
    is_smeared = np.abs(purest - ink[..., 0]).mean() > 0.004
    boxes = scipy.ndimage.find_objects(labels)
    for other in np.unique(labels[is_ink & ~core]).tolist():
        if other and is_dot_of(boxes[other - 1], *boxes[label - 1]) and is_ink[labels == other].mean() > 0.3:
            core |= labels == other

    zone = scipy.ndimage.binary_dilation(core, EIGHT_WAYS, 1 + box.height // 48)
    if zone.all():
        return None
    layers = np.concatenate([picture, np.ones_like(picture[:1])]) * ~zone
    filled = (
        blurred(layers, 1)
        + 0.01 * blurred(layers, 2 + box.height // 8)
        + 1e-6 * layers.mean((1, 2), keepdims=True)
    )
    ground = filled[:3] / np.maximum(filled[3], 1e-12)
    change, seen = ink - ground, picture - ground
    power = (change * change).sum(axis=0)
    contrast = math.sqrt(float(np.median(power[zone & ~core])))
    if contrast < LEAST_CONTRAST:
        return None
    # Where the ground is much like the ink, the patch itself is the better guess.
    probe = change
    if is_smeared:
        # Brightness is sharp and hue smeared, so it counts for more, unless the ground has as much of it as the ink.
        brightness = np.tensordot(LUMA, change, 1)
        is_telling = abs(brightness[zone].mean()) > 0.08 + 2 * np.tensordot(LUMA, picture, 1)[~zone].std()
        probe = change + column(LUMA) * brightness * (LUMA_WEIGHT if is_telling else -1.5)
    coverage = (
        np.clip(((seen * probe).sum(axis=0) + 0.02 * core) / ((change * probe).sum(axis=0) + 0.02), 0, 1)
        * zone
    )

    stain = np.sqrt(((seen - coverage * change) ** 2).sum(axis=0))[core].mean() / contrast
    rim = np.abs(np.diff(coverage, axis=0)).sum() + np.abs(np.diff(coverage, axis=1)).sum()
    softness = (coverage * (1 - coverage)).sum() / max(rim, 1e-6) / max(1, box.height / 30)
    around = scipy.ndimage.binary_dilation(zone, EIGHT_WAYS) & ~zone
    leak = (((picture - ink) ** 2).sum(axis=0)[around] < (0.3 * contrast) ** 2).sum() / max(around.sum(), 1)
    roughness = float(softness + stain + leak + 0.03 / contrast)
    if roughness > MOST_ROUGHNESS or not (coverage > 0.4).any():
        return None
    unrest = float(np.linalg.norm(picture[:, ~zone].std(axis=1))) / contrast
    red, green, blue = ink.ravel().tolist()
    return Matte(window, coverage, mark_of(coverage > 0.4, window, (red, green, blue)), roughness, unrest)
