"""The operator T(s) = W R(s) Wᵀ, and the search for s.

Read each pair of W's columns as one complex number. Then Wᵀy is a vector of L phasors, and R(s) is binding with
e^(iω·s), for whole-number frequencies ω on the torus of s.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...arrays import Array
from ...vectors.algebra import TINY, phasors

# At least three samples to the shortest wave, so that Newton's method starts on the right peak.
SAMPLES_PER_WAVE = 3.2
# Each step about doubles the correct digits.
NEWTON_STEPS = 3


@dataclass(frozen=True)
class Model:
    weights: Array
    """W: (D, 2L) with orthonormal columns, in pairs."""
    frequencies: Array
    """ω: (L, 2) whole numbers."""
    shapes: Array
    """WᵀΦ: (K, L) complex, each row of unit length."""

    def analyze(self, images: Array) -> Array:
        """Wᵀy: (..., D) → (..., L) complex."""
        return as_pairs(images @ self.weights)

    def synthesize(self, codes: Array) -> Array:
        """(..., L) complex → (..., D)."""
        return as_reals(codes) @ self.weights.T

    def turns(self, s: Array) -> Array:
        """R(s) as phasors: (..., 2) → (..., L)."""
        return phasors(s @ self.frequencies.T)

    def transform(self, images: Array, s: Array) -> Array:
        """T(s) y."""
        return self.synthesize(self.analyze(images) * self.turns(s))

    @property
    def grid_side(self) -> int:
        return max(8, math.ceil(SAMPLES_PER_WAVE * np.abs(self.frequencies).max()))


def as_pairs(reals: Array) -> Array:
    return np.ascontiguousarray(reals, np.float32).view(np.complex64)


def as_reals(pairs: Array) -> Array:
    return np.ascontiguousarray(pairs, np.complex64).view(np.float32)


def unit_rows(rows: Array) -> Array:
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), np.float32(TINY))


def wrapped(s: Array) -> Array:
    return (s + math.pi) % (2 * math.pi) - math.pi


@lru_cache(8)
def lowest_frequencies(count: int) -> Array:
    """The shortest whole-number vectors of a half plane, from (0, 0). The other half are their conjugates."""
    reach = math.isqrt(count) + 1
    half = [(a, b) for b in range(reach + 1) for a in range(-reach, reach + 1) if b or a >= 0]
    return np.array(sorted(half, key=lambda pair: pair[0] ** 2 + pair[1] ** 2)[:count], np.int32)


def torus(side: int) -> Array:
    """(side², 2): a grid of s from −π, with s₁ running fastest."""
    angles = (2 * math.pi * np.arange(side) / side - math.pi).astype(np.float32)
    return np.stack(np.meshgrid(angles, angles), axis=-1).reshape(-1, 2)


def waves(frequencies: Array, side: int) -> Array:
    """e^(iω·s) on the grid, as (side², 2L) real numbers."""
    return _waves(frequencies.astype(np.int32).tobytes(), side)


@lru_cache(4)
def _waves(frequencies: bytes, side: int) -> Array:
    angles = torus(side)[:side, 0]
    first, second = (
        phasors(np.outer(angles, axis)) for axis in np.frombuffer(frequencies, np.int32).reshape(-1, 2).T
    )
    return as_reals((second[:, None] * first).reshape(side * side, -1))


def matches(codes: Array, shapes: Array, frequencies: Array, side: int) -> Array:
    """⟨y, T(s) φ⟩ = Re Σ v conj(u) e^(−iω·s), for every image, shape and s on the grid: (n, K, side²)."""
    unbound = as_reals(codes[:, None] * shapes.conj()).reshape(-1, 2 * len(frequencies))
    return (unbound @ waves(frequencies, side).T).reshape(len(codes), len(shapes), -1)


def climbed(unbound: Array, frequencies: Array, s: Array, reach: float) -> Array:
    """Each s of (n, 2), moved up Re Σ z e^(−iω·s) for its row z of `unbound`, by at most `reach` a step."""
    squares = (frequencies[:, :, None] * frequencies[:, None]).reshape(-1, 4)
    for _ in range(NEWTON_STEPS):
        terms = unbound * phasors(-s @ frequencies.T)
        # Terms that are out of phase would make the curvature indefinite.
        curvature = (np.maximum(terms.real, 0) @ squares).reshape(-1, 2, 2) + 1e-6 * np.eye(2)
        step = np.linalg.solve(curvature, (terms.imag @ frequencies)[..., None])[..., 0]
        s = s + np.clip(step, -reach, reach)
    return wrapped(s)


def best_poses(model: Model, codes: Array) -> Array:
    """(n, 2): for each image, the s at which some one shape matches it best."""
    side = model.grid_side
    scores = matches(codes, model.shapes, model.frequencies, side).reshape(len(codes), -1)
    shape, cell = np.divmod(scores.argmax(axis=1), side * side)
    return climbed(codes * model.shapes[shape].conj(), model.frequencies, torus(side)[cell], math.pi / side)
