"""The resonator network as a state machine that advances one stage at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...arrays import Array, evolve, swapped
from ...engine.contract import Dice, Event, Factor
from ...vectors.algebra import bind
from ...vectors.codebooks import Codebook
from .bits import BitStages, WholeStages
from .rule import Rule
from .stages import STAGES, FactorStages
from .update import Update, checked_memory, checked_result

UNBIND, MATCH, SELECT, PROJECT, NORMALIZE = range(len(STAGES))
# A factor is locked while one entry carries half of its weights' power and has won three updates in a row.
LOCK_SHARE = math.sqrt(0.5)
LOCK_UPDATES = 3


@dataclass(frozen=True)
class Belief:
    """What one factor holds."""

    estimate: Array
    activations: Array
    weights: Array
    winner: int = 0
    held: int = 0
    """For how many updates in a row the winner has won."""
    locked: bool = False
    tiredness: Array | None = None
    """A fading sum of the earlier weights, under a rule with memory."""
    updates: int = 0
    """Since the start. Only a rule with code of its own counts them, and keeps `notes`."""
    notes: Array | None = None
    noted_by: str = ""


@dataclass(frozen=True)
class Restraints:
    """What the user has done to the network. It outlasts restarts."""

    clamps: tuple[int | None, ...]
    allowed: tuple[Array | None, ...]
    """For each factor, False where a code vector is knocked out."""
    alive: Array | None = None
    """False where a component is knocked out."""


@dataclass(frozen=True)
class Network:
    composite: Array
    beliefs: tuple[Belief, ...]
    restraints: Restraints
    turn: int = 0
    """Which update of the iteration is under way."""
    stage: int = UNBIND
    """The stage that comes next."""
    signal: Array | None = None
    """The vector between two stages: unbound after `unbind` and `match`, projected after `project`."""
    heard: tuple[Array, ...] | None = None
    """When all factors update at once, the estimates of the last iteration."""


class Resonator:
    """Codebooks under a rule.

    With `signed`, only positive real activations count as evidence. `bipolar` promises that the composite and
    all code vectors are exactly ±1.
    """

    def __init__(
        self,
        factors: Sequence[Factor],
        codebooks: Sequence[Codebook],
        rule: Rule,
        *,
        order: Sequence[int] | None = None,
        whiteners: Sequence[Array | None] | None = None,
        signed: bool = False,
        bipolar: bool = False,
    ) -> None:
        self.factors, self.codebooks, self.rule, self.signed = tuple(factors), tuple(codebooks), rule, signed
        self.names = tuple(factor.name for factor in factors)
        self.order = tuple(order or range(len(codebooks)))
        self.grid = np.broadcast_shapes(*(codebook.shape for codebook in codebooks))
        self.dimension = math.prod(self.grid)
        self.stages = tuple(
            FactorStages(codebook, rule, self.dimension, len(codebooks), whitener)
            for codebook, whitener in zip(codebooks, whiteners or [None] * len(codebooks), strict=True)
        )
        self.is_whole = bipolar and all(stages.is_classic for stages in self.stages)
        """Whether all sums are whole numbers."""
        if self.is_whole:
            self.stages = tuple(map(WholeStages, self.stages))
        # Binding the smallest estimates first keeps the products small for as long as possible.
        by_size = sorted(range(len(codebooks)), key=lambda index: math.prod(codebooks[index].shape))
        self.others = tuple(
            tuple(other for other in by_size if other != own) for own in range(len(codebooks))
        )

    def start(
        self,
        composite: Array,
        dice: Dice,
        restraints: Restraints | None = None,
        priors: Sequence[Array | None] | None = None,
    ) -> Network:
        """`priors` scale each factor's starting weights."""
        nothing = (None,) * len(self.stages)
        restraints = restraints or Restraints(nothing, nothing)
        beliefs = []
        for stages, clamp, allowed, prior in zip(
            self.stages, restraints.clamps, restraints.allowed, priors or nothing, strict=True
        ):
            size = stages.codebook.size
            weights = (
                dice.rng.random(size, np.float32)
                if self.rule.start == "random"
                else np.ones(size, np.float32)
            )
            for scale in (allowed, prior):
                weights = weights if scale is None else weights * scale
            if stages.recipe and stages.recipe.on_simplex:
                weights = np.abs(weights) / np.abs(weights).sum()
            weights = weights if clamp is None else one_hot(size, clamp)
            estimate = stages.normalize(stages.project(weights))
            beliefs.append(Belief(estimate, np.zeros(size, composite.dtype), weights, clamp or 0))
        return Network(composite, tuple(beliefs), restraints)

    def advance(self, network: Network, dice: Dice) -> tuple[Network, str, tuple[Event, ...]]:
        """One stage: the new network, the unit that it closes, and any events."""
        index = self.order[network.turn]
        stages, belief, stage = self.stages[index], network.beliefs[index], network.stage
        signal = network.signal

        if stage == UNBIND:
            heard = network.heard
            if self.rule.order == "at-once" and network.turn == 0:
                heard = tuple(other.estimate for other in network.beliefs)
            signal = self.unbound(network, index)
            return evolve(network, stage=MATCH, signal=signal, heard=heard), "stage", ()
        if stage == PROJECT:
            return evolve(network, stage=NORMALIZE, signal=stages.project(belief.weights)), "stage", ()
        if stage == SELECT:
            estimates = network.heard or [other.estimate for other in network.beliefs]
            changes = self._selection(belief, belief.activations, index, estimates, network.restraints, dice)
            earlier, belief = belief, evolve(belief, **changes)
            events: tuple[Event, ...] = ()
            if belief.locked and not earlier.locked:
                label = self.factors[index].labels[belief.winner]
                events = (Event("lock", f"{self.names[index]} locks on {label}"),)
            return (
                evolve(network, beliefs=swapped(network.beliefs, index, belief), stage=PROJECT, signal=None),
                "stage",
                events,
            )

        assert signal is not None
        if stage == MATCH:
            beliefs = swapped(network.beliefs, index, evolve(belief, activations=stages.match(signal)))
            return evolve(network, beliefs=beliefs, stage=SELECT), "stage", ()
        if network.restraints.clamps[index] is None:
            belief = evolve(belief, estimate=stages.normalize(signal))
        turn = (network.turn + 1) % len(self.order)
        beliefs, heard = swapped(network.beliefs, index, belief), network.heard if turn else None
        following = evolve(network, beliefs=beliefs, turn=turn, stage=UNBIND, signal=None, heard=heard)
        return following, "factor" if turn else "iteration", ()

    @cached_property
    def _quick_stages(self) -> list[FactorStages]:
        """Only an edit can bring anything but ±1 into a whole network, and `iterate` meets none."""
        return list(map(BitStages, self.stages) if self.is_whole else self.stages)

    def iterate(self, network: Network, seed: int, step: int) -> Network:
        """A whole iteration of an unedited network, bit for bit as the steps after `step` would make it."""
        beliefs, in_turn = list(network.beliefs), self.rule.order == "in-turn"
        estimates = [belief.estimate for belief in beliefs]
        for turn, index in enumerate(self.order):
            stages = self._quick_stages[index]
            unbound = stages.unbind(network.composite, [estimates[other] for other in self.others[index]])
            dice = Dice(seed, step + turn * len(STAGES) + SELECT + 1)
            changes = self._selection(
                beliefs[index], stages.match(unbound), index, estimates, network.restraints, dice
            )
            changes["estimate"] = estimate = stages.normalize(stages.project(changes["weights"]))
            beliefs[index] = evolve(beliefs[index], **changes)
            if in_turn:
                estimates[index] = estimate
        return evolve(network, beliefs=tuple(beliefs))

    def unbound(self, network: Network, index: int) -> Array:
        """What factor `index` hears."""
        estimates = network.heard or [belief.estimate for belief in network.beliefs]
        unbound = self.stages[index].unbind(
            network.composite, [estimates[other] for other in self.others[index]]
        )
        return unbound if network.restraints.alive is None else unbound * network.restraints.alive

    def evidence(self, activations: Array) -> Array:
        """A solution is defined only up to phases that cancel between factors, so magnitudes decide."""
        return np.maximum(activations.real, 0) if self.signed else np.abs(activations)

    def last_stage(self, network: Network) -> tuple[int, int]:
        """The factor and the stage that were carried out last."""
        turn, stage = divmod(network.turn * len(STAGES) + network.stage - 1, len(STAGES))
        return self.order[turn], stage

    def _selection(
        self,
        belief: Belief,
        activations: Array,
        index: int,
        estimates: Sequence[Array],
        restraints: Restraints,
        dice: Dice,
    ) -> dict[str, Any]:
        """The fields of the belief that the `select` stage changes."""
        stages = self.stages[index]
        changes: dict[str, Any] = {"activations": activations}
        winner, allowed = restraints.clamps[index], restraints.allowed[index]
        if winner is None:
            weights, changes["tiredness"] = stages.select(
                activations, belief.weights, belief.tiredness, dice, allowed, belief.held
            )
            if stages.recipe:
                changes |= self._by_recipe(belief, index, weights, estimates, dice)
                weights = changes["weights"]
                weights = weights if allowed is None else weights * allowed
            # A descent method's answer is its coefficients; the activations are only their gradient.
            evidence = self.evidence(weights if stages.recipe else activations)
            winner = int((evidence if allowed is None else np.where(allowed, evidence, -1)).argmax())
        else:
            weights = one_hot(stages.codebook.size, winner)
        held = belief.held + 1 if winner == belief.winner else 1
        locked = held >= LOCK_UPDATES and bool(
            abs(weights[winner]) ** 2 > LOCK_SHARE**2 * np.vdot(weights, weights).real
        )
        changes.update(weights=weights, winner=winner, held=held, locked=locked)
        return changes

    def _by_recipe(
        self, belief: Belief, index: int, selected: Array, estimates: Sequence[Array], dice: Dice
    ) -> dict[str, Any]:
        recipe = self.stages[index].recipe
        assert recipe and recipe.update
        # Another rule's notes mean nothing to this one. States never change, so the rule is given copies.
        is_own = belief.noted_by == recipe.name
        update = Update(
            activations=selected * (1 / math.sqrt(self.dimension)),
            weights=belief.weights.copy(),
            memory=belief.notes.copy() if is_own and belief.notes is not None else None,
            iteration=belief.updates if is_own else 0,
            factor=index,
            dimension=self.dimension,
            _codebook=self.codebooks[index],
            _others=lambda: bind(estimates[other] for other in self.others[index]),
            _dice=dice,
        )
        weights = checked_result(recipe.name, recipe.update, update, belief.activations)
        notes = checked_memory(recipe.name, update.memory)
        return {"weights": weights, "notes": notes, "noted_by": recipe.name, "updates": update.iteration + 1}


def one_hot(size: int, index: int) -> Array:
    weights = np.zeros(size, np.float32)
    weights[index] = 1
    return weights


def winners(network: Network) -> tuple[int, ...]:
    return tuple(belief.winner for belief in network.beliefs)
