"""From examples of classes to a codebook: a few prototypes a class, in feature space."""

import numpy as np
import scipy

from ...arrays import Array
from .features import FRAME, features, framed, measured, unit

# How sharply the likeliest prototype decides while they are refined, and how firmly each is held where it began.
SHARPNESS, TETHER = 40, 0.01
BATCH, RATE = 128, 0.6


def in_frame(ink: Array) -> Array:
    frame = framed(ink, *measured(ink)).clip(0, None)
    return frame / frame.max()


def varied(frame: Array, rng: np.random.Generator) -> Array:
    """As another hand might write it: turned, slanted, narrower or wider, bent, and with another pen."""
    turn, slant, width = rng.normal(0, (0.12, 0.12, 0.1))
    places = np.indices((FRAME + 8,) * 2) - (FRAME // 2 + 4)
    bend = scipy.ndimage.gaussian_filter(rng.normal(0, 12, places.shape), (0, 5, 5))
    moved = np.tensordot([[1, turn], [slant - turn, np.exp(width)]], places, 1) + bend + FRAME // 2
    return in_frame(scipy.ndimage.map_coordinates(frame, moved, order=1) ** np.exp(rng.normal(0.15, 0.5)))


def learned(
    frames: Array,
    classes: Array,
    most: int,
    variations: int,
    steps: int,
    filters: Array | None = None,
) -> tuple[Array, Array, Array]:
    """At `most` so many prototypes a class: their classes, their features and their pictures.

    They begin as k-means of the examples and their `variations`, and are then refined to tell the classes apart.
    """
    rng = np.random.default_rng(0)
    frames = np.array([*frames, *(varied(frame, rng) for _ in range(variations) for frame in frames)])
    classes = np.tile(classes, variations + 1)
    maps = np.concatenate(
        [unit(features(frames[at : at + 256], filters)) for at in range(0, len(frames), 256)]
    )
    points = maps.reshape(len(maps), -1)
    groups = [
        members[group]
        for members in (np.flatnonzero(classes == each) for each in np.unique(classes))
        for group in _clusters(points[members], most)
    ]
    labels = classes[[group[0] for group in groups]]
    means = unit(np.array([points[group].mean(axis=0) for group in groups]))
    prototypes = _refined(means, labels, points, classes, steps, rng)
    pictures = np.array([frames[group].mean(axis=0) for group in groups])
    pictures = np.clip(1.5 * pictures / pictures.max(axis=(1, 2), keepdims=True) - 0.3, 0, 1)
    return labels, prototypes.reshape(-1, *maps.shape[1:]), pictures


def _clusters(points: Array, count: int) -> list[Array]:
    """Spherical k-means, from the first points."""
    centers = points[:count]
    for _ in range(12):
        nearest = (points @ centers.T).argmax(axis=1)
        groups = [np.flatnonzero(nearest == each) for each in np.unique(nearest)]
        centers = unit(np.array([points[group].mean(axis=0) for group in groups]))
    return groups


def _refined(
    means: Array, labels: Array, points: Array, classes: Array, steps: int, rng: np.random.Generator
) -> Array:
    """Soft learning vector quantization: steps up the odds of each example's own class, under a softmax of cosines."""
    prototypes = means
    for step in range(steps):
        batch = rng.integers(len(points), size=BATCH)
        cosines = points[batch] @ prototypes.T
        odds = np.exp(SHARPNESS * (cosines - cosines.max(axis=1, keepdims=True)))
        own = odds * (classes[batch, None] == labels) + 1e-30
        pull = own / own.sum(axis=1, keepdims=True) - odds / odds.sum(axis=1, keepdims=True)
        change = pull.T @ points[batch] - (pull * cosines).sum(axis=0)[:, None] * prototypes
        change += TETHER * (means - prototypes)
        prototypes = unit(np.maximum(prototypes + RATE * (1 - step / steps) * change, 0))
    return prototypes
