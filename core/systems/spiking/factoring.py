"""Factoring one composite on spikes. While it keeps running, the verdict is that of the last cycle alone."""

from dataclasses import dataclass, replace
from typing import Any

from ...arrays import evolve
from ...engine.contract import Breakpoint, Dice, Event, Intervention
from ...engine.displays import Activations, Landscapes, Wheels
from ...engine.readings import Outcome
from ..factorize.capacity import capacity, dimension_for
from ..factorize.settings import FactorizeSettings
from ..factorize.state import FactorizeState
from ..factorize.verify import Audit
from ..resonator.engines import Build
from ..resonator.network import winners
from ..resonator.rule import Rule
from .decoding import cycles_held
from .state import Tally
from .system import OnSpikes, SpikingState

# A run goes on a little after its verdict, so that one sees the diagonals form.
SETTLING = 6
# Silent somas never wake by themselves. A search that has run down gets a new push, but no more often than this.
SHORTEST_SEARCH = 12
# The capacity is only an estimate, so a failure is blamed on the search space from this many times it.
OVERLOAD = 1.5


@dataclass(frozen=True, kw_only=True)
class FactoringState(SpikingState):
    search: FactorizeState
    cost: Tally | None = None
    """What had been spent when the solution was first found."""
    lost_at: int | None = None
    """The cycle in which a solution last stopped verifying."""


class SpikingFactorizer(OnSpikes[FactoringState]):
    state_type = FactoringState
    borrowed = (Activations, Wheels, Landscapes)

    def __init__(self, algebraic: Build, settings: FactorizeSettings, problem: Any) -> None:
        # Spikes have no size and take no turns, so the host must not blame a failure on these two choices.
        fixed = settings.model_copy(update={"normalization": "phase", "order": "in-turn"})
        super().__init__(algebraic(fixed, problem), settings)
        self.settings = settings
        lost = Breakpoint('"lost" in events', title="The solution is lost")
        self.profile = replace(self.profile, breakpoints=(*self.profile.breakpoints, lost))

    def intervene(
        self, state: FactoringState, intervention: Intervention | None, dice: Dice
    ) -> FactoringState:
        edited, was = super().intervene(state, intervention, dice), state.search
        if self.settings.keep_running and was.solved and winners(edited.search.network) == was.best:
            # The solution stands until the spikes say otherwise.
            return evolve(edited, search=evolve(edited.search, solved=True, concluded_at=was.concluded_at))
        return edited

    def _is_hosts_turn(self, search: FactorizeState) -> bool:
        return search.audit is not None or search.restart_due

    def _judged(self, state: FactoringState) -> FactoringState:
        settings = self.settings
        if settings.keep_running or not state.search.solved:
            state = self._verified(state)
        search = state.search
        settled = search.concluded_at is not None and state.iteration >= search.concluded_at + SETTLING
        spent = state.iteration >= search.budget_from + settings.max_iterations
        if not spent and (settings.keep_running or not settled):
            return state
        # Whether there was anything to find is worth asking only if nothing ever was.
        done = state.cost is not None or not self.host.judge.auditor.affordable
        search = evolve(search, done=done, audit=None if done else Audit(), restart_due=False)
        return evolve(state, search=search, done=done)

    def _verified(self, state: FactoringState) -> FactoringState:
        search, cycle = state.search, state.iteration
        heard, held = winners(search.network), cycles_held(search.network)
        check = self.host.judge.verifier.check(heard)
        closest = {"best": heard, "best_similarity": check.similarity}
        # A silent factor keeps its last winner for the panels, but stands for nothing.
        if check.verified and held:
            if search.solved:
                return state
            return evolve(
                state,
                search=evolve(search, solved=True, concluded_at=cycle, **closest),
                cost=state.cost or state.neurons.tally,
                events=(*state.events, Event("solved", "solved")),
            )
        if search.solved:
            return evolve(
                state,
                search=evolve(search, solved=False, concluded_at=None, **closest),
                lost_at=cycle,
                events=(*state.events, Event("lost", "the solution is lost")),
            )
        if held and check.similarity > search.best_similarity:
            search = evolve(search, **closest)
        has_input = (state.neurons.last[self.network.wiring.input.neurons] > 0).any()
        run_down = not held and has_input and cycle >= search.search_from + SHORTEST_SEARCH
        trapped = 0 < self.settings.patience < held
        return evolve(state, search=evolve(search, restart_due=bool(run_down or trapped)))

    def _hosts_step(self, state: FactoringState, dice: Dice) -> FactoringState:
        following = super()._hosts_step(state, dice)
        if state.search.restart_due and not cycles_held(state.search.network):
            return evolve(following, events=(Event("restart", "the neurons fell silent: a fresh start"),))
        return following

    def _outcome(self, state: FactoringState) -> Outcome:
        until = "up to the solution" if state.cost else "so far"
        outcome = self._hosts_outcome(state, state.cost or state.neurons.tally, until)
        if state.search.solved:
            again = outcome.headline.replace("Solved", "Solved again", 1)
            return outcome if state.lost_at is None else replace(outcome, headline=again)
        if state.done and state.cost is None and outcome.verdict == "searching":
            outcome = replace(outcome, advice=self._advice_on_load() or outcome.advice)
        if state.lost_at is None or outcome.verdict != "searching":
            return outcome
        return replace(outcome, headline=f"Lost at cycle {state.lost_at:,}: searching for the solution again")

    def _advice_on_load(self) -> str:
        """On spikes, every rule holds about as much as the classic one."""
        verifier = self.host.judge.verifier
        search = (len(verifier.codebooks), Rule.parse({"rule": "classic"}), self.settings.max_iterations)
        if verifier.combinations < OVERLOAD * capacity(verifier.dimension, *search):
            return ""
        return (
            f"This search space is more than N = {verifier.dimension} can hold on spikes; "
            f"try N ≥ {dimension_for(verifier.combinations, *search)}, or engine=algebraic."
        )
