"""Deciding, without the true answer, whether a tuple of code vectors is in the composite."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice, product

import numpy as np

from ..arrays import Array, evolve, swapped
from ..vectors.algebra import TINY, overlap, similarity
from ..vectors.signatures import FLAT, kurtosis
from .bits import as_integers, is_bipolar
from .grids import Grids, Product
from .problem import Problem
from .state import Indices

EXACT = 1 - 1e-6
FALSE_ALARM = 1e-6
# More than `screen` can differ from `check`.
ROUNDING = 1e-3
# A residual with a smaller share of the composite's power is rounding.
NEGLIGIBLE = 1e-3
# How many standard deviations of the noise the best tuple must lead a serious rival by.
LEAD = 4.5
# Flipped components are not Gaussian noise: a lead in one or two of them must never be enough.
LEAST_NOISE_POWER = 0.1
# Two products are unrelated if their similarity is within this many deviations of chance, 1/√N.
UNRELATED = 3.5
# Code vectors with this similarity are the same, up to sign or phase.
TWINS, MOST_TWIN_TUPLES = 0.9999, 4096
# Multiplications for the search of the rivals that differ in two factors.
PAIR_BUDGET = 3e8
REMEMBERED = 256


@dataclass(frozen=True)
class Check:
    similarity: float
    found: Product | None = None
    """If it verifies: the tuple itself or, among twins and neighboring fractional powers, the one that fits best."""
    rival: Indices | None = None
    """A tuple that does about as well, if that is why this one failed."""

    @property
    def verified(self) -> bool:
        return self.found is not None


class Verifier:
    def __init__(self, problem: Problem, *, with_bits: bool = False) -> None:
        self.codebooks, self.algebra = problem.codebooks, problem.algebra
        self.dimension = len(problem.composite)
        self.combinations = math.prod(map(len, problem.codebooks))
        self.threshold = self.chance(FALSE_ALARM)
        self.promising = min(self.threshold, EXACT) - ROUNDING
        """No tuple with a lower similarity can verify."""
        self.grids = Grids(self.codebooks)
        self.bits = None
        """The code vectors' signs, if they were asked for and all are ±1."""
        if with_bits and all(map(is_bipolar, self.codebooks)):
            self.bits = list(map(as_integers, self.codebooks))
        self._take(problem.composite)

    def on(self, composite: Array) -> "Verifier":
        """For another composite over the same codebooks."""
        if composite is self.composite:
            return self
        other = evolve(self)
        other._take(composite)
        return other

    def _take(self, composite: Array) -> None:
        self.composite, self._power = composite, float(np.vdot(composite, composite).real)
        is_signs = self.bits and abs(composite[0]) == 1 and is_bipolar(composite)
        self._signs = as_integers(composite[None])[0] if is_signs else None
        self._checks: dict[Indices, Check] = {}

    @property
    def is_bipolar(self) -> bool:
        """Whether it has the bits of the composite and of all code vectors."""
        return self._signs is not None

    @cached_property
    def is_flat(self) -> bool:
        """Whether all components of the code vectors have one magnitude."""
        return bool(self.bits) or all(kurtosis(book[0]) < FLAT for book in self.codebooks)

    def chance(self, probability: float, dimension: float | None = None) -> float:
        """The similarity that the best of all M unrelated tuples exceeds with at most this probability."""
        return self.algebra.chance(dimension or self.dimension, self.combinations, probability)

    def by_chance(self, indices: Indices) -> tuple[float, float]:
        """A tuple's similarity in standard deviations of chance, and how likely the best of M is to reach it."""
        vector = self.product(indices)
        score, dimension = similarity(vector, self.composite), self.effective_dimension(vector)
        expected = self.combinations * self.algebra.tail(dimension, score)
        return score * math.sqrt(dimension * self.algebra.degrees_of_freedom), -math.expm1(-expected)

    def effective_dimension(self, vector: Array) -> float:
        """Where a few large components carry a match, it is as likely by chance as one between shorter vectors."""
        if self.is_flat:
            return self.dimension
        terms = np.abs(vector * self.composite)
        return min(self.dimension, self._power * np.vdot(vector, vector).real / max(terms @ terms, TINY))

    def product(self, indices: Indices) -> Array:
        return self.algebra.bind(book[index] for book, index in zip(self.codebooks, indices, strict=True))

    def screen(self, indices: Indices) -> float:
        """The similarity of `check` up to rounding, at a small part of its cost."""
        if self.bits and (differing := self._signs) is not None:
            for rows, index in zip(self.bits, indices, strict=True):
                differing ^= rows[index]
            return abs(1 - 2 * differing.bit_count() / self.dimension)
        vector = self.product(indices)
        power = float(np.vdot(vector, vector).real) * self._power
        return abs(complex(np.vdot(vector, self.composite))) / math.sqrt(power + TINY)

    def check(self, indices: Indices) -> Check:
        """`assess`, remembered."""
        if indices not in self._checks:
            if len(self._checks) == REMEMBERED:
                self._checks = {}
            self._checks[indices] = self.assess(indices)
        return self._checks[indices]

    def assess(self, indices: Indices) -> Check:
        """Verified if the product is the composite, or is far above chance and clearly ahead of its neighbors."""
        vector, found = self.product(indices), Product(indices, (0.0,) * len(indices))
        cosine = self.cosine(vector)
        if (score := abs(cosine)) >= EXACT:
            return Check(min(score, 1.0), self._aligned(found, cosine))
        if not score > self.threshold:
            return Check(score)
        dimension = self.effective_dimension(vector)
        if not score > self.chance(FALSE_ALARM, dimension):
            return Check(score)
        target = self.composite
        if self.grids.steps:
            found = self.grids.snapped(target, self.grids.climbed(target, found))
            target = (
                self.algebra.unbind(target, shift) if (shift := self.grids.shift(found.offsets)) else target
            )
            cosine = overlap(self.product(found.indices), target)
        if rival := self._rival_of(found.indices, target, dimension):
            return Check(score, None, rival)
        return Check(score, self._aligned(found, cosine))

    def cosine(self, vector: Array) -> complex:
        """With the composite. Telling whether a close match is exact takes 64 bits."""
        if vector.tobytes() == self.composite.tobytes():
            return 1.0
        cosine = overlap(vector, self.composite)
        if abs(cosine) > 0.999:
            return overlap(vector.astype(np.complex128), self.composite.astype(np.complex128))
        return cosine

    def _aligned(self, found: Product, cosine: complex) -> Product:
        """Magnitudes cannot tell v from −v. If a codebook holds both, the product should be b, and not −b."""
        if cosine.real > 0.99 * abs(cosine):
            return found
        choices = []
        for book, index in zip(self.codebooks, found.indices, strict=True):
            turns = (book @ book[index].conj()).conj() / self.dimension
            twins = sorted(np.flatnonzero(np.abs(turns) > TWINS).tolist(), key=lambda at: at != index)
            choices.append([(at, complex(turns[at])) for at in twins])
        best = max(
            islice(product(*choices), MOST_TWIN_TUPLES),
            key=lambda twins: round((cosine * math.prod(turn for _, turn in twins)).real, 3),
        )
        return Product(tuple(at for at, _ in best), found.offsets)

    def _rival_of(self, indices: Indices, target: Array, dimension: float) -> Indices | None:
        """A related tuple that the noise could have made the best. Along a grid, the peak is known already."""
        vector = self.product(indices)
        score, freedom = similarity(vector, target), dimension * self.algebra.degrees_of_freedom
        free = [factor for factor in range(len(indices)) if factor not in self.grids.steps]
        for changed in (*combinations(free, 1), *combinations(free, 2)):
            for rival in self._neighbors(indices, changed, target):
                other = self.product(rival)
                rival_score, likeness = similarity(other, target), similarity(other, vector)
                # A rival that is unrelated to the product is chance, or another term of a sum.
                if UNRELATED / math.sqrt(dimension) <= likeness < EXACT:
                    deviation = math.sqrt(max(1 - score**2, LEAST_NOISE_POWER) * 2 * (1 - likeness) / freedom)
                    if score - rival_score < LEAD * deviation:
                        return rival
        return None

    def _neighbors(self, indices: Indices, changed: tuple[int, ...], target: Array) -> Iterator[Indices]:
        """The few best tuples that differ from `indices` only in the one or two `changed` factors."""
        *outer, inner = sorted(changed, key=lambda factor: len(self.codebooks[factor]))
        kept = [book[indices[factor]] for factor, book in enumerate(self.codebooks) if factor not in changed]
        rest = self.algebra.unbind(target, kept) if kept else target
        book, entries = self.codebooks[inner], np.zeros(1, int)
        if outer:
            affordable = max(4, int(PAIR_BUDGET / book.size))
            matches = np.abs(self.codebooks[outer[0]] @ (rest.conj() * book[indices[inner]]))
            entries = np.argsort(-matches)[:affordable]
            rest = rest * self.codebooks[outer[0]][entries].conj()
        table = np.abs(np.atleast_2d(rest).conj() @ book.T)
        best = np.argpartition(-table, min(4, table.size - 1), axis=None)[:4]
        for row, column in zip(*np.unravel_index(best, table.shape), strict=True):
            neighbor = swapped(indices, inner, int(column))
            yield swapped(neighbor, outer[0], int(entries[row])) if outer else neighbor


class UnrelatedVerifier(Verifier):
    """For a code of our own making: any two products are the same or unrelated, and their weights are positive.

    So a tuple has no rivals to look for, which saves most of the cost of a check.
    """

    def admits(self, indices: Indices) -> bool:
        """Whether the tuple can be an answer at all."""
        return True

    def assess(self, indices: Indices) -> Check:
        cosine = self.cosine(self.product(indices))
        is_there = cosine.real > min(self.threshold, EXACT) and self.admits(indices)
        return Check(min(abs(cosine), 1.0), Product(indices, (0.0,) * len(indices)) if is_there else None)
