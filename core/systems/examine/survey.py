"""Examining the codebooks: how alike their vectors are, within one and between two."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from ...arrays import Array
from ...engine.displays import pooled
from ...vectors.algebra import similarity
from ..factorize.problem import Problem
from .case import Finding, Likeness
from .grids import step_of

# A side of the table that is kept for display.
SHOWN_CELLS = 128
# Multiplications for one codebook's table, about a second, and the most entries that memory allows it.
BUDGET, MOST_COMPARED = 2e10, 4096
# Copies stay above this after rounding, and neighboring fractional powers below.
DUPLICATE = 0.9999
LISTED = 3


def likeness(codebook: Array) -> Likeness:
    """G = |X Xᴴ| / N, for code vectors as long as a phasor vector."""
    dimension = codebook.shape[1]
    rows = codebook[: min(MOST_COMPARED, int(math.sqrt(BUDGET / dimension)))]
    table = np.abs(rows @ rows.conj().T) / dimension
    between = np.triu(table, 1)
    pairs = len(rows) * (len(rows) - 1) / 2
    # Each copy is listed once, with the first vector that it equals.
    copies = np.flatnonzero((between > DUPLICATE).any(0))
    return Likeness(
        pooled(pooled(table, SHOWN_CELLS), SHOWN_CELLS, axis=0),
        len(rows),
        math.sqrt(float(np.vdot(between, between)) / max(pairs, 1)),
        1 / math.sqrt(dimension),
        tuple((int((between[:, copy] > DUPLICATE).argmax()), int(copy)) for copy in copies),
    )


def notes_on(problem: Problem, likenesses: Sequence[Likeness]) -> Iterator[Finding]:
    for factor, book, found in zip(problem.factors, problem.codebooks, likenesses, strict=True):
        if found.duplicates:
            pairs = ", ".join(
                f"{factor.labels[a]} = {factor.labels[b]}" for a, b in found.duplicates[:LISTED]
            )
            more = f" and {len(found.duplicates) - LISTED} more" * (len(found.duplicates) > LISTED)
            text = f"In {factor.name}, {pairs}{more}, up to sign or phase. No search can tell them apart."
            yield Finding("duplicates", f"{factor.name} has duplicates", text)
        if _is_correlated(found):
            cause = "as fractional powers are" if step_of(book) is not None else "which lowers the capacity"
            text = (
                f"The code vectors of {factor.name} are correlated, {cause}: their typical similarity is "
                f"{found.typical:.2f}, where chance gives {found.chance:.2f}."
            )
            yield Finding("correlated", f"{factor.name} is correlated", text)
    for (one, first), (other, second) in combinations(zip(problem.names, problem.codebooks, strict=True), 2):
        if first.shape == second.shape and similarity(first, second) > DUPLICATE:
            text = f"{one} and {other} are the same codebook, so their two answers can be swapped."
            yield Finding("shared-codebook", "A codebook is used twice", text)
            return


def _is_correlated(found: Likeness) -> bool:
    """Beyond what duplicates account for, and beyond the scatter of so few pairs."""
    pairs = max(found.compared * (found.compared - 1) / 2, 1)
    power = found.typical**2 - len(found.duplicates) / pairs
    return power > found.chance**2 * (2 + 12 / math.sqrt(pairs))
