"""Fractional binding, zˣ = exp(iθx), and the similarity kernel that the distribution of θ gives it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import scipy

from ...arrays import Array
from ...vectors.powers import powers

Distribution = Literal["sinc", "gaussian", "periodic"]
SPAN = 5
# Sixteen samples to a unit draw a smooth curve, and half as many a smooth picture.
LINE = np.linspace(-SPAN, SPAN, 161)
PLANE = LINE[::2]
# The Gaussian kernel is then about as wide as the sinc's main lobe, and 96% of phases lie within ±π.
DEVIATION = 1.5


def uniform_phases(quantiles: Array) -> Array:
    return 2 * np.pi * (quantiles - 0.5)


@dataclass(frozen=True)
class PhaseLaw:
    distribution: Distribution
    period: int

    def phases(self, quantiles: Array) -> Array:
        """Uniform numbers in (0, 1) as phases, so that another law keeps the same dials in about the same order."""
        match self.distribution:
            case "sinc":
                return uniform_phases(quantiles)
            case "gaussian":
                return DEVIATION * scipy.special.ndtri(quantiles)
            case "periodic":
                return self._spokes[(quantiles * self.period).astype(int)]

    def characteristic(self, offsets: Array) -> Array:
        """E[exp(iθd)], whose real part is the kernel for N → ∞."""
        match self.distribution:
            case "sinc":
                return np.sinc(offsets)
            case "gaussian":
                return np.exp(-0.5 * (DEVIATION * offsets) ** 2)
            case "periodic":
                return np.exp(1j * np.multiply.outer(offsets, self._spokes)).mean(axis=-1)

    @property
    def _spokes(self) -> Array:
        """The multiples of 2π/P in (−π, π]."""
        return 2 * np.pi * (np.arange(self.period) - (self.period - 1) // 2) / self.period


class Kernels:
    """The similarity of one encoded number, or point, to every other. `x_phases` and `y_phases` are (N,) phases."""

    def __init__(self, law: PhaseLaw, x_phases: Array, y_phases: Array) -> None:
        self.law, self.x_phases, self.y_phases = law, x_phases, y_phases

    @cached_property
    def _numbers(self) -> Array:
        """(LINE, N): z^x′"""
        return powers(self.x_phases, LINE.astype(np.float32))

    @cached_property
    def _heights(self) -> Array:
        """(PLANE, N): u^y′"""
        return powers(self.y_phases, PLANE.astype(np.float32))

    def on_line(self, x: float) -> Array:
        """Re⟨z^x′, zˣ⟩ / N for each x′ of LINE."""
        return (self._numbers @ powers(self.x_phases, -x)).real / len(self.x_phases)

    def on_plane(self, x: float, y: float) -> Array:
        """Re⟨z^x′ ⊙ u^y′, zˣ ⊙ uʸ⟩ / N, with a row for each y′ of PLANE."""
        unbound = self._heights.conj() * powers(self.x_phases, x) * powers(self.y_phases, y)
        # The real part of an inner product is the plain product of the real and imaginary parts side by side.
        return unbound.view(np.float32) @ self._numbers[::2].view(np.float32).T / len(self.x_phases)

    def line_theory(self, x: float) -> Array:
        return self.law.characteristic(LINE - x).real

    def plane_theory(self, x: float, y: float) -> Array:
        return np.outer(self.law.characteristic(PLANE - y), self.law.characteristic(PLANE - x)).real

    @property
    def noise(self) -> float:
        """The deviation of the measured kernel from theory, away from its peaks."""
        return math.sqrt(0.5 / len(self.x_phases))
