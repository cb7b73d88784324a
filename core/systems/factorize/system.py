"""Factoring one composite: the resonator searches, and a verifier that knows no answer says when to stop."""

import copy
import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ...arrays import Array, evolve
from ...engine.branch import Moment
from ...engine.contract import Breakpoint, Dice, Event, Intervention, Profile
from ...engine.frame import Frame
from ...engine.readings import Outcome
from ...vectors.algebra import TINY, rms, unit_rms
from ...vectors.codebooks import DenseCodebook
from ..resonator import tools, views
from ..resonator.bits import as_integers, is_bipolar
from ..resonator.network import Network, Resonator, Restraints, winners
from ..resonator.stages import STAGES
from . import cycles
from .diagnosis import Diagnosis
from .problem import Problem
from .settings import FactorizeSettings
from .state import FactorizeState
from .verify import EXACT, FALSE_ALARM, Audit, Auditor, Indices, Verifier
from .whitening import whitener

# A run goes on a little after its verdict, so that one sees the estimates settle or the cycle repeat.
SETTLING = 4
SHOWN_OF_CYCLE = 16
# More than a quick similarity in 32 bits can differ from the verifier's.
ROUNDING = 1e-3
# Twice the tolerance within which `cycles` takes two activations for the same.
FAMILIAR = 2e-5


class Factorizer:
    state_type = FactorizeState
    _bits: list[list[int]]
    """Each codebook's rows and then the composite, if they are ±1 and the rule is quick enough to notice."""

    def __init__(self, settings: FactorizeSettings, problem: Problem) -> None:
        self.settings = settings
        factors = problem.factors
        self.resonator = Resonator(
            factors,
            [DenseCodebook(book) for book in problem.codebooks],
            settings,
            whiteners=[whitener(book) for book in problem.codebooks] if settings.whitening else None,
            bipolar=all(map(is_bipolar, (problem.composite, *problem.codebooks))),
        )
        self._judge_by(problem)
        if self.resonator.is_whole:
            self._bits = [as_integers(rows) for rows in (*problem.codebooks, problem.composite[None])]
        self.may_repeat = not settings.noise and settings.recipe.stop_on_repeat
        first = problem.names[0]
        self.profile = Profile(
            units=("stage", "factor", "iteration"),
            gauge=views.ENERGY,
            factors=factors,
            tools=tools.TOOLS,
            breakpoints=(*views.BREAKPOINTS, Breakpoint("period > 0", title="A cycle or fixed point")),
            watches=("similarity", f"margin[{first!r}]", f"sim(estimate[{first!r}], code({first!r}, 0))"),
        )

    @cached_property
    def _at_rest(self) -> Resonator:
        searching = self.resonator
        rule = self.settings.changed({"fatigue": 0, "echo": 0})
        whiteners = [stages.whitener for stages in searching.stages]
        return Resonator(searching.factors, searching.codebooks, rule, whiteners=whiteners)

    def _network_for(self, state: FactorizeState) -> Resonator:
        """Fatigue exists to leave wrong answers. Once the answer is verified it ends, and the estimates settle."""
        is_restless = self.settings.fatigue or self.settings.echo
        return self._at_rest if state.solved and is_restless else self.resonator

    def _judge_by(self, problem: Problem) -> None:
        self.problem, self.verifier = problem, Verifier(problem)
        self.auditor = Auditor(self.verifier)
        self.promising = min(self.verifier.chance(FALSE_ALARM), EXACT) - ROUNDING
        """No tuple with a lower similarity can verify."""
        self._power = float(np.vdot(problem.composite, problem.composite).real)
        self._bits = []

    def on(self, composite: Array) -> "Factorizer":
        """The same codebooks and rule on another composite."""
        if self.resonator.is_whole and not is_bipolar(composite):
            return Factorizer(self.settings, evolve(self.problem, composite=composite))
        other = copy.copy(self)
        other._judge_by(evolve(self.problem, composite=composite))
        return other

    def start(self, dice: Dice) -> FactorizeState:
        network = self.resonator.start(unit_rms(self.problem.composite), dice)
        return FactorizeState(network=network, best=winners(network))

    def step(self, state: FactorizeState, dice: Dice) -> FactorizeState:
        if state.audit:
            audit = self.auditor.advance(state.audit)
            closes = "iteration" if audit.finished else "stage"
            return evolve(state, audit=audit, closes=closes, events=(), done=audit.finished)
        if state.restart_due:
            return self._restarted(state, dice)
        # Without normalization the estimates overflow, which is a result and no error.
        with np.errstate(all="ignore"):
            network, closes, events = self._network_for(state).advance(state.network, dice)
            state = evolve(state, network=network, closes=closes, events=events)
            return self._close_iteration(state) if closes == "iteration" else state

    def leap(self, moment: Moment, seed: int, iterations: float = math.inf) -> Moment:
        """From the end of an iteration of an unedited run, so many further, or to the end of the search.

        It reaches the very moment that `step` would, several times sooner, by making no states in between.
        """
        step, state = moment
        assert isinstance(state, FactorizeState)
        stop = state.iteration + iterations
        with np.errstate(all="ignore"):
            while state.iteration < stop and not self.has_ended(state):
                step, state = self.iterate(step, state, seed)
        return Moment(step, state)

    def iterate(self, step: int, state: FactorizeState, seed: int) -> tuple[int, FactorizeState]:
        """One iteration of a `leap`, with the restart before it if one is due."""
        if state.restart_due:
            step += 1
            state = self._restarted(state, Dice(seed, step))
        network = self._network_for(state).iterate(state.network, seed, step)
        state = self._close_iteration(evolve(state, network=network, closes="iteration", events=()))
        return step + len(STAGES) * len(network.beliefs), state

    def has_ended(self, state: FactorizeState) -> bool:
        """Whether the search is over. The run may still linger, or check that a solution exists."""
        concluded = state.concluded_at is not None and not self.settings.keep_running
        return concluded or state.done or state.audit is not None

    def intervene(
        self, state: FactorizeState, intervention: Intervention | None, dice: Dice
    ) -> FactorizeState:
        network = state.network
        if intervention:
            with np.errstate(all="ignore"):
                network = tools.intervene(self.resonator, network, intervention, dice)
        spent = state.iteration >= state.budget_from + self.settings.max_iterations
        return FactorizeState(
            iteration=state.iteration,
            closes=state.closes,
            network=network,
            best=winners(network),
            best_similarity=self.verifier.check(winners(network)).similarity,
            budget_from=state.iteration if spent else state.budget_from,
            search_from=state.search_from,
            restarts=state.restarts,
        )

    def record(self, state: FactorizeState) -> Mapping[str, Any]:
        return views.record(self.resonator, state.network)

    def observe(self, state: FactorizeState) -> Frame:
        interlude = None
        if state.audit:
            interlude = "The search is over. Checking whether any solution exists."
        elif state.iteration == state.search_from and (state.network.turn, state.network.stage) == (0, 0):
            interlude = "Each factor starts as a mixture of all its code vectors."
        variables = {
            "similarity": lambda: self.verifier.check(winners(state.network)).similarity,
            "period": lambda: state.period,
            "solved": lambda: state.solved,
        }
        view = views.NetworkView(self.resonator, state.network, state.search_from, interlude, variables, {})
        position = "audit" if state.audit else "start" if interlude else view.position
        return Frame({**view.readers(), Outcome: lambda: Diagnosis(self, state).outcome(position)})

    def _close_iteration(self, state: FactorizeState) -> FactorizeState:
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

    def _quick_similarity(self, indices: Indices) -> float:
        if self._bits:
            differing = self._bits[-1][0]
            for rows, index in zip(self._bits, indices, strict=False):
                differing ^= rows[index]
            return abs(1 - 2 * differing.bit_count() / self.resonator.dimension)
        product = self.verifier.product(indices)
        power = float(np.vdot(product, product).real) * self._power
        return abs(complex(np.vdot(product, self.problem.composite))) / math.sqrt(power + TINY)

    def fresh_start(self, composite: Array, dice: Dice, restraints: Restraints | None = None) -> Network:
        priors = [dice.rng.standard_normal(book.size, np.float32) for book in self.resonator.codebooks]
        return self.resonator.start(composite, dice, restraints, priors)

    def _restarted(self, state: FactorizeState, dice: Dice) -> FactorizeState:
        network = state.network
        return evolve(
            state,
            network=self.fresh_start(network.composite, dice, network.restraints),
            closes="stage",
            events=(Event("restart", "the winners held but did not verify: a fresh start"),),
            search_from=state.iteration,
            restarts=state.restarts + 1,
            restart_due=False,
            landmarks=(),
        )


def _looks_familiar(landmarks: tuple[cycles.Landmark, ...], now: cycles.Landmark) -> bool:
    """One activation rules out nearly all landmarks, at a small part of the cost of comparing them."""
    winner = now.beliefs[0].winner
    peak = abs(now.beliefs[0].activations.item(winner))
    peaks = [old.beliefs[0].activations.item(winner) for old in landmarks]
    return any(abs(abs(old) - peak) < FAMILIAR for old in peaks)
