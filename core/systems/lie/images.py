"""Images to learn from: generating them, and reducing them to their principal components."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import scipy
from PIL import Image

from ...arrays import Array
from ...files.digits import bundled_digits
from ...files.marks import Point, stroke
from .operator import unit_rows

# For each kind of data, the least and the most x, y, angle and scale.
POSE_RANGES = {"shifts": ((-7, -7, 0, 1), (7, 7, 0, 1)), "turns": ((0, 0, -75, 0.5), (0, 0, 75, 1))}
# They are all measured after every round.
MOST_HELD_OUT = 256
# Components beyond those that W can span, so that it has a choice.
SPARE_COMPONENTS = 44
# More images than this hardly change the components.
COMPONENT_SAMPLE = 4000
CLASSES = 10
# The width of a handwritten line, as a share of the image's.
PEN_SHARE = 0.09


def moved(image: Array, x: float = 0, y: float = 0, angle: float = 0, scale: float = 1) -> Array:
    """Turned counterclockwise by `angle` degrees and scaled about its middle, then shifted right and down."""
    cosine, sine = math.cos(math.radians(angle)) / scale, math.sin(math.radians(angle)) / scale
    back, middle = np.array([[cosine, sine], [-sine, cosine]]), (np.array(image.shape) - 1) / 2
    return scipy.ndimage.affine_transform(image, back, middle - back @ (middle + np.array([y, x])), order=1)


@lru_cache(3)
def generated(data: str, count: int, seed: int) -> tuple[Array, Array]:
    """One writer's example of each digit, and `count` transformed copies of them."""
    images, rng = bundled_digits()[0], np.random.default_rng(seed)
    # The last example of each class is kept for `unseen_digit`.
    digits = images[CLASSES * rng.integers(len(images) // CLASSES - 1, size=CLASSES) + np.arange(CLASSES)]
    poses = rng.uniform(*POSE_RANGES[data], (count, 4)).tolist()
    return digits, np.array([moved(digits[rng.integers(CLASSES)], *pose) for pose in poses])


@lru_cache(CLASSES)
def unseen_digit(digit: int, size: tuple[int, int]) -> Array:
    """Handwriting that no generated set contains, at the middle of the sizes that they have."""
    image = Image.fromarray(moved(bundled_digits()[0][digit % CLASSES - CLASSES], scale=0.8))
    return np.asarray(image.resize(size[::-1], Image.Resampling.BILINEAR), np.float32) / 255


def drawn(strokes: Sequence[Sequence[Point]], size: tuple[int, int]) -> Array:
    """Strokes on the unit square, with a pen like that of the handwritten digits."""
    image, pen = np.zeros(size, np.uint8), max(PEN_SHARE * min(size), 1)
    for points in strokes:
        pixels = [(x * size[1] - 0.5, y * size[0] - 0.5) for x, y in points]
        image = np.maximum(image, stroke(size, pixels, pen))
    return image / np.float32(255)


def as_vectors(images: Array) -> Array:
    """(n, height, width) → (n, pixels), each of unit length."""
    return unit_rows(images.reshape(len(images), -1).astype(np.float32))


class Dataset:
    """Unit-length images, split into those to learn from and those held out."""

    def __init__(self, images: Array, pairs: int) -> None:
        # A stack may be sorted by class, so it is shuffled, the same way every time.
        vectors = as_vectors(images[np.random.default_rng(0).permutation(len(images))])
        held = min(MOST_HELD_OUT, len(images) // 5)
        self.examples = vectors[:held].copy()
        """The held-out images, in pixels."""
        self.basis = _principal_subspace(vectors[held:], 2 * pairs + SPARE_COMPONENTS)
        """(pixels, D) with orthonormal columns."""
        self.dimension = self.basis.shape[1]
        self.pairs = min(pairs, self.dimension // 2)
        """L, which small images limit."""
        self.held_out, self.training = self.examples @ self.basis, vectors[held:] @ self.basis

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        return self.training[rng.integers(len(self.training), size=count)]


def _principal_subspace(vectors: Array, count: int) -> Array:
    """By subspace iteration, whose cost grows only in proportion to the number of pixels."""
    sample, pixels = vectors[:COMPONENT_SAMPLE], vectors.shape[1]
    basis = np.random.default_rng(0).standard_normal((pixels, min(count, pixels)), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(sample.T @ (sample @ basis))[0]
    return basis
