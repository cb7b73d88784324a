"""Explaining away in vectors: a composite as a weighted sum of products.

After each find all weights are fitted anew: r = b − Σ wₖ pₖ with w = argmin ‖r‖.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, evolve, swapped
from ..engine.contract import Event, RandomKey
from ..vectors.algebra import rms, unit_rms
from .explaining import Decision, Phase
from .grids import Product
from .search import Search
from .searches import Searches
from .state import SearchState
from .verification import NEGLIGIBLE

MOST_PRODUCTS, MOST_SWEEPS = 16, 20
# A residual is easier to factor than the whole was, unless it is noise. So its search gets a short budget.
LEAST_BUDGET, BUDGET_RATIO = 100, 10


@dataclass(frozen=True)
class Sum:
    products: tuple[Product, ...] = ()
    subtracted: int = 0
    """How many of them are missing from the composite that the present search works on."""
    first: SearchState | None = None
    """How the search of the whole composite ended, once it is solved."""


class Fit(NamedTuple):
    weights: Array
    residual: Array
    explained: float
    """The share of the composite's power."""


class SumExplainer:
    def __init__(self, searches: Searches, composite: Array, most: int = MOST_PRODUCTS) -> None:
        self.searches, self.composite, self.most = searches, composite, most
        self.whole = searches.on(composite)
        """The search of the whole composite."""
        self.verifier = self.whole.verifier
        self._unit = unit_rms(composite)
        self._fits: dict[tuple[Product, ...], Fit] = {}
        self._later: dict[tuple[tuple[Product, ...], int], Search] = {}

    def fit(self, products: tuple[Product, ...]) -> Fit:
        if not (fit := self._fits.get(products)):
            _keep(self._fits, products, fit := self._fitted(products))
        return fit

    def _fitted(self, products: tuple[Product, ...]) -> Fit:
        verifier, composite = self.verifier, self.composite
        vectors = np.array(list(map(verifier.grids.vector, products)))
        if vectors.tobytes() == composite.tobytes():
            return Fit(np.ones(1, composite.dtype), np.zeros_like(composite), 1.0)
        if len(vectors) == 1:
            weights = np.vecdot(vectors, composite) / np.vecdot(vectors, vectors).real
        else:
            weights = np.linalg.lstsq(vectors.T, composite)[0]
        residual = composite - verifier.algebra.bundle(vectors, weights)
        return Fit(weights, residual, 1 - (rms(residual) / rms(composite)) ** 2)

    def explained(self, products: tuple[Product, ...]) -> float:
        return self.fit(products).explained if products else 0.0

    def residual(self, explanation: Sum) -> Array:
        subtracted = explanation.products[: explanation.subtracted]
        return unit_rms(self.fit(subtracted).residual) if subtracted else self._unit

    def search(self, explanation: Sum) -> Search:
        first = explanation.first
        if not (first and explanation.subtracted):
            return self.whole
        budget = max(LEAST_BUDGET, BUDGET_RATIO * ((first.concluded_at or 0) - first.budget_from))
        which = explanation.products[: explanation.subtracted], budget
        if which not in self._later:
            _keep(self._later, which, self.searches.on(self.residual(explanation), budget))
        return self._later[which]

    def first(self, key: RandomKey) -> Decision[Sum]:
        return Decision(Sum(), self.whole.start(self._unit, key), "search")

    def check(self, explanation: Sum, ended: SearchState, key: RandomKey) -> Decision[Sum]:
        first = explanation.first
        if not ended.solved:
            return _back_to(first, explanation, ended) if first else Decision(explanation, ended, "end")
        if any(product.indices == ended.best for product in explanation.products):
            return Decision(explanation, ended, "end")
        found = self.search(explanation).verifier.check(ended.best).found
        products = self._refined(
            (*explanation.products, found or Product(ended.best, (0.0,) * len(ended.best)))
        )
        is_complete = len(products) == self.most or self.explained(products) > 1 - NEGLIGIBLE
        return Decision(
            Sum(products, explanation.subtracted, first or ended), ended, "end" if is_complete else "subtract"
        )

    def _refined(self, products: tuple[Product, ...]) -> tuple[Product, ...]:
        """The products shift each other's peaks along a grid. So each is placed anew without the others, in turn."""
        grids = self.verifier.grids
        if not grids.steps or len(products) == 1:
            return products

        def moved(move: Callable[[Array, Product], Product]) -> tuple[Product, ...]:
            each = products
            for number, product in enumerate(products):
                fit = self.fit(each)
                each = swapped(
                    each, number, move(fit.residual + fit.weights[number] * grids.vector(product), product)
                )
            return each

        for _ in range(MOST_SWEEPS):
            left, products = 1 - self.explained(products), moved(grids.climbed)
            if 1 - self.explained(products) > 0.98 * left:
                break
        return moved(grids.snapped)

    def subtract(self, explanation: Sum, ended: SearchState, key: RandomKey) -> Decision[Sum]:
        explanation = evolve(explanation, subtracted=len(explanation.products))
        search = self.search(explanation).start(self.residual(explanation), key, ended)
        events = (Event("accept", f"product {explanation.subtracted} is explained away"),)
        return Decision(explanation, evolve(search, events=events, cost=ended.cost), "search")

    def reopen(self, explanation: Sum, edited: SearchState, was: Phase) -> Decision[Sum]:
        """What the edited search had found, it must find again."""
        kept = explanation.subtracted
        return Decision(
            Sum(explanation.products[:kept], kept, explanation.first if kept else None), edited, "search"
        )


def _keep(cache: dict[Any, Any], key: Any, value: Any) -> None:
    """The last few only. `lru_cache` on a method would tie each trial of a batch into a reference cycle."""
    if len(cache) > 3:
        del cache[next(iter(cache))]
    cache[key] = value


def _back_to(first: SearchState, explanation: Sum, failed: SearchState) -> Decision[Sum]:
    """End on the first product, which is worth more to look at than a search of noise."""
    events = (Event("reject", "no further product is found in what is left"),)
    now = failed.iteration
    shown = evolve(first, iteration=now, started_at=now, events=events, cost=failed.cost)
    return Decision(evolve(explanation, subtracted=0), shown, "end")
