"""Bilinear interpolation: as a matrix where the places stay the same, and directly where they change."""

import numpy as np
import scipy

from ..arrays import Array


def bilinear(
    xs: Array, ys: Array, shape: tuple[int, int], weights: Array | float = 1.0
) -> "scipy.sparse.csr_array":
    """From a flattened picture to its weighted samples. Beyond the edge, the edge's values go on."""
    xs, ys = (
        each.ravel().astype(float).clip(0, length - 1 - 1e-7)
        for each, length in ((xs, shape[1]), (ys, shape[0]))
    )
    # (4, samples): the pixels around each sample.
    columns = np.floor(xs) + np.array([[0], [1], [0], [1]])
    rows = np.floor(ys) + np.array([[0], [0], [1], [1]])
    shares = (1 - np.abs(xs - columns)) * (1 - np.abs(ys - rows)) * weights
    places = np.tile(np.arange(len(xs)), 4), (rows * shape[1] + columns).astype(int).ravel()
    return scipy.sparse.csr_array((shares.ravel().astype(np.float32), places), (len(xs), shape[0] * shape[1]))


def sample(planes: Array, columns: Array, rows: Array) -> Array:
    """Bilinear: (planes, height, width) → (planes, *columns.shape). Beyond the edge, the edge's values go on."""
    height, width = planes.shape[1:]
    columns, rows = columns.clip(0, width - 1.001), rows.clip(0, height - 1.001)
    left, top = np.floor(columns), np.floor(rows)
    across, down = columns - left, rows - top
    flat, at = planes.reshape(len(planes), -1), (top * width + left).astype(np.intp)
    sampled = np.empty((len(planes), *at.shape), np.float32)
    for plane, result in zip(flat, sampled, strict=True):
        corners = [plane[offset:].take(at) for offset in (0, 1, width, width + 1)]
        upper, lower = _between(corners[0], corners[1], across), _between(corners[2], corners[3], across)
        result[...] = _between(upper, lower, down)
    return sampled


def _between(start: Array, end: Array, share: Array) -> Array:
    """It writes over `end`."""
    end -= start
    end *= share
    end += start
    return end
