"""Factoring one composite: the resonator searches, and a verifier that knows no answer says when to stop."""

import copy
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ...arrays import Array, evolve
from ...engine.contract import Breakpoint, Dice, Event, Intervention, Profile
from ...engine.frame import Frame
from ...engine.readings import Outcome
from ...vectors.algebra import unit_rms
from ...vectors.codebooks import DenseCodebook
from ..resonator import tools, views
from ..resonator.bits import is_bipolar
from ..resonator.network import Network, Resonator, Restraints, winners
from .diagnosis import Diagnosis
from .judge import Judge
from .problem import Problem
from .settings import FactorizeSettings
from .state import FactorizeState
from .verify import Verifier
from .whitening import whitener


class Factorizer:
    state_type = FactorizeState

    def __init__(
        self, settings: FactorizeSettings, problem: Problem, verifier_type: type[Verifier] = Verifier
    ) -> None:
        self.settings = settings
        factors = problem.factors
        self.resonator = Resonator(
            factors,
            [DenseCodebook(book) for book in problem.codebooks],
            settings,
            whiteners=[whitener(book) for book in problem.codebooks] if settings.whitening else None,
            bipolar=all(map(is_bipolar, (problem.composite, *problem.codebooks))),
        )
        self.problem, self.judge = problem, Judge(settings, problem, self.resonator.is_whole, verifier_type)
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

    def resonator_for(self, state: FactorizeState) -> Resonator:
        """Fatigue exists to leave wrong answers. Once the answer is verified it ends, and the estimates settle."""
        is_restless = self.settings.fatigue or self.settings.echo
        return self._at_rest if state.solved and is_restless else self.resonator

    def on(self, composite: Array, verifier_type: type[Verifier] = Verifier) -> "Factorizer":
        """The same codebooks and rule on another composite."""
        problem = evolve(self.problem, composite=composite)
        if self.resonator.is_whole and not is_bipolar(composite):
            return Factorizer(self.settings, problem, verifier_type)
        other = copy.copy(self)
        other.problem, other.judge = (
            problem,
            Judge(self.settings, problem, self.resonator.is_whole, verifier_type),
        )
        return other

    def start(self, dice: Dice) -> FactorizeState:
        network = self.resonator.start(unit_rms(self.problem.composite), dice)
        return FactorizeState(network=network, best=winners(network))

    def step(self, state: FactorizeState, dice: Dice) -> FactorizeState:
        if state.audit:
            audit = self.judge.auditor.advance(state.audit)
            closes = "iteration" if audit.finished else "stage"
            return evolve(state, audit=audit, closes=closes, events=(), done=audit.finished)
        if state.restart_due:
            return self.restarted(state, dice)
        # Without normalization the estimates overflow, which is a result and no error.
        with np.errstate(all="ignore"):
            network, closes, events = self.resonator_for(state).advance(state.network, dice)
            state = evolve(state, network=network, closes=closes, events=events)
            return self.judge.close_iteration(state) if closes == "iteration" else state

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
            best_similarity=self.judge.verifier.check(winners(network)).similarity,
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
            "similarity": lambda: self.judge.verifier.check(winners(state.network)).similarity,
            "period": lambda: state.period,
            "solved": lambda: state.solved,
        }
        view = views.NetworkView(self.resonator, state.network, state.search_from, interlude, variables, {})
        position = "audit" if state.audit else "start" if interlude else view.position
        return Frame({**view.readers(), Outcome: lambda: Diagnosis(self, state).outcome(position)})

    def fresh_start(self, composite: Array, dice: Dice, restraints: Restraints | None = None) -> Network:
        priors = [dice.rng.standard_normal(book.size, np.float32) for book in self.resonator.codebooks]
        return self.resonator.start(composite, dice, restraints, priors)

    def restarted(self, state: FactorizeState, dice: Dice) -> FactorizeState:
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
