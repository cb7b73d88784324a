"""Pixels as one hypervector: s = Σ I(x, y, c) · uˣ ⊙ vʸ ⊙ w_c.

u and v have whole-number frequencies on the padded canvas, so s is the picture's 2-D FFT bound to the
channel vectors. Each frequency in the band is used three times, once for each of three orthogonal mixes of
the channels. That leaves no crosstalk, and lays the components out as a (3, rows, columns) grid.

With K feature maps in place of pixels, s = Σ A_k(x, y, c) · uˣ ⊙ vʸ ⊙ w_c ⊙ f_k. Each f_k is 1 on a layer of its own
and 0 elsewhere, so the grid is (K, 3, rows, columns).
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np
import scipy

from ...arrays import Array
from ...vectors.algebra import TINY, phasors
from ...vectors.codebooks import Codebook, DenseCodebook, FourierCodebook
from ...vectors.powers import PlaneEncoder
from .canvas import Canvas
from .focus import Focus
from .shapes import Shapes

# Whitening stops boosting frequencies where the shapes have less than this share of their peak power.
WHITENING_FLOOR, FEATURE_FLOOR = 1e-3, 0.03


class Sight(NamedTuple):
    """What a search is shown."""

    maps: Array
    """(3, height, width) contrast with the ground, or (K, 3, height, width) features."""
    left: float = 0
    top: float = 0
    """Where in the picture the first pixel lies."""
    pixel: float = 1
    """How many of the picture's pixels one of these spans."""

    def places(self, canvas: Canvas) -> tuple[Array, Array]:
        """The x of each column and the y of each row, on the canvas."""
        (top, left), (height, width) = canvas.origin, self.maps.shape[-2:]
        return left + self.left + self.pixel * np.arange(width), top + self.top + self.pixel * np.arange(
            height
        )


class Encoding(Protocol):
    codebooks: tuple[Codebook, ...]
    """Shape, color, x and y."""

    def encode(self, sight: Sight) -> Array: ...


@lru_cache(4)
def channel_vectors(band: tuple[int, int], phases: Callable[..., Array], turns: int) -> Array:
    """w_c: (channel, 3, rows, columns), from a source of `phases`.

    With one turn every component is a phasor, and a mixture of so few lies on a ring. Further turns make each
    frequency's mix a random rotation, and a mixture a cloud.
    """
    thirds = phasors(2 * math.pi / 3 * np.outer(np.arange(3), np.arange(3)))
    first, *further = phases(turns, 3, *band)
    vectors = thirds[:, :, None, None] * first[:, None]
    for turn in further:
        vectors = np.einsum("jk,ck...->cj...", thirds / np.float32(math.sqrt(3)), vectors * turn)
    return vectors


class Channels:
    """The vectors of the three channels, and of the colors that are mixed from them."""

    def __init__(self, vectors: Array, contrasts: Array, shapes: Shapes) -> None:
        """`contrasts` are the (C, 3) colors less the background."""
        self.vectors = vectors
        directions = (contrasts / np.linalg.norm(contrasts, axis=1, keepdims=True)).astype(np.complex64)
        colors = np.tensordot(directions, vectors, 1)
        self.colors = DenseCodebook(colors if shapes.features is None else colors[:, None])


class GridEncoding:
    def __init__(
        self, canvas: Canvas, shapes: Shapes, channels: Channels, focus: Focus, whitening: bool, noise: float
    ) -> None:
        self.canvas, self.channels = canvas, channels.vectors
        self.band = vertical, horizontal = canvas.frequencies(focus.scale)
        """The frequencies, in cycles across the canvas."""
        ys, xs = (-2 * math.pi * band / side for band, side in zip(self.band, canvas.sides, strict=True))
        self.plane = PlaneEncoder(xs, ys)

        spectra = shape_spectra(self.plane, shapes, focus).reshape(*shapes.templates.shape[:-2], *canvas.band)
        within = tuple(range(1, spectra.ndim))
        self._filter = np.ones(canvas.band, np.float32)
        if whitening:
            power = np.mean(np.abs(spectra.reshape(-1, *canvas.band)) ** 2, axis=0)
            # Where noise is stronger than a shape's detail, boosting the detail would boost the noise.
            floor = WHITENING_FLOOR * power.max() + (noise / focus.scale) ** 2 * shapes.masks[0].size
            floor = floor if shapes.features is None else FEATURE_FLOOR * power.max()
            self._filter = (power + floor) ** -0.5
        # A magnified shape has no detail beyond what its own pixels can hold, and nor has the picture.
        finest = math.pi / max(focus.scale * shapes.cell, 1)
        self._filter *= np.outer(np.abs(ys) <= finest, np.abs(xs) <= finest)
        # The first column has no mirror image among the omitted frequencies: it holds both halves itself.
        self._filter[:, 0] *= math.sqrt(0.5)
        spectra *= self._filter
        spectra /= np.maximum(np.sqrt(np.mean(np.abs(spectra) ** 2, axis=within, keepdims=True)), TINY)

        layers = (None,) * (spectra.ndim - 2)
        self.codebooks: tuple[Codebook, ...] = (
            DenseCodebook(spectra[..., None, :, :]),
            channels.colors,
            FourierCodebook(horizontal[*layers, None, :], canvas.sides[1]),
            FourierCodebook(vertical[*layers, :, None], canvas.sides[0]),
        )

    def encode(self, sight: Sight) -> Array:
        canvas, maps = self.canvas, sight.maps
        if maps.shape == (3, *canvas.size):
            (top, left), (height, width) = canvas.origin, canvas.size
            padded = np.zeros((3, *canvas.sides), np.float32)
            padded[:, top : top + height, left : left + width] = maps
            spectrum = scipy.fft.fft(scipy.fft.rfft(padded)[..., self.band[1]], axis=1)[:, self.band[0]]
        else:
            spectrum = self.plane.encode(maps, *sight.places(canvas)).reshape(*maps.shape[:-2], *canvas.band)
        return (self.channels * (spectrum * self._filter)[..., None, :, :]).sum(axis=-4)


def shape_spectra(plane: PlaneEncoder, shapes: Shapes, focus: Focus) -> Array:
    """Each shape with its middle at the origin. The patch is small, so two products beat a padded FFT."""
    templates, scales = shapes.templates, focus.scales(shapes)
    ys, xs = (shapes.cell * (np.arange(side) - side // 2) for side in templates.shape[-2:])
    spectra = np.empty((*templates.shape[:-2], len(plane.cells)), np.complex64)
    for scale in np.unique(scales):
        spectra[scales == scale] = plane.encode(templates[scales == scale], scale * xs, scale * ys)
    return spectra
