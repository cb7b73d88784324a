"""Discounting what a codebook's vectors have in common."""

import numpy as np

from ..arrays import Array
from ..vectors.algebra import rms

SAMPLED = 128
FEWEST_COMPONENTS = 1024
AS_GOOD_AS_RANDOM = 1.5
LARGEST = 1500
# The full pseudo-inverse amplifies noise. A quarter of the way there did best on correlated codebooks.
STRONGEST = 0.25


def correlation(codebook: Array) -> float:
    """The mean squared cosine between its first code vectors, in units of chance: 1 if they are random.

    Among many long ones, some of the components show as much. The others are read only if those leave a doubt.
    """
    sample, dimension = codebook[:SAMPLED], codebook.shape[1]
    # This leaves the estimate a standard deviation of 0.1.
    stride = min(len(sample) // 20, dimension // FEWEST_COMPONENTS)
    if stride > 1:
        count = dimension // stride
        # One of every few, and at no even pace, which could miss a pattern that repeats.
        some = sample.take(
            (stride * (np.arange(count) + np.arange(count) ** 2 * 2**0.5 % 1)).astype(int), axis=1
        )
        estimate = 1 + (_mean_square(some) / count - 1) * dimension / count
        if estimate < AS_GOOD_AS_RANDOM and abs(rms(some) - 1) < 0.005:
            return max(estimate, 0.0)
    return _mean_square(sample) / dimension


def _mean_square(rows: Array) -> float:
    """Of the inner products between different rows."""
    table, size = rows.dot(rows.conj().T), len(rows)
    table.ravel()[:: size + 1] = 0
    return float(np.vdot(table, table).real) / max(size * (size - 1), 1)


def whitener(codebook: Array, correlation: float) -> Array | None:
    """((1 − λ) I + λ G)⁻¹ for the Gram matrix G, where λ is the share of correlation that is not chance.

    None if the codebook is as good as random, or too large to invert quickly.
    """
    size, dimension = codebook.shape
    if not 1 < size <= LARGEST:
        return None
    excess = 1 - 1 / max(correlation, 1)
    if excess < 0.5:
        return None
    strength = min(excess, STRONGEST)
    gram = codebook @ codebook.conj().T / dimension
    inverse = np.linalg.inv((1 - strength) * np.eye(size) + strength * gram)
    # Chance activations keep their size, because fatigue and noise are measured in it.
    return (inverse / np.sqrt(np.vdot(inverse, gram @ inverse).real / size)).astype(codebook.dtype)
