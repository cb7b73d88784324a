"""What a resonator needs of a model of vector-symbolic computing."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Protocol

import numpy as np

from ...arrays import Array
from .. import algebra


class Algebra(Protocol):
    """Components lie along the last axis, and any axes before it are a batch.

    Every model here has a basis in which binding is the elementwise product. `encode` leads there, and all other
    operations work there.
    """

    degrees_of_freedom: int
    """The real numbers in one encoded component."""
    block: int = 1
    """How many neighboring encoded components are drawn together."""

    def random(self, rng: np.random.Generator, *shape: int) -> Array:
        """Independent code vectors, encoded. The last number is N, as the model itself counts components."""

    def tail(self, dimension: float, similarity: float) -> float:
        """At most how likely two unrelated vectors of so many encoded components are to be this similar."""

    def encode(self, vectors: Array) -> Array:
        return vectors

    def own_dimension(self, encoded: int) -> int:
        """The N whose vectors have about so many encoded components."""
        return encoded

    @lru_cache(256)  # noqa: B019 (a model holds no arrays)
    def chance(self, dimension: float, candidates: float, probability: float) -> float:
        """The similarity that the best of so many unrelated vectors exceeds with at most this probability."""
        low, high = 0.0, 8.0
        for _ in range(22):
            middle = (low + high) / 2
            low, high = (
                (middle, high) if candidates * self.tail(dimension, middle) > probability else (low, middle)
            )
        return high

    def bind(self, vectors: Iterable[Array]) -> Array:
        return algebra.bind(vectors)

    def unbind(self, composite: Array, vectors: Iterable[Array]) -> Array:
        return algebra.unbind(composite, vectors)

    def bundle(self, vectors: Array, weights: Array) -> Array:
        """The weighted sum of (K, N) vectors."""
        return weights.dot(vectors)

    def permute(self, vector: Array, shifts: int = 1) -> Array:
        """ρ, a cyclic shift of the components. It distributes over binding and bundling."""
        return np.roll(vector, shifts * self.block, axis=-1)

    def normalize(self, vector: Array) -> Array:
        """Keep each component's phase, or its sign."""
        return algebra.unit_modulus(vector)
