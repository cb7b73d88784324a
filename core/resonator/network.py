"""The resonator network: codebooks under a rule, and the one loop that updates their estimates."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Array, evolve, swapped
from ..engine.contract import Event, Factor, RandomKey
from ..vectors.algebra import TINY, rms
from ..vectors.codebooks import Codebook
from ..vectors.models.base import Algebra
from ..vectors.models.phasor import PHASOR
from .readout import LOCK_UPDATES, dominates, held_after, one_hot, strongest
from .rule import Rule
from .stages import FactorStages
from .state import MATCH, NORMALIZE, PROJECT, SELECT, STAGES, UNBIND, Constraints, FactorState, Network
from .update import Update, checked_memory, checked_result

Factors = tuple[FactorState, ...]
Estimates = tuple[Array, ...] | None
ALL_STAGES = frozenset(range(len(STAGES)))


class Resonator:
    """With `signed`, only positive real activations count as evidence. `bound` are the factors whose product is
    the composite, if not all are: a hierarchical resonator has further ones in a frame of their own.
    """

    def __init__(
        self,
        factors: Sequence[Factor],
        codebooks: Sequence[Codebook],
        rule: Rule,
        algebra: Algebra = PHASOR,
        *,
        order: Sequence[int] | None = None,
        whiteners: Sequence[Array | None] | None = None,
        signed: bool = False,
        stages_type: type[FactorStages] = FactorStages,
        bound: Sequence[int] | None = None,
    ) -> None:
        self.factors, self.codebooks, self.rule = tuple(factors), tuple(codebooks), rule
        self.algebra, self.signed = algebra, signed
        self.names = tuple(factor.name for factor in factors)
        self.order = tuple(order or range(len(codebooks)))
        # Binding the smallest estimates first keeps the products small for as long as possible.
        self.bound = sorted(bound or range(len(codebooks)), key=lambda at: math.prod(codebooks[at].shape))
        self.others = [[other for other in self.bound if other != own] for own in range(len(codebooks))]
        shapes = {codebooks[index].shape for index in self.bound}
        self.grid = np.broadcast_shapes(*shapes) if len(shapes) > 1 else shapes.pop()
        self.dimension = math.prod(self.grid)
        self.stages = tuple(
            stages_type(codebook, rule, algebra, self.dimension, len(codebooks), whitener)
            for codebook, whitener in zip(codebooks, whiteners or [None] * len(codebooks), strict=True)
        )

    # The update

    def update(
        self,
        network: Network,
        key: RandomKey,
        *,
        whole: bool = False,
        stages: Sequence[FactorStages] | None = None,
    ) -> Network:
        """x̂ ← g(X · select(Xᴴ(b ⊙ conj(others)))): its next stage or, with `whole`, the rest of the iteration.

        Both give the same bits. `stages` may stand in for the resonator's own, to compute the same more quickly.
        """
        factors, signal, previous, turn = network.factors, network.signal, network.previous, network.turn
        constraints, due = network.constraints, ALL_STAGES if whole else (network.stage,)
        if turn == network.stage == 0 and self.rule.order == "at-once":
            previous = tuple(factor.estimate for factor in factors)

        for number, index in enumerate(self.order[turn:] if whole else (self.order[turn],)):
            own, factor = (stages or self.stages)[index], factors[index]
            new: dict[str, Any] = {}
            if UNBIND in due:
                signal = own.unbind(
                    network.composite, self._others(index, factors, previous), constraints.alive
                )
            if MATCH in due and signal is not None:
                new["activations"] = own.match(signal)
            if SELECT in due:
                own_key = key.later(number * len(STAGES) + SELECT) if whole else key
                self._select(new, index, factors, previous, constraints, own_key)
                signal = None
            if PROJECT in due:
                signal = own.project(new.get("weights", factor.weights))
            if NORMALIZE in due and signal is not None:
                if constraints.clamps[index] is None:
                    new["estimate"] = own.normalize(signal)
                signal, turn = None, (turn + 1) % len(factors)
                previous = previous if turn else None
            if new:
                factors = swapped(factors, index, evolve(factor, **new))

        stage = UNBIND if whole else (network.stage + 1) % len(STAGES)
        return evolve(network, factors=factors, turn=turn, stage=stage, signal=signal, previous=previous)

    def _others(self, index: int, factors: Factors, previous: Estimates) -> list[Array]:
        """The estimates that factor `index` unbinds: the newest or, under synchronous updates, the `previous`."""
        return [previous[at] if previous else factors[at].estimate for at in self.others[index]]

    def _select(
        self,
        new: dict[str, Any],
        index: int,
        factors: Factors,
        previous: Estimates,
        constraints: Constraints,
        key: RandomKey,
    ) -> None:
        """Add the weights and the winner to the `new` fields of a factor's state."""
        stages, factor = self.stages[index], factors[index]
        winner, allowed = constraints.clamps[index], constraints.allowed[index]
        if winner is None:
            scores = new.get("activations", factor.activations)
            new["weights"], new["adaptation"] = stages.select(
                scores, factor.weights, factor.adaptation, key, allowed, factor.held
            )
            if stages.recipe:
                new |= self._by_recipe(
                    factor, index, new["weights"], self._others(index, factors, previous), key
                )
                # A descent method's answer is its coefficients; the activations are only their gradient.
                new["weights"] = scores = new["weights"] if allowed is None else new["weights"] * allowed
            winner = strongest(self.evidence(scores), allowed)
        else:
            new["weights"] = one_hot(stages.codebook.size, winner)
        new["winner"], new["held"] = winner, held_after(factor, winner)

    def _by_recipe(
        self, factor: FactorState, index: int, selected: Array, others: Sequence[Array], key: RandomKey
    ) -> dict[str, Any]:
        recipe = self.stages[index].recipe
        assert recipe and recipe.update
        # Another rule's memory means nothing to this one. States never change, so the rule is given copies.
        is_own = factor.memory_of == recipe.name
        update = Update(
            activations=selected * (1 / math.sqrt(self.dimension)),
            weights=factor.weights.copy(),
            memory=factor.memory.copy() if is_own and factor.memory is not None else None,
            iteration=factor.updates if is_own else 0,
            factor=index,
            dimension=self.dimension,
            _codebook=self.codebooks[index],
            _others=lambda: self.algebra.bind(others),
            _key=key,
        )
        parameters = self.rule.model_extra or {}
        weights = checked_result(recipe.name, recipe.update, update, factor.activations, **parameters)
        memory = checked_memory(recipe.name, update.memory)
        return {
            "weights": weights,
            "memory": memory,
            "memory_of": recipe.name,
            "updates": update.iteration + 1,
        }

    # The start

    def start(
        self,
        composite: Array,
        key: RandomKey,
        constraints: Constraints | None = None,
        priors: Sequence[Array | None] | None = None,
    ) -> Network:
        """Each factor as a mixture of its code vectors. `priors` scale the weights of the mixtures."""
        is_even = self.rule.start != "random" and not constraints and not priors
        constraints = constraints or Constraints.none(len(self.stages))
        factors = self._even_mixtures if is_even else self._mixtures(key, constraints, priors)
        return Network(composite, factors, constraints)

    @cached_property
    def _even_mixtures(self) -> tuple[FactorState, ...]:
        """They are the same for every composite, so a batch computes them once."""
        return self._mixtures(RandomKey(0), Constraints.none(len(self.stages)), None)

    def _mixtures(
        self, key: RandomKey, constraints: Constraints, priors: Sequence[Array | None] | None
    ) -> tuple[FactorState, ...]:
        factors = []
        for index, (stages, clamp) in enumerate(zip(self.stages, constraints.clamps, strict=True)):
            size = stages.codebook.size
            is_random = self.rule.start == "random"
            weights = key.rng.random(size, np.float32) if is_random else np.ones(size, np.float32)
            for scale in (constraints.allowed[index], priors[index] if priors else None):
                weights = weights if scale is None else weights * scale
            if stages.recipe and stages.recipe.on_simplex:
                weights = np.abs(weights) / np.abs(weights).sum()
            weights = weights if clamp is None else one_hot(size, clamp)
            estimate = self.estimate(index, weights)
            factors.append(FactorState(estimate, np.zeros(size, estimate.dtype), weights, clamp or 0))
        return tuple(factors)

    # Reading a network

    def estimate(self, index: int, weights: Array) -> Array:
        """g(Xw)"""
        return self.stages[index].normalize(self.stages[index].project(weights))

    def unbound(self, network: Network, index: int) -> Array:
        """The input of factor `index`: b ⊙ conj(others)."""
        others = self._others(index, network.factors, network.previous)
        return self.stages[index].unbind(network.composite, others, network.constraints.alive)

    def product(self, network: Network) -> Array:
        return self.algebra.bind(network.factors[index].estimate for index in self.bound)

    def energy(self, network: Network) -> float:
        """E = −Re⟨b, x̂ ⊙ ŷ ⊙ ẑ⟩ / N, with every estimate scaled to the length of a phasor vector."""
        scale = math.prod(rms(network.factors[index].estimate) for index in self.bound) * self.dimension
        return -float(np.vdot(self.product(network), network.composite).real) / max(scale, TINY)

    def evidence(self, activations: Array) -> Array:
        """A solution is defined only up to phases that cancel between factors, so magnitudes decide."""
        return np.maximum(activations.real, 0) if self.signed else np.abs(activations)

    def is_locked(self, index: int, factor: FactorState) -> bool:
        return factor.held >= LOCK_UPDATES and dominates(factor)

    def locks(self, before: Network, after: Network) -> tuple[Event, ...]:
        """An event for each factor that has locked from one state to the next."""
        events = []
        for index, now in enumerate(after.factors if after.factors is not before.factors else ()):
            was = before.factors[index]
            if (
                now.weights is not was.weights
                and self.is_locked(index, now)
                and not self.is_locked(index, was)
            ):
                events.append(
                    Event("lock", f"{self.names[index]} locks on {self.factors[index].labels[now.winner]}")
                )
        return tuple(events)

    def last_stage(self, network: Network) -> tuple[int, int]:
        """The factor and the stage that were carried out last."""
        turn, stage = divmod(network.turn * len(STAGES) + network.stage - 1, len(STAGES))
        return self.order[turn], stage
