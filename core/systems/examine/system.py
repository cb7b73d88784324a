"""A user's problem as a system: their history if they gave one, and our own search, which takes sums apart.

While their history plays, our search runs beside it unseen, so that its verdict does not wait for the end.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from ...arrays import evolve
from ...engine.contract import Breakpoint, Dice, Intervention, State, Tool
from ...engine.displays import Circuit
from ...engine.frame import Frame
from ...engine.readings import Outcome
from ...errors import InputError
from ...vectors.algebra import unit_rms
from ..factorize.state import FactorizeState
from ..factorize.system import Factorizer
from ..factorize.verify import Audit, Check
from ..resonator import views
from ..resonator.network import Network, winners
from .case import Case, Finding
from .explaining import Peeler, Peeling
from .replay import Replay
from .report import Report, Reporter
from .wrappers import extended

CONTINUE = Tool("continue", "Continue", "Go on from this state of your run under our rule.")
DEPARTURE = Breakpoint('"departure" in events', title="Your run departs from the correct rule")
# Our unseen search gets about 2 ms a step. A stage costs its multiplications, and this many more in overhead.
WORK_A_STEP, STAGE_OVERHEAD = 6e6, 5e4
# A search that is still going by then gets the check beside it, so that nobody watches a hopeless one for long.
AUDIT_AFTER = 20


@dataclass(frozen=True, kw_only=True)
class ExamineState(State):
    ours: Peeling
    theirs: Network | None = None
    """While their history is what is shown."""
    audit: Audit | None = None
    """The check of whether a solution exists, which the search never sees."""


class Examiner:
    state_type = ExamineState

    def __init__(self, factorizer: Factorizer, case: Case) -> None:
        self.problem, self.resonator, self.case = factorizer.problem, factorizer.resonator, case
        self.peeler, self.reporter = Peeler(factorizer), Reporter(factorizer.settings, self.problem, case)
        self.replay = Replay(self.resonator, case.history, case) if case.history else None
        self.profile = profile = factorizer.profile
        if self.replay:
            self.profile = replace(
                profile,
                tools=(CONTINUE, *profile.tools),
                breakpoints=(DEPARTURE, *profile.breakpoints),
                watches=("agreement", f"size[{self.problem.names[0]!r}]", *profile.watches),
            )
        largest = max(book.size for book in self.problem.codebooks)
        self._stages_a_step = max(1, int(WORK_A_STEP / (largest + STAGE_OVERHEAD)))

    def start(self, dice: Dice) -> ExamineState:
        theirs = self.replay.start(unit_rms(self.problem.composite)) if self.replay else None
        return ExamineState(ours=self.peeler.start(dice), theirs=theirs)

    def step(self, state: ExamineState, dice: Dice) -> ExamineState:
        following = self._advanced(state, dice)
        ours, audit, auditor = following.ours, state.audit, self.peeler.searcher().judge.auditor
        is_open = not (ours.parts or ours.search.solved or ours.search.audit or (audit and audit.finished))
        if is_open and auditor.affordable and ours.search.iteration >= AUDIT_AFTER:
            audit = auditor.advance(audit or Audit())
        return evolve(following, audit=audit)

    def _advanced(self, state: ExamineState, dice: Dice) -> ExamineState:
        if not (self.replay and state.theirs):
            return _showing(self.peeler.step(state.ours, dice))
        ours = state.ours
        for _ in range(0 if ours.finished else self._stages_a_step):
            ours = self.peeler.step(ours, dice)
            if ours.finished or ours.search.audit:
                break
        if state.iteration == self.replay.last:
            closes = "iteration" if ours.finished else "stage"
            return evolve(state, ours=ours, closes=closes, events=(), done=ours.finished)
        theirs, events = self.replay.advance(state.theirs, state.iteration + 1)
        iteration = state.iteration + (theirs.turn == 0)
        return ExamineState(
            iteration=iteration,
            closes="factor" if theirs.turn else "iteration",
            events=events,
            done=iteration == self.replay.last and ours.finished,
            ours=ours,
            theirs=theirs,
        )

    def intervene(self, state: ExamineState, intervention: Intervention | None, dice: Dice) -> ExamineState:
        """Their history cannot be changed, so any edit of it also hands the state to our rule."""
        ours, now = state.ours, state.iteration
        if self.replay and state.theirs:
            network = self.replay.taken_over(state.theirs)
            ours = Peeling(
                FactorizeState(
                    iteration=now,
                    closes=state.closes,
                    network=network,
                    best=winners(network),
                    budget_from=now,
                )
            )
        if intervention and intervention.action == CONTINUE.action:
            if not state.theirs:
                raise InputError("This state is already under our rule. Go back to one of your run.")
            intervention = None
        return _showing(self.peeler.intervene(ours, intervention, dice))

    def record(self, state: ExamineState) -> Mapping[str, Any]:
        search = state.ours.search
        return self.peeler.searcher().record(evolve(search, network=state.theirs) if state.theirs else search)

    def observe(self, state: ExamineState) -> Frame:
        peeling = state.ours
        shown = self._their_frame(state, state.theirs) if state.theirs else self._our_frame(peeling)

        @cache
        def ours() -> tuple[Outcome, tuple[Finding, ...]]:
            first = self.peeler.searcher().observe(peeling.first or peeling.search)[Outcome]
            found, notes = self.reporter.with_parts(first, self.peeler, peeling)
            is_waiting = found.verdict != "solved" and not peeling.finished
            return found, self._existence(state.audit) if is_waiting else notes

        @cache
        def report() -> Report:
            return self.reporter.report(*ours(), replaying=state.theirs is not None)

        def outcome() -> Outcome:
            return replace(self.reporter.outcome(ours()[0], report()), position=self._position(state, shown))

        variables = {
            "agreement": lambda: self._agreement(state),
            "size": lambda: self._sizes(state),
            "products": lambda: len(peeling.parts),
            "explained": lambda: self.peeler.explained(peeling.parts),
        }
        return extended(shown, {Outcome: outcome, Report: report, Case: lambda: self.case}, variables)

    def _existence(self, audit: Audit | None) -> tuple[Finding, ...]:
        if audit and audit.solution_exists:
            return (Finding("exists", "A solution exists", "A separate check of the combinations met one."),)
        if audit and self.peeler.searcher().judge.auditor.proves_none(audit):
            text = (
                f"A separate check of every combination finds none above chance (the best has {audit.best:.2f}), "
                "so this search cannot succeed. Was a codebook regenerated after encoding?"
            )
            return (Finding("hopeless", "No solution exists", text),)
        return ()

    def _our_frame(self, peeling: Peeling) -> Frame:
        return self.peeler.searcher(peeling).observe(peeling.search)

    def _their_frame(self, state: ExamineState, network: Network) -> Frame:
        def check() -> Check:
            return self.peeler.verifier.check(winners(network))

        variables = {
            "similarity": lambda: check().similarity,
            "solved": lambda: check().verified,
            "period": lambda: 0,
        }
        interlude = None if state.iteration or network.turn else "The first state of your run."
        readers = views.NetworkView(self.resonator, network, 0, interlude, variables, {}).readers()
        caption = interlude or "Your recorded estimate, under the equation of a correct update."
        return Frame({**readers, Circuit: lambda: replace(readers[Circuit](), caption=caption)})

    def _position(self, state: ExamineState, shown: Frame) -> str:
        if state.theirs:
            return f"your {self.resonator.names[state.theirs.turn - 1]}" if state.theirs.turn else "your run"
        removed, position = state.ours.removed, shown[Outcome].position
        return f"product {removed + 1} · {position}" if removed else position

    def _agreement(self, state: ExamineState) -> float:
        """Of their last whole iteration with a correct one, for its worst factor."""
        review = self.case.review
        if not (review and state.theirs and state.iteration):
            return 1.0
        return float(review.agreement[state.iteration - 1].min())

    def _sizes(self, state: ExamineState) -> dict[str, float]:
        """Each estimate's largest magnitude, which for theirs is that before they were scaled for display."""
        if self.case.history and state.theirs:
            sizes = self.case.history.peaks[state.iteration].tolist()
        else:
            sizes = [float(abs(belief.estimate).max()) for belief in state.ours.search.network.beliefs]
        return dict(zip(self.problem.names, sizes, strict=True))


def _showing(ours: Peeling) -> ExamineState:
    search = ours.search
    return ExamineState(
        iteration=search.iteration, closes=search.closes, events=search.events, done=ours.finished, ours=ours
    )
