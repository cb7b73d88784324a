"""The log-polar frame, in which turning and scaling about the origin are shifts, and so binding.

    Cartesian spectrum ──DFT──> patch about the origin ──Λ──> rings × angles ──DFT──> log-polar spectrum

Ring i has radius ∝ e^(0.08 i) and is weighted by it, so that inner products are the same in both frames.
"""

import math

import numpy as np
import scipy

from ..arrays import Array
from ..errors import require_memory
from .algebra import TINY, phasors
from .polar import Polar

ANGLES = 48
# In the logarithm of the scale. A shape still matches itself well half a step away.
SCALE_STEP = 0.08
# The innermost then lies at a twentieth of the outermost radius, which is about a pixel.
RINGS = 40
# Samples from the patch's middle to its edge: enough for the hypervector's default bandwidth.
REACH = 20


class LogPolar:
    def __init__(
        self, masks: Array, spectra: Array, vertical: Array, horizontal: Array, steps: Array
    ) -> None:
        """The shapes as (S, height, width) `masks`, and as Cartesian `spectra` at those angular frequencies.

        `steps` are the scales to search, in rings.
        """
        require_memory(
            80 * len(masks) * ANGLES * (RINGS + len(steps)),
            f"Looking for {len(masks)} shapes in any pose",
            "Use fewer shapes.",
        )
        self.steps = steps
        self.centroids, radius = _centroids(masks)
        """(S, 2): x and y from the middle of each shape's patch. Shapes turn about these."""
        self.radius = (radius + 1) * self.scale_at(-1)
        """Of the outermost ring, in pixels."""
        places = np.arange(-REACH, REACH + 1) * self.radius / REACH
        self._y_waves, self._x_waves = (
            phasors(np.outer(places, vertical)),
            phasors(np.outer(horizontal, places)),
        )
        # The encoding halves the power of the column that holds both halves of the spectrum; so does this.
        self._x_waves[0] *= math.sqrt(0.5)
        self._polar = Polar(REACH, ring_radii(), ring_radii(), ANGLES)

        # Empty rings beyond the last keep a scaled shape from wrapping around.
        self._rings = RINGS + int(steps[-1])
        self.scales = phasors(-2 * math.pi / self._rings * np.outer(steps, np.arange(self._rings)))
        """The scale codebook: (scales, rings)."""
        xs, ys = self.centroids.T[:, :, None, None]
        centered = spectra * phasors(xs * horizontal + ys * vertical[:, None])
        self.templates = np.array([self.spectrum(self.rings(self.patch(shape))) for shape in centered])
        """The shape codebook: (S, rings, ANGLES / 2 + 1)."""

    def scale_at(self, entry: int) -> float:
        return math.exp(SCALE_STEP * self.steps[entry])

    def patch(self, cartesian: Array) -> Array:
        """The picture about the origin of a (rows, columns) Cartesian spectrum."""
        return (self._y_waves @ cartesian @ self._x_waves).real

    def rings(self, patch: Array) -> Array:
        """Λ: (RINGS, ANGLES), from the innermost ring and counterclockwise from the right."""
        return self._polar.rings(patch)

    def spectrum(self, rings: Array) -> Array:
        """Scaled so that `scores` are cosines."""
        unit = rings / max(np.linalg.norm(rings), TINY)
        return scipy.fft.rfft2(unit, (self._rings, ANGLES)) / math.sqrt(self._rings)

    def cartesian(self, spectrum: Array) -> Array:
        """The way back, by Λᵀ."""
        patch = self._polar.patch(scipy.fft.irfft2(spectrum, (self._rings, ANGLES))[:RINGS])
        return self._y_waves.conj().T @ patch @ self._x_waves.conj().T

    def scores(self, spectrum: Array, templates: Array) -> Array:
        """Unbind each of the templates and every scale, and match every angle: (..., scales, ANGLES)."""
        return scipy.fft.irfft(self.scales.conj() @ (spectrum * templates.conj()), ANGLES)

    def superposed(self, weights: Array) -> Array:
        """Σ w · shape ⊙ scale ⊙ angle, for (S, scales, ANGLES) weights."""
        return (self.scales.T @ scipy.fft.rfft(weights) * self.templates).sum(axis=0)


def angle_at(entry: int) -> float:
    """In degrees."""
    return 360 / ANGLES * entry


def ring_radii() -> Array:
    """As shares of the outermost."""
    return np.exp(SCALE_STEP * np.arange(1 - RINGS, 1))


def _centroids(masks: Array) -> tuple[Array, float]:
    """Each shape's centroid, and the farthest that any ink lies from its own."""
    ys, xs = np.mgrid[: masks.shape[1], : masks.shape[2]]
    places = np.stack([xs, ys], axis=-1) - np.array(masks.shape[:0:-1]) // 2
    centroids = np.tensordot(masks, places, 2) / np.maximum(masks.sum(axis=(1, 2)), TINY)[:, None]
    radius = max(
        np.linalg.norm(places[mask > 0] - centroid, axis=1).max(initial=1)
        for mask, centroid in zip(masks, centroids, strict=True)
    )
    return centroids, float(radius)
