"""Taking the lines off ruled and squared paper, without cutting the strokes that cross them."""

import math
from itertools import product

import numpy as np
import scipy

from ...arrays import Array

# In bytes: a fainter line does no harm.
FAINTEST_LINE = 8
# In degrees: how far a photographed or scanned page may be turned.
MOST_TILT = 8
# A line runs along this share of the picture, which no row of writing does. A dark one must run further.
LINE_SHARE, LINE_TO_EDGES = 0.8, 0.96
# Of the darkest ink: a paler line is no pen stroke.
PALE = 0.8
PARTS, BESIDE_SHARE = 4, 0.8
SHORTEST_LINE, SAMPLES = 48, 20_000


def without_ruling(marks: Array) -> Array:
    """(3, height, width) differences from the paper. What is constant along a line is the line, and the rest ink."""
    darkest = float(np.abs(marks).max())
    cleared = _without_lines(marks, darkest, LINE_TO_EDGES)
    # Lines that bend or converge are straight enough in a part of the picture. There a stroke is as long, but darker.
    rows, columns = (
        np.array_split(np.arange(side), min(side // (2 * SHORTEST_LINE) + 1, PARTS))
        for side in marks.shape[1:]
    )
    if len(rows) * len(columns) > 1:
        for ys, xs in product(rows, columns):
            part = np.s_[:, ys[0] : ys[-1] + 1, xs[0] : xs[-1] + 1]
            if _has_pale_marks(cleared[part], darkest):
                cleared[part] *= _without_lines(marks[part], darkest, math.inf) != 0
    return cleared * ~_slivers(marks, cleared, darkest)


def _slivers(marks: Array, cleared: Array, darkest: float) -> Array:
    """What is left of pale lines: marks that lie mostly beside them, and are nowhere darker than they are."""
    strength, left = np.abs(marks).max(axis=0), np.abs(cleared).max(axis=0)
    is_line = (left == 0) & (strength > 2 * FAINTEST_LINE)
    tone = 1.1 * np.quantile(strength[is_line], 0.98) if is_line.any() else math.inf
    if tone > PALE * darkest:
        return np.zeros(left.shape, bool)
    labels, count = scipy.ndimage.label(left > 2 * FAINTEST_LINE, np.ones((3, 3)))
    # A pen may be as pale as the lines, but only crosses them.
    beside = np.bincount(labels[scipy.ndimage.maximum_filter(is_line, 5)], minlength=count + 1)
    is_sliver = beside > BESIDE_SHARE * np.bincount(labels.ravel())
    is_sliver[labels[left > tone]] = is_sliver[0] = False
    return is_sliver[labels]


def _has_pale_marks(marks: Array, darkest: float) -> bool:
    strength = np.abs(marks).max(axis=0)
    is_pale = (strength > 2 * FAINTEST_LINE) & (scipy.ndimage.maximum_filter(strength, 5) < PALE * darkest)
    return bool(is_pale.sum() > SHORTEST_LINE / 2)


def _without_lines(marks: Array, darkest: float, dark_share: float) -> Array:
    """A line that is nearly as dark as the `darkest` ink must run along `dark_share` of the picture."""
    lines = np.zeros_like(marks)
    for flip in (False, True):
        own, seen = (each.transpose(0, 2, 1) if flip else each for each in (lines, marks))
        if (found := _lines_along_rows(seen, PALE * darkest, dark_share)) is not None:
            np.copyto(own, found, where=np.abs(found) > np.abs(own))
    if not lines.any():
        return marks.copy()
    # A line that wavers leaves slivers, so as much goes as the line has anywhere near. Darker ink stays whole.
    reach = scipy.ndimage.maximum_filter(np.abs(lines), (1, 3, 3))
    strength, allowed = np.abs(marks).max(axis=0), 1.25 * reach.max(axis=0) + FAINTEST_LINE
    is_line = (reach.max(axis=0) > 0) & (np.abs(marks) <= 1.25 * reach + FAINTEST_LINE).all(axis=0)
    is_line |= (reach.max(axis=0) > 0) & (strength <= allowed) & (_cosine(marks, lines) > 0.98)
    return marks * ~(is_line & ~_crossings(is_line, strength))


def _cosine(first: Array, second: Array) -> Array:
    lengths = np.linalg.norm(first, axis=0) * np.linalg.norm(second, axis=0)
    return (first * second).sum(axis=0) / np.maximum(lengths, 1e-6)


def _crossings(is_line: Array, strength: Array) -> Array:
    """Where a line as dark as the pen hides a stroke: there is ink on both sides of it."""
    ink = ~is_line & (strength > 0.5 * np.quantile(strength[~is_line], 0.998))
    is_dark = is_line & (strength > 0.5 * np.quantile(strength[~is_line], 0.998))
    if not is_dark.any():
        return is_dark
    width = 2 * round(float(np.quantile(scipy.ndimage.distance_transform_cdt(is_line)[is_line], 0.7))) + 3
    wide = scipy.ndimage.maximum_filter(ink, 3)
    bridges = [scipy.ndimage.binary_closing(wide, np.ones(shape, bool)) for shape in ((width, 1), (1, width))]
    return scipy.ndimage.binary_erosion(bridges[0] | bridges[1], np.ones((3, 3), bool)) & is_dark


def _lines_along_rows(marks: Array, dark: float, dark_share: float) -> Array | None:
    """The lines that run across the picture, alone."""
    height, width = marks.shape[1:]
    strength = np.abs(marks).max(axis=0)
    if width < SHORTEST_LINE or (slope := _slope_of(strength)) is None:
        return None
    # Each column is moved by whole pixels so that the lines lie level.
    drops = np.rint(slope * (np.arange(width) - width / 2)).astype(int)
    rows = np.arange(height + np.ptp(drops))[:, None] + drops - drops.max()
    is_inside, columns = (rows >= 0) & (rows < height), np.arange(width)
    skip = 1 + width // 256
    level = marks[:, rows[:, ::skip].clip(0, height - 1), columns[::skip]]
    present = np.where(
        is_inside[:, ::skip], scipy.ndimage.maximum_filter1d(np.abs(level).max(axis=0), 3, axis=0), np.inf
    )
    counts = is_inside[:, ::skip].sum(axis=1)
    floor = np.sort(present, axis=1)[np.arange(len(rows)), (counts * (1 - LINE_SHARE)).astype(int)]
    floor[counts == 0] = 0
    # Grain and shadow are everywhere, and a line stands out from the rows around it.
    is_line = (
        floor > scipy.ndimage.median_filter(floor, 21 + 2 * (height // 40), mode="reflect") + FAINTEST_LINE
    )
    is_line &= (floor < dark) | (
        ((present > floor[:, None] / 2) & np.isfinite(present)).sum(axis=1) >= dark_share * counts.clip(1)
    )
    is_long = counts * skip > 0.6 * width
    if not (is_line & is_long).any():
        return None
    tones = np.zeros((3, len(rows)), np.float32)
    for row in np.flatnonzero(is_line):
        own = level[:, row, is_inside[row, ::skip]]
        tones[:, row] = own[:, np.argsort(np.abs(own).max(axis=0))[int(0.6 * own.shape[1])]]
    return tones[:, np.arange(height)[:, None] - drops + drops.max()]


def _slope_of(strength: Array) -> float | None:
    """Of the direction along which the marks' upper edges pile up most."""
    edges = np.diff(strength, axis=0, prepend=strength[:1]).clip(0, 3 * FAINTEST_LINE)
    ys, xs = np.nonzero(edges > FAINTEST_LINE / 2)
    if len(ys) < SHORTEST_LINE:
        return None
    ys, xs = ys[:: 1 + len(ys) // SAMPLES], xs[:: 1 + len(ys) // SAMPLES]
    weights, width = edges[ys, xs], strength.shape[1]
    most = int(np.tan(np.radians(MOST_TILT)) * width)

    def piling(drop: int) -> float:
        heaps = np.bincount(np.rint(ys - drop * (xs / width - 0.5)).astype(int) + most, weights)
        return float(heaps @ heaps)

    return max(sorted(range(-most, most + 1), key=abs), key=piling) / width
