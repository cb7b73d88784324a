"""The five stages of one factor's update: x̂ ← g(X · select(Xᴴ(b ⊙ conj(others)))).

Vectors are (..., *grid) and activations (..., D); the leading axes are an optional batch.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np

from ..arrays import Array
from ..engine.contract import RandomKey
from ..vectors.algebra import TINY, noise_like
from ..vectors.codebooks import Codebook
from ..vectors.models.base import Algebra
from .recipes import PLAIN, Recipe
from .rule import Rule
from .update import checked_result

# A product of more estimates than this has nearly all its power in a few components, unless they are flattened.
MOST_UNFLATTENED = 8
# Under `tabu`, the shares of `breadth`, of `fatigue` and of its fading that apply.
TABU_BREADTH, TABU_FATIGUE, TABU_FADING = 0.28, 0.25, 0.125


class FactorStages:
    """One factor's codebook under one rule. `dimension` is N, and `factors` is F."""

    is_integer = False
    """Whether all vectors are ±1, and all sums whole numbers."""

    def __init__(
        self,
        codebook: Codebook,
        rule: Rule,
        algebra: Algebra,
        dimension: int,
        factors: int,
        whitener: Array | None = None,
    ) -> None:
        self.codebook, self.rule, self.dimension, self.factors = codebook, rule, dimension, factors
        self.algebra, self.whitener = algebra, whitener
        # NumPy multiplies short vectors by an array of their own type in half the time that a Python number takes.
        self._share = np.array(1 / dimension, np.float32)
        self._chances = np.array(math.sqrt(dimension), np.float32)
        recipe = getattr(rule, "recipe", None)
        self.recipe: Recipe | None = recipe if recipe and recipe.update else None
        """The rule's recipe, if it has code of its own."""
        further = vars(rule) if recipe else PLAIN
        self.breadth, self.thresholded = further["breadth"], further["threshold"]
        self.memory, self.echo = further["memory"], further["echo"]
        self.tabu = further["tabu"] and factors == 2 and rule.sparse
        self.keep, self.fatigue = self._keep(), self._fatigue()

    @property
    def is_classic(self) -> bool:
        """Whether `select` passes all activations on as they are, and `normalize` keeps only their phase or sign."""
        rule = self.rule
        shapes_weights = (
            rule.rectify or rule.sparse or rule.hardening or rule.sharpening != 1 or self.thresholded
        )
        shifts_weights = rule.fatigue or rule.noise or self.echo or self.whitener is not None
        return rule.normalization == "phase" and not (shapes_weights or shifts_weights or self.recipe)

    def quick(self) -> "FactorStages":
        """Stages that give the same numbers sooner, for one problem without a lesion."""
        return self

    def _keep(self) -> int:
        """K, chosen so that the other factors' mixtures span about `breadth` · N products."""
        size = self.codebook.size
        if self.tabu:
            # The partner of a tested entry stands √(N/K) above chance, and must be among the K strongest itself.
            tested = round(TABU_BREADTH * self.breadth * self.dimension)
            # Testing more than a sixth of a large codebook gains little, and loses weak matches in noise.
            return self.rule.keep or max(2, min(tested, max(size // 6, min(size // 2, 32))))
        spanning = round((self.dimension * self.breadth) ** (1 / (self.factors - 1)))
        if not self.echo:
            return self.rule.keep or max(2, min(spanning, size // 3))
        # Echo cancelling allows a larger K, which solves six factors three times as fast.
        # With few factors a smaller K is better at finding the weak match of a noisy composite.
        widest = min(max(4, size * self.factors // 12), 2 * size // 3)
        return self.rule.keep or max(2, min(spanning + 1, widest))

    @cached_property
    def _levels(self) -> dict[bool, float]:
        """For real and for complex activations, the level that K of the D exceed by chance."""
        share = min(self.keep / self.codebook.size, 0.5)
        if self.rule.rectify:
            level = -NormalDist().inv_cdf(share)
            return {False: level, True: level * math.sqrt(0.5)}
        return {False: -NormalDist().inv_cdf(share / 2), True: math.sqrt(-math.log(share))}

    def _fatigue(self) -> float:
        """κ. False resonances are weaker among more factors, and κ must stay well below a true match, √N."""
        # The echo grows with the number of factors, so cancelling it leaves fatigue less to do among many.
        scale = 3 / self.factors if self.echo else math.sqrt(3 / self.factors)
        return min(self.rule.fatigue * scale, 0.35 * math.sqrt(self.dimension))

    def unbind(self, composite: Array, others: Sequence[Array], alive: Array | None = None) -> Array:
        """u = b ⊙ conj(ŷ ⊙ ẑ ⊙ …), in the components that are `alive`."""
        unbound = self.algebra.unbind(composite, others)
        return unbound if alive is None else unbound * alive

    def match(self, unbound: Array) -> Array:
        """a = Xᴴu / N: 1 for a perfect match, and about 1/√N by chance."""
        return self.codebook.match(unbound) * self._share

    def select(
        self,
        activations: Array,
        previous: Array,
        adaptation: Array | None,
        key: RandomKey,
        allowed: Array | None = None,
        held: int | Array = 0,
    ) -> tuple[Array, Array | None]:
        """The weights w to pass on, in units of the chance activation, and the adaptation m to remember.

        The classic rule passes all. `held` counts the updates that the winner has won in a row. With ŵ the
        `previous` weights at unit length:

        m ← ŵ + memory · m,   z = √N a − fatigue · m,   z ← z − echo · ŵ ⟨ŵ, z⟩

        The other factors chose their entries to suit ŵ, so part of a is only ŵ coming back. The last step
        cancels that, as the Onsager term does in approximate message passing.

        Under `tabu`, m counts how often an entry was passed on of late, and is subtracted only to rank |z|.
        """
        rule = self.rule
        weights: Array = activations * self._chances
        if self.whitener is not None:
            weights = weights @ self.whitener
        if rule.fatigue or self.echo:
            last = previous * (1 / (np.sqrt(_inner(previous, previous).real) + TINY))
            if not self.tabu:
                adaptation = last if adaptation is None else last + self.memory * adaptation
                weights = weights - self.fatigue * adaptation
            if self.echo:
                weights = weights - last * (self.echo * _inner(last, weights))
        if rule.noise:
            weights = weights + rule.noise * noise_like(weights, key.rng)
        if allowed is not None:
            weights = weights * allowed
        if rule.rectify:
            weights = np.maximum(weights.real, 0)
        if self.thresholded:
            weights = weights * (np.abs(weights) > self._levels[np.iscomplexobj(activations)])
        if rule.sharpening != 1 or rule.hardening:
            weights = sharpened(
                weights, np.asarray(rule.sharpening + rule.hardening * held, np.float32)[..., None]
            )
        if rule.sparse and self.keep < self.codebook.size:
            strength = np.abs(weights)
            if self.tabu:
                tested = np.zeros_like(strength) if adaptation is None else np.abs(adaptation)
                strength = strength - TABU_FATIGUE * rule.fatigue * tested
                strength = strength if allowed is None else np.where(allowed, strength, -np.inf)
            ranked = strength.copy()
            ranked.partition(-self.keep)
            kept = strength >= (ranked[-self.keep] if ranked.ndim == 1 else ranked[..., -self.keep, None])
            weights = weights * kept
            if self.tabu:
                adaptation = kept + (1 - TABU_FADING * (1 - self.memory)) * tested
        return weights, adaptation if rule.fatigue and self.memory else None

    def project(self, weights: Array) -> Array:
        """p = Xw"""
        return self.codebook.mix(weights)

    def normalize(self, projected: Array) -> Array:
        """x̂ = g(p)"""
        if self.recipe and self.recipe.normalize:
            return checked_result(self.recipe.name, self.recipe.normalize, projected.copy(), projected)
        if self.rule.normalization == "phase":
            return self.algebra.normalize(projected)
        if self.rule.normalization == "none":
            return projected
        if self.factors > MOST_UNFLATTENED:
            sizes = np.abs(projected)
            projected = projected * np.maximum(sizes, TINY) ** (
                math.sqrt(MOST_UNFLATTENED / self.factors) - 1
            )
        if projected.ndim == 1:
            return projected * math.sqrt(
                len(projected) / max(float(np.vdot(projected, projected).real), TINY)
            )
        components = math.prod(self.codebook.shape)
        flat = projected.reshape(-1, components)
        scale = np.sqrt(components / np.maximum(np.vecdot(flat, flat).real, TINY))
        return (flat * scale[:, None]).reshape(projected.shape)


def _inner(first: Array, second: Array) -> Any:
    """⟨first, second⟩, in a shape that scales them. For one problem that is a plain number, which is quicker."""
    return np.vdot(first, second) if first.ndim == 1 else np.vecdot(first, second)[..., None]


def sharpened(weights: Array, exponent: Array) -> Array:
    """|w|ᵖ with each weight's phase, and the strongest weight, unchanged."""
    strength = np.abs(weights)
    return weights * (strength / np.maximum(strength.max(-1, keepdims=True), TINY)) ** (exponent - 1)
