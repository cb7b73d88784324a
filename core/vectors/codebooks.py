"""Codebooks: the candidates for one factor, with the two products that a resonator needs.

A hypervector may be laid out as a grid of components. A code vector that is constant along an axis of
the grid is stored with length 1 there, and broadcasts.
"""

import math
from typing import Protocol

import numpy as np

from ..arrays import Array
from .powers import powers


class Codebook(Protocol):
    size: int
    """D, the number of code vectors."""
    shape: tuple[int, ...]
    """The shape of one code vector."""

    def match(self, vector: Array) -> Array:
        """Xᴴu: (..., *grid) → (..., D)."""

    def mix(self, weights: Array) -> Array:
        """Xw: (..., D) → (..., *shape)."""

    def vectors(self, indices: int | Array) -> Array:
        """The code vectors at `indices`."""


def fold(vector: Array, shape: tuple[int, ...]) -> Array:
    """Sum over the axes along which a code vector of `shape` is constant, and flatten the others."""
    batch = vector.shape[: vector.ndim - len(shape)]
    for axis, length in enumerate(shape, -len(shape)):
        if length == 1:
            vector = vector.sum(axis, keepdims=True)
    return vector.reshape(*batch, -1)


class DenseCodebook:
    """Any code vectors, one a row."""

    def __init__(self, vectors: Array) -> None:
        self.size, self.shape = len(vectors), vectors.shape[1:]
        self.rows = np.ascontiguousarray(vectors).reshape(self.size, -1)

    def match(self, vector: Array) -> Array:
        # Conjugating the vector and the result spares a conjugated copy of the codebook.
        if vector.ndim == 1:
            return self.rows.dot(vector.conj()).conj()
        return (fold(vector, self.shape).conj() @ self.rows.T).conj()

    def mix(self, weights: Array) -> Array:
        (used,) = (
            weights if weights.ndim == 1 else np.ravel(weights.reshape(-1, self.size).any(0))
        ).nonzero()
        is_sparse = 4 * len(used) < self.size
        weights, rows = (
            (weights.take(used, -1), self.rows.take(used, 0)) if is_sparse else (weights, self.rows)
        )
        return (weights.dot(rows) if weights.ndim == 1 else weights @ rows).reshape(
            weights.shape[:-1] + self.shape
        )

    def vectors(self, indices: int | Array) -> Array:
        return self.rows[indices].reshape(*np.shape(indices), *self.shape)


class FourierCodebook:
    """The powers u⁰ … u^(P−1) of u = exp(−2πi k / P), for signed whole-number frequencies k.

    Matching and mixing are a sum by frequency and one FFT: O(N) where a dense codebook takes O(N·P).
    """

    def __init__(self, frequencies: Array, period: int) -> None:
        self.size, self.shape = period, frequencies.shape
        self.frequencies = frequencies
        self.searched = np.arange(period)
        """The entries that can answer."""
        self._bins = frequencies.ravel() % period

    def match(self, vector: Array) -> Array:
        folded = fold(vector, self.shape)
        spectrum = np.zeros((*folded.shape[:-1], self.size), np.complex64)
        np.add.at(spectrum.T, self._bins, folded.T)
        return np.fft.ifft(spectrum, norm="forward")

    def mix(self, weights: Array) -> Array:
        return np.fft.fft(weights)[..., self._bins].reshape(*weights.shape[:-1], *self.shape)

    def vectors(self, indices: float | Array) -> Array:
        """Fractional indices give the positions between two entries."""
        return powers(self.frequencies * (-2 * math.pi / self.size), indices)
