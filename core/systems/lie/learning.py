"""Online expectation maximization for I = W R(s) WᵀΦ α, with one shape active in each image.

With v = Wᵀy and u_k = Wᵀφ_k:

    p(k, s) ∝ exp(β Re Σ v conj(u_k) e^(−iω·s) + κ (cos s₁ + cos s₂))        q_k = Σ_s p(k, s) e^(iω·s)
    u_k ∝ mean of conj(q_k) ⊙ v                    W = polar factor of the mean of y (Σ_k q_k ⊙ u_k)ᵀ
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Array
from .operator import Model, as_pairs, as_reals, lowest_frequencies, matches, torus, unit_rows, waves

# The share of the running means that one batch replaces.
RATE = 0.3
# A few slow waves under a strong prior find the group; the fast ones are added as harmonics of those.
# Columns: share of the schedule, pairs in use, β, κ, side of the grid of s. Values between are geometric.
SCHEDULE = np.array(
    [
        (0.00, 9, 40, 30, 20),
        (0.33, 56, 35, 2, 20),
        (0.72, 64, 40, 1, 20),
        (0.89, 128, 80, 0.5, 28),
        (1.00, 128, 120, 0.25, 30),
    ]
)
# Enough to tell the copies of the one shape apart, and too little to lose what it has found.
SPLIT_NOISE = 0.1
# A shape that is e^−12 times less likely than an image's best adds nothing to the means.
NEGLIGIBLE = 12
# Keeps columns that the data does not yet pull on where they are.
INERTIA = 1e-5
# A review tries this many images, from the worst fitted eighth, as new shapes.
NEWCOMERS, MISFIT_SHARE = 3, 1 / 8
# A shape gives way if it is of less use than a newcomer, or than this share of the median use.
LEAST_USE = 1 / 5
# A review sees about 15 images of a shape, so its mean pose is followed only part of the way.
CENTERING = 0.3


class Temper(NamedTuple):
    pairs: int
    sharpness: float
    """β."""
    prior: float
    """κ."""
    side: int


def temper_at(share: float, most_pairs: int) -> Temper:
    """At this share of the schedule."""
    pairs, sharpness, prior, side = (
        math.exp(np.interp(share, SCHEDULE[:, 0], np.log(values))) for values in SCHEDULE.T[1:]
    )
    # Any pairs beyond the table's are added along with its last ones.
    beyond = max(most_pairs / SCHEDULE[-1, 1], 1) ** max(math.log2(pairs / SCHEDULE[2, 1]), 0)
    return Temper(min(round(pairs * beyond), most_pairs), sharpness, prior, round(side * math.sqrt(beyond)))


@dataclass(frozen=True)
class Learner:
    model: Model
    shape_means: Array
    """The running mean of conj(q) ⊙ v: (K, L)."""
    weight_means: Array
    """The running mean of y (Σ q ⊙ u)ᵀ: (D, 2L)."""


def polar(matrix: Array) -> Array:
    """The nearest matrix with orthonormal columns, M (MᵀM)^−½. This takes half the time of an SVD."""
    matrix = matrix.astype(np.float64)
    values, vectors = np.linalg.eigh(matrix.T @ matrix)
    return (matrix @ ((vectors * np.maximum(values, 1e-30) ** -0.5) @ vectors.T)).astype(np.float32)


def _noise(rng: np.random.Generator, rows: int, pairs: int) -> Array:
    return unit_rows(as_pairs(rng.standard_normal((rows, 2 * pairs), np.float32)))


def random_learner(dimension: int, pairs: int, rng: np.random.Generator) -> Learner:
    weights, shapes = polar(rng.standard_normal((dimension, 2 * pairs))), _noise(rng, 1, pairs)
    return Learner(Model(weights, lowest_frequencies(pairs), shapes), 0.01 * shapes, 0.001 * weights)


def widened(learner: Learner, pairs: int, rng: np.random.Generator) -> Learner:
    """With more pairs of columns, which start at random and orthogonal to the others."""
    model = learner.model
    if (added := pairs - len(model.frequencies)) <= 0:
        return learner
    fresh = rng.standard_normal((len(model.weights), 2 * added))
    fresh = polar(fresh - model.weights @ (model.weights.T @ fresh))
    room = (0, 0), (0, added)
    return Learner(
        Model(np.hstack([model.weights, fresh]), lowest_frequencies(pairs), np.pad(model.shapes, room)),
        np.pad(learner.shape_means, room),
        np.pad(learner.weight_means, ((0, 0), (0, 2 * added))),
    )


def inferred(
    learner: Learner, images: Array, temper: Temper, share: float, rng: np.random.Generator
) -> Learner:
    """The expectation step: the running means after (n, D) images that are `share` of a batch."""
    model, side = learner.model, temper.side
    # A grid that is shifted each time leaves no imprint on W.
    shift = rng.uniform(0, 2 * math.pi / side, 2).astype(np.float32)
    codes = model.analyze(images) * model.turns(-shift)
    logits = matches(np.float32(temper.sharpness) * codes, model.shapes, model.frequencies, side)
    logits += np.float32(temper.prior) * np.cos(torus(side) + shift).sum(axis=1)
    peaks = logits.max(axis=2)
    tops = peaks.max(axis=1)
    image, shape = np.nonzero(peaks > tops[:, None] - NEGLIGIBLE)
    # The floor keeps out subnormal numbers, which are a hundred times slower.
    chances = np.exp(np.maximum(logits[image, shape] - tops[image, None], -40))
    totals = np.bincount(image, chances.sum(axis=1)).astype(np.float32)
    expected = np.zeros((len(images), *model.shapes.shape), np.complex64)
    expected[image, shape] = as_pairs(chances @ waves(model.frequencies, side) / totals[image, None])

    posed = as_reals((expected * model.shapes).sum(axis=1) * model.turns(shift))
    kept = (1 - RATE) ** share
    weight = (1 - kept) / len(images)
    return Learner(
        model,
        kept * learner.shape_means + weight * (expected.conj() * codes[:, None]).sum(axis=0),
        kept * learner.weight_means + weight * (images.T @ posed),
    )


def updated(learner: Learner) -> Learner:
    """The maximization step: W and the shapes from the running means."""
    model = learner.model
    weights = polar(learner.weight_means + INERTIA * model.weights)
    lengths = np.linalg.norm(learner.shape_means, axis=1, keepdims=True)
    # A shape that no image has chosen for a long time stays as it is.
    means = np.where(lengths > 1e-9, learner.shape_means, np.float32(1e-9) * model.shapes)
    return Learner(Model(weights, model.frequencies, unit_rows(means)), means, learner.weight_means)


def split(learner: Learner, count: int, rng: np.random.Generator) -> Learner:
    """The one shape as `count` noisy copies."""
    model = learner.model
    shapes = unit_rows(model.shapes + SPLIT_NOISE * _noise(rng, count, len(model.frequencies)))
    return _with_shapes(learner, shapes, shapes * (np.linalg.norm(learner.shape_means) / count))


def _with_shapes(learner: Learner, shapes: Array, means: Array) -> Learner:
    return Learner(
        Model(learner.model.weights, learner.model.frequencies, shapes), means, learner.weight_means
    )


def with_shape(learner: Learner, index: int, shape: Array) -> Learner:
    shapes, means = learner.model.shapes.copy(), learner.shape_means.copy()
    shapes[index] = unit_rows(shape)
    means[index] = shapes[index] * np.linalg.norm(means, axis=1).mean()
    return _with_shapes(learner, shapes, means)


def forgotten(learner: Learner, index: int, rng: np.random.Generator) -> Learner:
    return with_shape(learner, index, _noise(rng, 1, len(learner.model.frequencies))[0])


def reviewed(
    learner: Learner, images: Array, side: int, rng: np.random.Generator, *, may_replace: bool
) -> tuple[Learner, int | None]:
    """Center the shapes, and perhaps let the least useful give way to a badly fitted image; and which it was.

    A shape's use is the score that the images would lose without it.
    """
    model = learner.model
    codes = model.analyze(images)
    scores = matches(codes, model.shapes, model.frequencies, side)
    peaks = scores.max(axis=2)
    winners = peaks.argmax(axis=1)
    second, best = np.sort(peaks, axis=1)[:, -2:].T
    poses = torus(side)[scores[range(len(images)), winners].argmax(axis=1)]
    learner = _centered(learner, winners, poses)
    if not may_replace:
        return learner, None

    misfits = np.argsort(best / np.maximum(np.linalg.norm(codes, axis=1), 1e-6))[
        : int(MISFIT_SHARE * len(images))
    ]
    chosen = rng.choice(misfits, NEWCOMERS)
    newcomers = unit_rows(codes[chosen] * model.turns(-poses[chosen]))
    gains = np.maximum(matches(codes, newcomers, model.frequencies, side).max(axis=2) - best[:, None], 0)
    # That a newcomer fits the image that it was made from proves nothing.
    gains[chosen, range(NEWCOMERS)] = 0
    gain = gains.sum(axis=0)
    uses = np.bincount(winners, best - second, len(model.shapes))
    weakest = int(uses.argmin())
    if uses[weakest] >= max(LEAST_USE * np.median(uses), gain.max()):
        return learner, None
    return with_shape(learner, weakest, newcomers[gain.argmax()]), weakest


def _centered(learner: Learner, winners: Array, poses: Array) -> Learner:
    """Each shape, moved toward the mean pose of its images. This changes no fit, but keeps Φ upright and whole.

    Where the poses go all round the torus, the mean of their sines is zero and the shape stays.
    """
    members = winners == np.arange(len(learner.model.shapes))[:, None]
    drift = members @ np.sin(poses) / np.maximum(members.sum(axis=1, keepdims=True), 1)
    turns = learner.model.turns(CENTERING * drift)
    return _with_shapes(learner, learner.model.shapes * turns, learner.shape_means * turns)
