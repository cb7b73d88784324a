"""After each iteration: whether the search is solved, repeats itself, needs a fresh start or has had its budget."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from ...arrays import evolve
from ...engine.contract import Event
from ...vectors.algebra import TINY, rms
from ..resonator.bits import as_integers
from ..resonator.network import winners
from . import cycles
from .problem import Problem
from .settings import FactorizeSettings
from .state import FactorizeState
from .verify import EXACT, FALSE_ALARM, Audit, Auditor, Indices, Verifier

# A run goes on a little after its verdict, so that one sees the estimates settle or the cycle repeat.
SETTLING = 4
SHOWN_OF_CYCLE = 16
# More than a quick similarity in 32 bits can differ from the verifier's.
ROUNDING = 1e-3
# Twice the tolerance within which `cycles` takes two activations for the same.
FAMILIAR = 2e-5


class Judge:
    """It sees the problem and the states, and never the true answer. `is_whole` promises vectors of ±1."""

    def __init__(
        self, settings: FactorizeSettings, problem: Problem, is_whole: bool, verifier_type: type[Verifier]
    ) -> None:
        self.settings, self.problem, self._is_whole = settings, problem, is_whole
        self.verifier = verifier_type(problem)
        self.auditor = Auditor(self.verifier)
        self.promising = min(self.verifier.chance(FALSE_ALARM), EXACT) - ROUNDING
        """No tuple with a lower similarity can verify."""
        self.may_repeat = not settings.noise and settings.recipe.stop_on_repeat
        self._power = float(np.vdot(problem.composite, problem.composite).real)

    def has_ended(self, state: FactorizeState) -> bool:
        """Whether the search is over. The run may still linger, or check that a solution exists."""
        concluded = state.concluded_at is not None and not self.settings.keep_running
        return concluded or state.done or state.audit is not None

    def close_iteration(self, state: FactorizeState) -> FactorizeState:
        state = evolve(state, iteration=state.iteration + 1)
        if state.concluded_at is None:
            state = self._judged(state)
        if state.iteration < state.budget_from + self.settings.max_iterations:
            lingering = SHOWN_OF_CYCLE if state.period > 1 else 0 if state.diverged else SETTLING
            if (
                state.concluded_at is None
                or self.settings.keep_running
                or state.iteration < state.concluded_at + lingering
            ):
                return state
        if state.solved or not self.auditor.affordable:
            return evolve(state, done=True, restart_due=False)
        return evolve(state, audit=Audit(), restart_due=False)

    def _judged(self, state: FactorizeState) -> FactorizeState:
        def concluded(kind: str, text: str, **changes: Any) -> FactorizeState:
            return evolve(
                state, concluded_at=state.iteration, events=(Event(kind, text),), landmarks=(), **changes
            )

        beliefs, decoded = state.network.beliefs, winners(state.network)
        if self._quick_similarity(decoded) > min(state.best_similarity - ROUNDING, self.promising):
            check = self.verifier.check(decoded)
            if check.verified or check.similarity > state.best_similarity:
                state = evolve(state, best=decoded, best_similarity=check.similarity)
            if check.verified:
                return concluded("solved", "solved", solved=True)
        if self.settings.normalization == "none" and not all(0 < rms(b.estimate) < np.inf for b in beliefs):
            return concluded("diverged", "the estimates overflow or vanish", diverged=True)
        if self.settings.patience and min(belief.held for belief in beliefs) > self.settings.patience:
            return evolve(state, restart_due=True)
        if not self.may_repeat:
            return state
        now = cycles.Landmark(state.iteration, beliefs)
        if _looks_familiar(state.landmarks, now) and (period := cycles.period(state.landmarks, now)):
            if self.settings.patience:
                return evolve(state, restart_due=True)
            kind, text = (
                ("stuck", "a wrong fixed point") if period == 1 else ("cycle", f"a cycle of period {period}")
            )
            return concluded(kind, text, period=period)
        return evolve(state, landmarks=cycles.renewed(state.landmarks, now))

    @cached_property
    def _bits(self) -> list[list[int]]:
        """Each codebook's rows, and then the composite."""
        return [as_integers(rows) for rows in (*self.problem.codebooks, self.problem.composite[None])]

    def _quick_similarity(self, indices: Indices) -> float:
        """The verifier's similarity up to rounding, for a small part of the cost of a check."""
        if self._is_whole:
            differing = self._bits[-1][0]
            for rows, index in zip(self._bits, indices, strict=False):
                differing ^= rows[index]
            return abs(1 - 2 * differing.bit_count() / self.verifier.dimension)
        product = self.verifier.product(indices)
        power = float(np.vdot(product, product).real) * self._power
        return abs(complex(np.vdot(product, self.problem.composite))) / math.sqrt(power + TINY)


def _looks_familiar(landmarks: tuple[cycles.Landmark, ...], now: cycles.Landmark) -> bool:
    """One activation rules out nearly all landmarks, at a small part of the cost of comparing them."""
    winner = now.beliefs[0].winner
    peak = abs(now.beliefs[0].activations.item(winner))
    peaks = [old.beliefs[0].activations.item(winner) for old in landmarks]
    return any(abs(abs(old) - peak) < FAMILIAR for old in peaks)
