"""Explaining away: find one product, subtract it from the composite, and search what is left.

After each find all weights are fitted anew: r = b − Σ wₖ pₖ with w = argmin ‖r‖.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...arrays import Array, evolve
from ...engine.contract import Dice, Event, Intervention
from ...vectors.algebra import rms, similarity, unit_rms
from ..factorize.problem import Problem
from ..factorize.state import FactorizeState
from ..factorize.system import Factorizer
from ..factorize.verify import Check, Indices, Verifier
from .grids import offsets_of, shifted, step_of

MOST_PARTS = 16
# Two products are unrelated if their similarity is within this many deviations of chance, 1/√N.
UNRELATED = 3.5
# An entry is the nearest to a point within half a step, as far as the search for it can tell.
NEAREST = 0.505
# A remainder with less of the composite's power than this is rounding.
NEGLIGIBLE = 1e-3
# What is left is easier to factor than the whole was, unless it is noise. So its search is kept short.
LEAST_BUDGET, BUDGET_RATIO = 100, 10


class PartVerifier(Verifier):
    """Also accepts one product of several, and the entry nearest to a point between two."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.steps = [step_of(book) for book in problem.codebooks]

    def _threatens(self, rival: Array, product: Array, score: float) -> bool:
        # A rival that is unrelated to the product, and still far above chance, is in the composite as well.
        is_unrelated = similarity(rival, product) < UNRELATED / math.sqrt(self.dimension)
        return not is_unrelated and super()._threatens(rival, product, score)

    def _check(self, indices: Indices) -> Check:
        check = super()._check(indices)
        if check.rival is None or all(step is None for step in self.steps):
            return check
        product = self.product(indices)
        offsets = offsets_of(self.composite, product, self.steps)
        is_exact = similarity(shifted(product, self.steps, offsets), self.composite) > 1 - NEGLIGIBLE / 2
        return Check(check.similarity, True) if is_exact and max(map(abs, offsets)) < NEAREST else check


@dataclass(frozen=True)
class Part:
    indices: Indices
    offsets: tuple[float, ...]
    """In a codebook of fractional powers, how far it lies from the entry."""


@dataclass(frozen=True)
class Peeling:
    """The search that is under way, and the products that were found before it."""

    search: FactorizeState
    parts: tuple[Part, ...] = ()
    removed: int = 0
    """How many of the parts are missing from the composite that `search` works on."""
    first: FactorizeState | None = None
    """How the search of the whole composite ended, once it has."""
    finished: bool = False


class Peeler:
    """Steps one search after another, each on what the products so far leave unexplained."""

    def __init__(self, factorizer: Factorizer) -> None:
        self._factorizer, self.problem = factorizer, factorizer.problem
        self.fitted, self._without = lru_cache(4)(self._fitted), lru_cache(4)(self._build_without)
        self.verifier = PartVerifier(self.problem)

    def searcher(self, peeling: Peeling | None = None) -> Factorizer:
        """The system of the present search, or with None of the first."""
        return self._without(peeling.parts[: peeling.removed] if peeling else ())

    def _build_without(self, parts: tuple[Part, ...]) -> Factorizer:
        composite = unit_rms(self.fitted(parts)[1]) if parts else self.problem.composite
        return self._factorizer.on(composite, PartVerifier)

    def _fitted(self, parts: tuple[Part, ...]) -> tuple[Array, Array]:
        """The parts' weights, and the remainder."""
        verifier, composite = self.verifier, self.problem.composite
        products = np.stack(
            [shifted(verifier.product(p.indices), verifier.steps, p.offsets) for p in parts], axis=1
        )
        weights = np.linalg.lstsq(products, composite)[0]
        return weights, composite - products @ weights

    def explained(self, parts: tuple[Part, ...]) -> float:
        """The share of the composite's power."""
        return 1 - (rms(self.fitted(parts)[1]) / rms(self.problem.composite)) ** 2 if parts else 0.0

    def start(self, dice: Dice) -> Peeling:
        return Peeling(self.searcher().start(dice))

    def step(self, peeling: Peeling, dice: Dice) -> Peeling:
        if peeling.search.done:
            return self._next_search(peeling, dice)
        search, first = self.searcher(peeling).step(peeling.search, dice), peeling.first
        if search.done and search.solved:
            return self._with_part(evolve(peeling, search=search, first=first or search))
        if not first:
            return evolve(peeling, search=search, finished=search.done)
        budget = max(LEAST_BUDGET, BUDGET_RATIO * ((first.concluded_at or 0) - first.budget_from))
        is_spent = search.iteration >= search.budget_from + budget and not search.solved
        if search.done or search.audit or is_spent:
            events = (Event("reject", "no further product is found in what is left"),)
            back = evolve(first, iteration=search.iteration, search_from=search.iteration, events=events)
            return evolve(peeling, search=back, removed=0, finished=True)
        return evolve(peeling, search=search)

    def _with_part(self, peeling: Peeling) -> Peeling:
        verifier, best = self.searcher(peeling).judge.verifier, peeling.search.best
        if any(part.indices == best for part in peeling.parts):
            return evolve(peeling, finished=True)
        offsets = offsets_of(verifier.composite, verifier.product(best), self.verifier.steps)
        parts = (*peeling.parts, Part(best, offsets))
        finished = self.explained(parts) > 1 - NEGLIGIBLE or len(parts) == MOST_PARTS
        return evolve(peeling, parts=parts, finished=finished)

    def _next_search(self, peeling: Peeling, dice: Dice) -> Peeling:
        peeling, now = evolve(peeling, removed=len(peeling.parts)), peeling.search.iteration
        events = (Event("accept", f"product {peeling.removed} is explained away"),)
        search = self.searcher(peeling).start(dice)
        search = evolve(
            search, iteration=now, budget_from=now, search_from=now, closes="stage", events=events
        )
        return evolve(peeling, search=search)

    def intervene(self, peeling: Peeling, intervention: Intervention | None, dice: Dice) -> Peeling:
        removed = peeling.removed
        search = self.searcher(peeling).intervene(peeling.search, intervention, dice)
        return Peeling(search, peeling.parts[:removed], removed, peeling.first if removed else None)
