"""Examining the codebooks: how alike their vectors are, within one and between two."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations

import numpy as np

from ..arrays import Array
from ..engine.displays import pooled
from ..resonator.grids import step_of
from ..resonator.problem import Problem
from ..resonator.whitening import AS_GOOD_AS_RANDOM, SAMPLED
from ..vectors.algebra import similarity
from .findings import Finding

# The table that is shown: the most cells a side, and the most multiplications, about 20 ms.
SHOWN_CELLS, SHOWN_WORK = 128, 3e8
# The typical similarity is that among so many code vectors, and copies are looked for by so many components.
SAMPLED_ROWS, SAMPLED_COMPONENTS = 32, 65
# Multiplications for the table of the code vectors that agree in those components, about a second.
MOST_WORK = 2e10
# Copies stay above this after rounding, and neighboring fractional powers below.
DUPLICATE = 0.9999
LISTED = 3


class Likeness:
    """How alike the code vectors of one codebook are. They must be as long as a phasor vector."""

    def __init__(self, codebook: Array, correlation: float | None = None) -> None:
        """If someone has its `correlation` already, that spares most codebooks a second look."""
        self._codebook, (size, dimension) = codebook, codebook.shape
        self.chance = 1 / math.sqrt(dimension)
        self.compared = min(size, max(SAMPLED_ROWS, int(math.sqrt(SHOWN_WORK / dimension))))
        """How many code vectors `matrix` covers."""
        known = math.inf if correlation is None or size > SAMPLED else correlation
        # One copy alone would add 2 to the sum of all squared cosines.
        is_without_copies = size <= SAMPLED_ROWS and known * size * (size - 1) / dimension < 1.99
        self.duplicates = () if is_without_copies else _duplicates(codebook)
        # The margin allows for the scatter of so few pairs.
        self.is_correlated = known > AS_GOOD_AS_RANDOM and self.typical**2 > self.chance**2 * (
            2 + 12 / math.sqrt(max(len(self._distinct) / 2, 1))
        )

    @cached_property
    def _distinct(self) -> Array:
        """Cosines between different code vectors."""
        # Neither the first few nor evenly spaced ones are typical of fractional powers.
        sample = np.argsort(np.arange(len(self._codebook)) ** 2 * 2**0.5 % 1)[:SAMPLED_ROWS]
        table = _cosines(self._codebook[sample])
        return table[table <= DUPLICATE]

    @cached_property
    def typical(self) -> float:
        """The root mean square of the cosines between different code vectors."""
        return math.sqrt(float(self._distinct @ self._distinct) / max(len(self._distinct), 1))

    @cached_property
    def matrix(self) -> Array:
        """|cosine| of every pair. In a large codebook a cell holds the largest of several."""
        return pooled(pooled(_cosines(self._codebook[: self.compared]), SHOWN_CELLS), SHOWN_CELLS, axis=0)


def _cosines(rows: Array) -> Array:
    return np.abs(rows @ rows.conj().T) / rows.shape[1]


def _duplicates(codebook: Array) -> tuple[tuple[int, int], ...]:
    """Each copy, after the first vector that it equals. Only vectors with the same few signs are compared."""
    some = codebook[:, :: 1 + (codebook.shape[1] - 1) // SAMPLED_COMPONENTS]
    # Products of neighboring components do not depend on a vector's overall sign or phase.
    signs = np.packbits((some[:, 1:] * some[:, :-1].conj()).real > 1e-4, axis=1)
    alike = defaultdict(list)
    for index, pattern in enumerate(map(bytes, signs)):
        alike[pattern].append(index)
    pairs = []
    for group in (group for group in alike.values() if len(group) > 1):
        group = group[: min(4096, int(math.sqrt(MOST_WORK / codebook.shape[1])))]
        equal = np.triu(_cosines(codebook[group]) > DUPLICATE, 1)
        pairs += [(group[equal[:, copy].argmax()], group[copy]) for copy in np.flatnonzero(equal.any(0))]
    return tuple(sorted(pairs, key=lambda pair: pair[1]))


def notes_on(problem: Problem, likenesses: Sequence[Likeness]) -> Iterator[Finding]:
    for factor, book, found in zip(problem.factors, problem.codebooks, likenesses, strict=True):
        if found.duplicates:
            pairs = ", ".join(
                f"{factor.labels[a]} = {factor.labels[b]}" for a, b in found.duplicates[:LISTED]
            )
            more = f" and {len(found.duplicates) - LISTED} more" * (len(found.duplicates) > LISTED)
            text = f"In {factor.name}, {pairs}{more}, up to sign or phase. No magnitude can tell them apart."
            yield Finding("duplicates", f"{factor.name} has duplicates", text)
        if found.is_correlated:
            cause = "as fractional powers are" if step_of(book) is not None else "which lowers the capacity"
            text = (
                f"The code vectors of {factor.name} are correlated, {cause}: their typical similarity is "
                f"{found.typical:.2f}, where chance gives {found.chance:.2f}."
            )
            yield Finding("correlated", f"{factor.name} is correlated", text)
    for (one, first), (other, second) in combinations(zip(problem.names, problem.codebooks, strict=True), 2):
        is_like = (
            first.shape == second.shape and abs(np.vdot(first[0], second[0])) > DUPLICATE * first.shape[1]
        )
        if is_like and similarity(first, second) > DUPLICATE:
            text = f"{one} and {other} are the same codebook, so their two answers can be swapped."
            yield Finding("shared-codebook", "A codebook is used twice", text)
            return
