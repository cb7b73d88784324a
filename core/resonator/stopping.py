"""The stopping rule: after each iteration, whether a search is solved, trapped, out of budget or to go on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import evolve
from ..engine.contract import Event
from ..vectors.algebra import rms
from . import cycles
from .backend import Backend
from .exhaustive import ExhaustiveCheck
from .state import Census, CycleCheckpoint, SearchState
from .verification import ROUNDING, Verifier

# A run goes on for this long after it is found to cycle, so that one sees the cycle repeat.
SHOWN_OF_CYCLE = 16
# Without a verifier, winners that still change after this many iterations are proposed as they are.
LONGEST_UNVERIFIED = 30
# A network that has run down is restarted, but no more often than once in this many iterations.
SHORTEST_SEARCH = 12


@dataclass(frozen=True)
class Stopping:
    """It sees the problem and the states, and never the true answer."""

    backend: Backend
    budget: int
    verifier: Verifier | None = None
    """Without one, the search stops when its winners hold, and leaves it to its caller to check them."""
    patience: int = 0
    """Restart when the winners have held this long without verifying, or the state repeats. With 0, never."""
    may_repeat: bool = False
    """Whether a state that repeats will go on repeating."""
    keep_running: bool = False
    checks_failure: bool = False
    """Whether a failed search is followed by an exhaustive check, where that is affordable."""

    @cached_property
    def exhaustive(self) -> ExhaustiveCheck:
        assert self.verifier
        return ExhaustiveCheck(self.verifier)

    def is_spent(self, state: SearchState) -> bool:
        return state.iteration >= state.budget_from + self.budget

    def has_verdict(self, state: SearchState) -> bool:
        """Whether the search proper is over. The run may still settle, or check that a solution exists."""
        concluded = state.concluded_at is not None and not self.keep_running
        return concluded or state.done or state.census is not None

    def after_iteration(self, state: SearchState) -> SearchState:
        if not self.verifier:
            is_long = state.iteration >= state.started_at + LONGEST_UNVERIFIED
            return evolve(
                state, done=state.network.held >= self.backend.hold or is_long or self.is_spent(state)
            )
        if state.concluded_at is None or (self.keep_running and not self.backend.is_exact):
            state = self._assessed(state, self.verifier)
        if not self.is_spent(state) and (self.keep_running or not self._has_settled(state)):
            return state
        has_failed = not state.solved and state.lost_at is None
        if has_failed and self.checks_failure and self.exhaustive.affordable:
            return evolve(state, census=Census(), restart_due=False)
        return evolve(state, done=True, restart_due=False)

    def _has_settled(self, state: SearchState) -> bool:
        if state.concluded_at is None:
            return False
        shown = SHOWN_OF_CYCLE if state.period > 1 else 0 if state.diverged else self.backend.settling
        return state.iteration >= state.concluded_at + shown

    def _assessed(self, state: SearchState, verifier: Verifier) -> SearchState:
        network = state.network
        winners, held = network.winners, network.held
        # A silent factor keeps its last winner for the panels, but stands for nothing.
        least = min(state.best_similarity - ROUNDING, verifier.promising)
        if held and (least < 0 or verifier.screen(winners) > least):
            check = verifier.check(winners)
            if check.verified and state.solved:
                return state
            if check.verified or check.similarity > state.best_similarity:
                best = check.found.indices if check.found else winners
                state = evolve(state, best=best, best_similarity=verifier.check(best).similarity)
            if check.verified:
                cost = network.neurons.tally if network.neurons and state.lost_at is None else state.cost
                return _concluded(state, "solved", "solved", solved=True, cost=cost)
        if state.solved:
            return evolve(
                state,
                solved=False,
                concluded_at=None,
                lost_at=state.iteration,
                best=winners,
                best_similarity=verifier.check(winners).similarity,
                events=(*state.events, Event("lost", "the solution is lost")),
            )
        if self._has_diverged(state):
            return _concluded(state, "diverged", "the estimates overflow or vanish", diverged=True)
        may_restart = not held and state.iteration >= state.started_at + SHORTEST_SEARCH
        if 0 < self.patience < held or (may_restart and self.backend.has_run_down(network)):
            return evolve(state, restart_due=True)
        return self._checked_for_cycles(state) if self.may_repeat else state

    def _has_diverged(self, state: SearchState) -> bool:
        is_unbounded = self.backend.is_exact and self.backend.resonator.rule.normalization == "none"
        return is_unbounded and not all(0 < rms(f.estimate) < np.inf for f in state.network.factors)

    def _checked_for_cycles(self, state: SearchState) -> SearchState:
        now = CycleCheckpoint(state.iteration, state.network.factors)
        if not (period := cycles.period(state.checkpoints, now)):
            return evolve(state, checkpoints=cycles.renewed(state.checkpoints, now))
        if self.patience:
            return evolve(state, restart_due=True)
        if period == 1:
            return _concluded(state, "stuck", "a wrong fixed point", period=1)
        return _concluded(state, "cycle", f"a cycle of period {period}", period=period)


def _concluded(state: SearchState, kind: str, text: str, **changes: Any) -> SearchState:
    events = (*state.events, Event(kind, text))
    return evolve(state, concluded_at=state.iteration, events=events, checkpoints=(), **changes)
