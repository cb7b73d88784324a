"""A search without its stages: the very states that `step` reaches at the ends of iterations, several times sooner."""

import math

import numpy as np

from ...arrays import evolve
from ...engine.branch import Moment
from ...engine.contract import Dice
from ..resonator.stages import STAGES
from .state import FactorizeState
from .system import Factorizer


def leap(
    system: Factorizer, moment: Moment, seed: int, iterations: float = math.inf
) -> tuple[int, FactorizeState]:
    """From the end of an iteration of an unedited run, so many further, or to the end of the search."""
    step, state = moment
    assert isinstance(state, FactorizeState)
    stop = state.iteration + iterations
    with np.errstate(all="ignore"):
        while state.iteration < stop and not system.judge.has_ended(state):
            step, state = iterate(system, step, state, seed)
    return step, state


def iterate(system: Factorizer, step: int, state: FactorizeState, seed: int) -> tuple[int, FactorizeState]:
    """One iteration, with the restart before it if one is due."""
    if state.restart_due:
        step += 1
        state = system.restarted(state, Dice(seed, step))
    network = system.resonator_for(state).iterate(state.network, seed, step)
    state = system.judge.close_iteration(evolve(state, network=network, closes="iteration", events=()))
    return step + len(STAGES) * len(network.beliefs), state
