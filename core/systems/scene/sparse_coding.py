"""Convolutional sparse coding, after Kymn et al. (2024): ink as a few small strokes, each in a few places.

min ½‖I − Σ φ_k ∗ A_k‖² + λ Σ A_k over the maps A_k ≥ 0 and, while learning, over the filters φ_k of length 1.
"""

import numpy as np
import scipy

from ...arrays import Array
from .flaws import blurred

SIDE, SPARSITY, STEPS = 7, 0.25, 10
# Ink is coded less its blur, or the filters would be spent on its bulk.
WHITENING = 2
ROUNDS, BATCH, RATE = 400, 8, 0.2


def sparse_code(filters: Array, ink: Array) -> Array:
    """(..., height, width) → (..., filters, height, width)"""
    return _coded(filters, ink)[0][..., : ink.shape[-2], : ink.shape[-1]]


def _coded(filters: Array, ink: Array) -> tuple[Array, Array]:
    """By FISTA, on a padded grid: the maps, and the spectrum of what they leave."""
    grid = [scipy.fft.next_fast_len(side + SIDE // 2, real=True) for side in ink.shape[-2:]]
    padded = np.zeros((len(filters), *np.maximum(grid, SIDE)), np.float32)
    padded[:, :SIDE, :SIDE] = filters
    spectra, grid = scipy.fft.rfft2(np.roll(padded, -(SIDE // 2), (1, 2))), list(padded.shape[1:])
    target = scipy.fft.rfft2(ink - blurred(ink, WHITENING), grid)[..., None, :, :]
    rate = 1 / float((np.abs(spectra) ** 2).sum(axis=0).max())
    back, left = rate * spectra.conj(), target
    code = ahead = np.zeros((*ink.shape[:-2], *padded.shape), np.float32)
    for step in range(STEPS):
        if step:
            left = target - (scipy.fft.rfft2(ahead) * spectra).sum(axis=-3, keepdims=True)
        code, earlier = np.maximum(ahead + scipy.fft.irfft2(left * back, grid) - rate * SPARSITY, 0), code
        ahead = code + step / (step + 3) * (code - earlier)
    return code, left


def learned_filters(frames: Array, count: int, rng: np.random.Generator) -> Array:
    """From noise, by steps down the error of the code."""
    filters = _unit(blurred(rng.standard_normal((count, SIDE, SIDE), np.float32), 0.8))
    for step in range(ROUNDS):
        code, left = _coded(filters, frames[rng.integers(len(frames), size=BATCH)])
        slope = scipy.fft.irfft2((left * scipy.fft.rfft2(code).conj()).sum(axis=0), code.shape[-2:])
        slope = np.roll(slope, SIDE // 2, (1, 2))[:, :SIDE, :SIDE]
        filters = _unit(filters + RATE * (1 - step / ROUNDS) * _unit(slope))
    return filters


def _unit(filters: Array) -> Array:
    return filters / np.maximum(np.linalg.norm(filters, axis=(1, 2), keepdims=True), 1e-6)
