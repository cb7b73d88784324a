"""What the algebra's panels draw. `Dials` and `Superposition` are readings too."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from ...arrays import Array
from ...vectors.algebra import rms
from .settings import AlgebraSettings


@dataclass(frozen=True)
class Controls:
    values: Mapping[str, float]
    settings: AlgebraSettings

    @property
    def count(self) -> int:
        """k"""
        return round(self.values["items"])


@dataclass(frozen=True)
class Kernel:
    measured: Array
    theory: Array
    noise: float
    """What theory expects `misfit` to be, at most."""

    @property
    def misfit(self) -> float:
        return rms(self.measured - self.theory)


class LineKernel(Kernel):
    """Over `kernels.LINE`."""


class PlaneKernel(Kernel):
    """Over `kernels.PLANE`, both ways."""


@dataclass(frozen=True)
class PhaseCounts:
    """A histogram of z's phases."""

    REACH: ClassVar = 1.5 * np.pi
    """To either side of 0. It shows the tails of the Gaussian law, which is not wrapped."""
    BINS: ClassVar = 29

    counts: Array

    @classmethod
    def of(cls, phases: Array) -> Self:
        return cls(np.histogram(phases, cls.BINS, (-cls.REACH, cls.REACH))[0])


@dataclass(frozen=True)
class Shifted:
    """Each (64, 64). The vectors are laid out by frequency."""

    picture: Array
    vector: Array
    mover: Array
    decoded: Array
