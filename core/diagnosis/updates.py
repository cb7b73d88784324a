"""One factor's recorded updates, and how well they follow from given activations, whatever the rule.

A rule may weigh the activations in any rising way, keep part of the old estimate, add noise and apply any g. All of
that leaves the new estimate's part in the codebook's span near X f(a), for an f like one of those tried here.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..vectors.algebra import TINY, unit_modulus

# Directions with a smaller share of the codebook's mean power are not in its span.
FAINT = 1e-3
# An estimate with a smaller share of its power outside the last one has not changed enough to measure how.
LEAST_NOVELTY = 1e-3
# Rules that are not tried, and g, leave about this share of an estimate unexplained.
MISFIT = 0.04
POWERS, SOFTMAX_SLOPES = (1, 2, 3, 6), (0.3, 1, 2, 4)
KEPT, EQUALLY_KEPT = (1, 2, 3, 4, 5, 6, 8, 11, 16, 24, 40, 64, 128), (2, 3, 5, 8, 16)


def _turned(activations: Array) -> Array:
    strongest = np.take_along_axis(activations, np.abs(activations).argmax(-1)[..., None], -1)
    return activations * unit_modulus(strongest).conj()


MODES: tuple[Callable[[Array], tuple[Array, Array | float]], ...] = (
    lambda a: (np.abs(a), unit_modulus(a)),
    lambda a: (np.abs(a.real), np.sign(a.real)),
    lambda a: (a.real, 1.0),
    lambda a: (np.abs(a), 1.0),
    lambda a: (np.abs(a), unit_modulus(_turned(a))),
)
"""What a rule may rank the entries by, and the sign or phase that it then gives their weights."""


def weighings(strengths: Array) -> Iterator[Array]:
    """Rising functions of (n, D) strengths. Each update may take another, as under a threshold or annealing."""
    top = strengths.max(-1, keepdims=True)
    shares = np.maximum(strengths, 0) / np.maximum(top, TINY)
    yield from (shares**power for power in POWERS)
    scores = (strengths - top) / np.maximum(strengths.std(-1, keepdims=True), TINY)
    yield from (np.exp(slope * scores) for slope in SOFTMAX_SLOPES)
    ranked = np.sort(strengths)
    for kept in KEPT:
        if kept < strengths.shape[1]:
            is_kept = strengths >= ranked[:, -kept, None]
            yield from (shares * is_kept, is_kept) if kept in EQUALLY_KEPT else (shares * is_kept,)


class Span:
    """The vectors that can be mixed from a codebook."""

    def __init__(self, codebook: Array) -> None:
        self.codebook = codebook
        powers, directions = np.linalg.eigh(codebook @ codebook.conj().T)
        is_held = powers > FAINT * powers.mean()
        lengths, directions = np.sqrt(powers[is_held]), directions[:, is_held]
        self.rank = len(lengths)
        self.entries = np.ascontiguousarray(directions * lengths)
        """(D, rank): the code vectors' coordinates."""
        self.to_weights = (directions / lengths).conj().T

    def activations(self, vectors: Array) -> Array:
        return (vectors.conj() @ self.codebook.T).conj()

    def coordinates(self, vectors: Array) -> Array:
        return self.activations(vectors) @ self.to_weights.conj().T

    def mixed(self, weights: Array) -> Array:
        """The coordinates of Xw. Real weights take half the work if they are not made complex first."""
        if np.iscomplexobj(weights):
            return np.tensordot(weights, self.entries, 1)
        parts = self.entries.view(self.entries.real.dtype)
        return np.tensordot(weights.astype(parts.dtype, copy=False), parts, 1).view(self.entries.dtype)

    def least_squares(self, activations: Array) -> Array:
        return activations @ self.to_weights.conj().T @ self.to_weights

    def part(self, vectors: Array) -> Array:
        """What lies in the span."""
        return self.coordinates(vectors) @ self.to_weights @ self.codebook


@dataclass(frozen=True)
class Scores:
    """(modes, n) each: shares from 0 to 1, under each update's best weighing."""

    whole: Array
    """Of the new estimate."""
    change: Array
    """Of what is new in it. The other factors adapt to an estimate and echo it, but cannot foresee its change."""

    @property
    def best(self) -> Array:
        return np.maximum(self.whole, self.change)


def best_of(scores: Sequence[Scores]) -> Scores:
    return Scores(np.max([each.whole for each in scores], 0), np.max([each.change for each in scores], 0))


def fit(scores: Array) -> Array:
    """A log-likelihood for each degree of freedom."""
    return -np.log(1 + MISFIT - scores)


class Updates:
    def __init__(self, span: Span, before: Array, after: Array) -> None:
        """The factor's (n, N) estimates before and after n updates."""
        self.span = span
        self._old, self._new = (_unit(span.coordinates(estimates)) for estimates in (before, after))
        self._change = self._new - self._old * np.vecdot(self._old, self._new)[:, None]
        self.novelty = _power(self._change)
        """(n,): the share of each new estimate that is not along the old one."""

    @cached_property
    def weights(self) -> Array:
        """(n, D) at unit length. A g that saturates hides the weak ones."""
        return _unit(self._new @ self.span.to_weights)

    @cached_property
    def information(self) -> Array:
        """(n,): about the most nats that a match with these weights is worth. One winner can be guessed."""
        size, spread = self.weights.shape[1], np.maximum(np.abs(self.weights).sum(-1) ** 2, 1)
        return np.minimum(spread * np.log1p(size / spread), self.span.rank - 1)

    def scores(self, activations: Array) -> Scores:
        wholes, changes = [], []
        for mode in MODES:
            strengths, phases = mode(activations)
            # Weights that are nearly 0 would make the product many times slower.
            weights = np.stack([*weighings(strengths)], dtype=np.float32).round(6) * phases
            predicted = _unit(self.span.mixed(weights))
            wholes.append(np.maximum(np.vecdot(predicted, self._new).real.max(0), 0) ** 2)
            unlike_old = np.maximum(1 - np.abs(np.vecdot(self._old, predicted)) ** 2, LEAST_NOVELTY)
            along = np.maximum(np.vecdot(predicted, self._change).real, 0) ** 2 / unlike_old
            changes.append(along.max(0) / np.maximum(self.novelty, LEAST_NOVELTY))
        return Scores(np.minimum(wholes, 1), np.minimum(changes, 1))


def _power(vectors: Array) -> Array:
    return np.vecdot(vectors, vectors).real


def _unit(vectors: Array) -> Array:
    return vectors * (1 / np.sqrt(np.maximum(_power(vectors), TINY)))[..., None]
