"""Reading the spikes of the last cycle back as phasors, so that the resonator's own views apply to them."""

import math

import numpy as np

from ...arrays import Array, evolve
from ...engine.contract import Event
from ...vectors.algebra import phasors
from ..resonator.network import LOCK_SHARE, LOCK_UPDATES, Belief, Network
from .network import SpikingNetwork
from .state import Neurons


def spike_phasors(neurons: Neurons) -> Array:
    """(neurons,) exp(2πi t / T) for a spike at tick t within the last T ticks, and 0 without one."""
    period, tick = neurons.period, neurons.tick
    by_age = np.append(phasors((tick - np.arange(period)) * (2 * math.pi / period)), np.complex64(0))
    return by_age.take(tick - neurons.last, mode="clip")


def decoded(network: SpikingNetwork, neurons: Neurons, earlier: Network, *, closing: bool) -> Network:
    """Estimates from the resonators' spikes, and activations from the binders'.

    Winners are chosen only when a cycle is `closing`.
    """
    resonator, wiring = network.resonator, network.wiring
    heard = spike_phasors(neurons)
    weights = neurons.drive * complex(phasors(np.array(2 * math.pi * neurons.tick / neurons.period)))
    beliefs = []
    for factor, (stages, belief) in enumerate(zip(resonator.stages, earlier.beliefs, strict=True)):
        unbound, estimate = (heard[side[factor].neurons] for side in (wiring.binders, wiring.resonators))
        activations = stages.match((unbound * wiring.key.conj()).reshape(resonator.grid))
        belief = evolve(
            belief,
            estimate=estimate.reshape(stages.codebook.shape).copy(),
            activations=activations,
            weights=weights[wiring.dendrites[factor]],
        )
        if closing:
            clamp, allowed = earlier.restraints.clamps[factor], earlier.restraints.allowed[factor]
            belief = _with_winner(belief, resonator.evidence(activations), clamp, allowed)
        beliefs.append(belief)
    return evolve(earlier, beliefs=tuple(beliefs), turn=0)


def _with_winner(belief: Belief, evidence: Array, clamp: int | None, allowed: Array | None) -> Belief:
    """A silent factor keeps its last winner, but has held it for no cycle."""
    if clamp is not None:
        winner = clamp
    elif evidence.any() and belief.estimate.any():
        winner = int((evidence if allowed is None else np.where(allowed, evidence, -1)).argmax())
    else:
        return evolve(belief, held=0, locked=False)
    held, weights = belief.held + 1 if winner == belief.winner else 1, belief.weights
    dominates = abs(weights[winner]) ** 2 > LOCK_SHARE**2 * np.vdot(weights, weights).real
    return evolve(belief, winner=winner, held=held, locked=held >= LOCK_UPDATES and bool(dominates))


def cycles_held(network: Network) -> int:
    """For how long no winner has changed. 0 while any factor is silent."""
    return min(belief.held for belief in network.beliefs)


def locks(network: SpikingNetwork, before: Network, after: Network) -> tuple[Event, ...]:
    return tuple(
        Event("lock", f"{factor.name} locks on {factor.labels[now.winner]}")
        for factor, was, now in zip(network.resonator.factors, before.beliefs, after.beliefs, strict=True)
        if now.locked and not was.locked
    )
