"""Places as vectors, r(x) = exp(iΩx), and the two ways between a vector and a map of the scene."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from ...arrays import Array
from ...vectors.powers import PlaneEncoder

CELL = 4
"""The pixels between neighboring points of a map."""
# A thing is not below itself: directions begin this many pixels from their landmark.
NEAREST = 12


@dataclass(frozen=True)
class Peak:
    x: float
    y: float
    height: float


def zoomed(coordinate: float, zoom: float) -> float:
    """The same place in a picture that is `zoom` times as large. Whole coordinates are the middles of pixels."""
    return (coordinate + 0.5) * zoom - 0.5


def _grid(length: float) -> Array:
    """The middles of the cells that cover so many pixels."""
    return (np.arange(math.ceil(length / CELL)) + 0.5) * CELL - 0.5


class Space:
    """⟨r(x), r(y)⟩ / N ≈ exp(−|x − y|² / 2σ²), because the N rows of Ω are Gaussian with deviation 1/σ.

    They lie on a lattice, so that a map is two small matrix products. Space then repeats, but only beyond
    the reach of any direction. Each lattice point is drawn as nearly its expected number of times as can be,
    which leaves the kernel almost free of sampling noise.
    """

    def __init__(
        self, width: int, height: int, dimension: int, kernel: float, rng: np.random.Generator
    ) -> None:
        self.width, self.height, self.dimension, self.kernel = width, height, dimension, kernel
        self.xs, self.ys = _grid(width), _grid(height)
        x_phases, y_phases = (_lattice(2 * side + 6 * kernel, kernel) for side in (width, height))
        density = np.exp(-0.5 * kernel**2 * np.add.outer(y_phases**2, x_phases**2)).ravel()
        quantiles = (np.arange(dimension) + rng.random(dimension)) / dimension
        cells = np.searchsorted(np.cumsum(density) / density.sum(), quantiles).clip(max=len(density) - 1)
        self.encoder = PlaneEncoder(x_phases, y_phases, rng.permutation(cells))
        self._directions: dict[complex, Array] = {}

    def place(self, x: float, y: float) -> Array:
        """r(x): (N,)."""
        return self.encoder.point(x, y)

    def map_of(self, vector: Array) -> Array:
        """f⁻¹(z)(x) = Re⟨r(x), z⟩ / N: (N,) → (rows, columns)."""
        return self.encoder.decode(vector, self.xs, self.ys)

    def vector_of(self, region: Array) -> Array:
        """f(a) = Σ a(x) r(x), scaled so that f⁻¹ gives 1 well inside a region in which a is 1."""
        return self._summed(region, self.xs, self.ys)

    def direction(self, heading: complex) -> Array:
        """Σ r(d) over the 90° cone about a heading, x + iy with y running down, less its tip."""
        if heading not in self._directions:
            reaches = (math.ceil((side + 2 * self.kernel) / CELL) for side in (self.width, self.height))
            xs, ys = (np.arange(-reach, reach + 1) * CELL for reach in reaches)
            turned = np.add.outer(1j * ys, xs) * (heading / abs(heading)).conjugate()
            # In pixels, from the nearer edge of the cone or from its blunt tip.
            depth = np.minimum((turned.real - np.abs(turned.imag)) / math.sqrt(2), np.abs(turned) - NEAREST)
            cone = np.clip(depth / CELL + 0.5, 0, 1)
            self._directions[heading] = self._summed(cone, xs, ys)
        return self._directions[heading]

    def peaks(self, heights: Array, least: float) -> list[Peak]:
        """A map's local maxima of at least this height, highest first."""
        if heights.max() < least:
            return []
        cells = np.argwhere(
            (heights >= least) & (heights == scipy.ndimage.maximum_filter(heights, 3))
        ).tolist()
        return sorted((_peak(heights, *cell) for cell in cells), key=lambda peak: -peak.height)

    def at(self, heights: Array, x: float, y: float) -> float:
        """A map's height between its cells."""
        index = [[(y - self.ys[0]) / CELL], [(x - self.xs[0]) / CELL]]
        return float(scipy.ndimage.map_coordinates(heights, index, order=1, mode="nearest")[0])

    def _summed(self, weights: Array, xs: Array, ys: Array) -> Array:
        return self.encoder.encode(weights, xs, ys) * (CELL**2 / (2 * math.pi * self.kernel**2))


def _lattice(period: float, kernel: float) -> Array:
    """The frequencies that fit into a period, out to 3.5 deviations, beyond which lie 0.05% of them."""
    spacing = 2 * math.pi / period
    reach = math.ceil(3.5 / kernel / spacing)
    return np.arange(-reach, reach + 1) * spacing


def highest(heights: Array) -> Peak:
    return _peak(heights, *divmod(int(heights.argmax()), heights.shape[1]))


def _peak(heights: Array, row: int, column: int) -> Peak:
    """Placed between the cells by a parabola each way."""
    x, y = _vertex(heights[row], column), _vertex(heights[:, column], row)
    return Peak(zoomed(x, CELL), zoomed(y, CELL), float(heights[row, column]))


def _vertex(line: Array, index: int) -> float:
    if not 0 < index < len(line) - 1:
        return index
    before, here, after = line[index - 1 : index + 2].tolist()
    return index + 0.5 * (before - after) / min(before - 2 * here + after, -1e-9)
