"""The torus on which a picture lies, and the frequencies of it that a hypervector holds."""

import math

import numpy as np
import scipy

from ...arrays import Array
from ...vectors.algebra import phasors
from .shapes import MARGIN, Shapes

# In shape sizes: a picture with a longer side is searched through a window, and the widest that a window may be.
LARGEST_WHOLE, WINDOW = 14, 3.4
# The same for examples, whose vectors are eight times as long. Things with tones have no marks to put a window on.
EXAMPLES_WHOLE, TONES_WINDOW = 7, 8


class Canvas:
    def __init__(
        self, size: tuple[int, int], shapes: Shapes, bandwidth: float, *, may_window: bool = False
    ) -> None:
        """`size` is the picture's (height, width)."""
        # Padding keeps an object at one edge from meeting the other.
        pads = [2 * (reach - MARGIN) for reach in shapes.reach[::-1]]
        rows, columns = (
            scipy.fft.next_fast_len(max(side + pad, patch), real=True)
            for side, pad, patch in zip(size, pads, shapes.masks.shape[1:], strict=True)
        )
        self.size, self.sides = size, (rows, columns)
        self.origin = (rows - size[0]) // 2, (columns - size[1]) // 2
        """The row and column at which the picture begins."""
        whole = LARGEST_WHOLE if shapes.features is None else EXAMPLES_WHOLE
        self.is_windowed = may_window and max(size) > whole * shapes.size
        self._span = (
            (TONES_WINDOW if shapes.has_tones else WINDOW) * shapes.size if self.is_windowed else math.inf
        )
        self._reaches = [
            max(1, min(round(min(side, self._span) * bandwidth / shapes.size), (side - 1) // 2))
            for side in self.sides
        ]
        # A real picture's spectrum is symmetric, so half of it is enough.
        self.band = 2 * self._reaches[0] + 1, self._reaches[1] + 1
        """How many vertical and horizontal frequencies there are."""

    def frequencies(self, scale: float = 1.0) -> tuple[Array, Array]:
        """The vertical and the horizontal ones, in whole cycles across the canvas.

        A window needs only one in every few. It is taken at random, or the window would repeat across the canvas.
        """
        down, across = (
            np.floor(np.arange(reach + 1) * stride + scattered(reach + 1) * (stride - 1)).astype(int)
            for side, reach in zip(self.sides, self._reaches, strict=True)
            for stride in [max(side / (self._span * scale), 1)]
        )
        return np.concatenate([-down[:0:-1], down]), across


def scattered(count: int, stream: int = 0) -> Array:
    """Numbers from 0 to 1 that pass for random, by the SplitMix64 hash; stream 0 begins with 0.

    Saved runs rely on them, and NumPy's generators may change.
    """
    bits = (np.arange(count, dtype=np.uint64) + np.uint64(stream << 32)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return (bits >> np.uint64(40)).astype(np.float32) / 2**24


def scattered_phasors(*shape: int) -> Array:
    return phasors(2 * math.pi * scattered(math.prod(shape), 1)).reshape(shape)


def chirps(*shape: int) -> Array:
    """What the first edition used for scattered phasors. They show as loops on a phase wheel."""
    count, prime = np.arange(math.prod(shape), dtype=np.int64), 1_000_003
    return phasors(2 * math.pi / prime * (count * count % prime * 618_035 % prime)).reshape(shape)
