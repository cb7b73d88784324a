"""The resonator that splits a frame into form and motion: s = uˣ ⊙ vʸ ⊙ turned(form, angle).

The hypervectors are spectra of a coarse square picture. x and y are fractional powers. The third codebook is not
given but learned: it is the form, around the place that is in view, turned by each angle.
"""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
import scipy

from ...arrays import Array
from ...engine.contract import Factor, RandomKey
from ...resonator.hierarchical import CosineResonator, CosineStages
from ...resonator.rule import Rule
from ...resonator.state import FactorState
from ...vectors.algebra import TINY, bind, unit_rms
from ...vectors.codebooks import Codebook, DenseCodebook, FourierCodebook
from ...vectors.polar import Polar

X, Y, ANGLE = range(3)
# Cells from the coarse picture's middle to its edge, which is as far as the frame's corners.
REACH = 31
SIDE, ANGLES = 2 * REACH + 1, 120
# A place this share of a codebook away from the expected one counts for 1/√e, so that of equal matches in a
# repeating pattern the nearest wins.
TRUSTED = 0.5


@cache
def _halving(side: int) -> Array:
    """Column 0 of half a spectrum holds both of its own halves, so its power is halved."""
    return np.array([math.sqrt(0.5), *[1] * (side // 2)], np.float32)


@cache
def _centering(side: int) -> Array:
    """Binding with it moves the middle of a picture to the origin."""
    return bind(book.vectors(-(side // 2)) for book in shifts(side)) * _halving(side)


def spectrum_of(picture: Array, *, centered: bool = False) -> Array:
    """Half the spectrum of a square picture, whose origin is its first pixel or, if `centered`, its middle one."""
    return scipy.fft.rfft2(picture) * (_centering if centered else _halving)(len(picture))


def picture_of(spectrum: Array, *, centered: bool = False) -> Array:
    return scipy.fft.irfft2(
        spectrum / (_centering if centered else _halving)(len(spectrum)), (len(spectrum),) * 2
    )


class Shifts(FourierCodebook):
    """So few entries along one axis that a matrix is quicker than the FFT."""

    def __init__(self, frequencies: Array, period: int) -> None:
        super().__init__(frequencies, period)
        self._dense = DenseCodebook(self.vectors(np.arange(period)))

    def match(self, vector: Array) -> Array:
        return self._dense.match(vector)

    def mix(self, weights: Array) -> Array:
        return self._dense.mix(weights)


@cache
def shifts(side: int) -> tuple[Codebook, Codebook]:
    """uˣ and vʸ, for such spectra of an odd `side`."""
    frequencies = np.rint(scipy.fft.fftfreq(side) * side).astype(int)
    return Shifts(frequencies[None, : side // 2 + 1], side), Shifts(frequencies[:, None], side)


@cache
def _polar() -> Polar:
    radii = np.arange(1, REACH + 1)
    return Polar(REACH, radii / REACH, np.sqrt(2 * math.pi / ANGLES * radii), ANGLES)


class TurnedForm:
    """A codebook whose entry k is the form, turned by k − ANGLES / 2 steps about the origin.

    No entry is stored. In the polar frame a turn is binding, so matching and mixing are one product there.
    """

    size = ANGLES
    shape: tuple[int, ...] = (SIDE, REACH + 1)

    def __init__(self, patch: Array) -> None:
        rings = _polar().rings(patch.astype(np.float32))
        # By Parseval, a picture of length √2 has a half spectrum whose components have about unit size.
        rings *= 1 / max(float(np.linalg.norm(rings)), 1e-12)
        self._template = scipy.fft.rfft(np.roll(rings, ANGLES // 2, axis=1))

    def match(self, vector: Array) -> Array:
        rings = _polar().rings(picture_of(vector, centered=True))
        return scipy.fft.irfft(np.vecdot(self._template.T, scipy.fft.rfft(rings).T), ANGLES) * (
            SIDE * SIDE / 2
        )

    def mix(self, weights: Array) -> Array:
        if weights.ndim > 1:
            return np.array([self.mix(row) for row in weights])
        rings = scipy.fft.irfft(self._template * scipy.fft.rfft(weights.real.astype(np.float32)), ANGLES)
        return spectrum_of(_polar().patch(rings), centered=True)

    def vectors(self, indices: int | Array) -> Array:
        return self.mix(np.eye(ANGLES, dtype=np.float32)[indices])


@cache
def bump(size: int, width: float, offset: int) -> Array:
    """A Gaussian around the entry at `offset` from the middle one. `width` is in entries."""
    distances = np.abs((np.arange(size) - offset) % size - size // 2)
    return np.exp(-0.5 * np.minimum(distances / width, 6) ** 2).astype(np.float32)


class TrackingStages(CosineStages):
    prior: Array

    def select(
        self,
        activations: Array,
        previous: Array,
        adaptation: Array | None,
        key: RandomKey,
        allowed: Array | None = None,
        held: int | Array = 0,
    ) -> tuple[Array, Array | None]:
        return super().select(activations * self.prior, previous, adaptation, key, allowed, held)


class MotionResonator(CosineResonator):
    """Winners hold on noise too, so its factors are locked only once the frame has been `verified`."""

    verified = False

    def is_locked(self, index: int, factor: FactorState) -> bool:
        return self.verified


def factors_of(cell: float, side: int = SIDE) -> tuple[Factor, Factor]:
    """x and y, whose entries are `cell` apart."""
    places = (np.arange(side) - side // 2) * cell
    digits = max(0, math.ceil(-math.log10(cell) - 1e-9))
    labels = tuple(f"{round(place, digits) + 0:.{digits}f}" for place in places)
    return Factor("x", "x", labels), Factor("y", "y", labels)


ANGLE_FACTOR = Factor("angle", "f", tuple(str((k - ANGLES // 2) * 360 // ANGLES) for k in range(ANGLES)))


def resonator_for(
    factors: Sequence[Factor], patch: Array, starts: Sequence[Array], rule: Rule
) -> MotionResonator:
    """The expected entries are where the `starts` have their peaks."""
    books = (*shifts(SIDE), TurnedForm(patch))
    resonator = MotionResonator(factors, books, rule, signed=True, stages_type=TrackingStages)
    for stages, start in zip(resonator.stages, starts, strict=True):
        assert isinstance(stages, TrackingStages)
        stages.prior = bump(len(start), TRUSTED * len(start), int(start.argmax()) - len(start) // 2)
    return resonator


def composite_of(coarse: Array) -> Array:
    return unit_rms(spectrum_of(coarse))


def peak_of(factor: FactorState) -> float:
    """In entries from the middle one: the top of the parabola through the winner and its neighbors."""
    size, winner = len(factor.activations), factor.winner
    before, at, after = np.nan_to_num(
        factor.activations.real[np.arange(winner - 1, winner + 2) % size]
    ).tolist()
    between = 0.5 * (after - before) / (2 * at - before - after + TINY) if at >= max(before, after) else 0
    return winner - size // 2 + between
