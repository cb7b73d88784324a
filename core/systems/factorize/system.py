"""Factoring a composite, a product or a sum of them, and playing the user's own run if they gave one.

While their run plays, our search goes on beside it unseen, so that its verdict does not wait for the end.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

from ...arrays import Array, evolve
from ...engine.contract import Breakpoint, Derivation, Event, Intervention, Profile, RandomKey, Tool
from ...engine.frame import Frame
from ...engine.readings import Outcome
from ...errors import InputError
from ...resonator import views
from ...resonator.explaining import Decision, ExplainingAway, ExplainingState, profile_of
from ...resonator.replay import Replay
from ...resonator.searches import Searches
from ...resonator.state import Census, Network
from ...resonator.sums import MOST_PRODUCTS, Sum, SumExplainer
from ...resonator.verdict import outcome_of
from .case import Case, FactorizeProblem
from .report import Report, Reporter, existence, with_products
from .settings import FactorizeSettings

CONTINUE = Tool("continue", "Continue", "Go on from this state of your run under our rule.")
DEPARTURE = Breakpoint('"departure" in events', title="Your run departs from the correct rule")
# Multiplications for our unseen search in one step of their run: about 2 ms.
WORK_A_STEP = 6e6
# From this iteration on the exhaustive check runs beside the search, so that nobody watches a hopeless one for long.
CHECK_AFTER = 20


@dataclass(frozen=True, kw_only=True)
class FactorizeState(ExplainingState):
    explanation: Sum
    theirs: Network | None = None
    """While their run is what is shown. `iteration` is then theirs too."""
    census: Census | None = None
    """The exhaustive check beside the search, which the search never sees."""


class Factorizer(ExplainingAway[FactorizeState]):
    state_type = FactorizeState
    explainer: SumExplainer

    def __init__(
        self, settings: FactorizeSettings, problem: FactorizeProblem, searches: Searches | None = None
    ) -> None:
        # Without a case, the settings have generated one product.
        most = MOST_PRODUCTS if problem.case else 1
        super().__init__(SumExplainer(searches or Searches(problem, settings), problem.composite, most))
        self.settings, self.problem, self.case = settings, problem, problem.case
        self.scale = self.case.scale if self.case else 1.0
        self.resonator = self.explainer.whole.resonator
        self.reporter = (
            Reporter(settings, problem, self.case, self.explainer.searches.correlations)
            if self.case
            else None
        )
        self.replay = (
            Replay(self.resonator, self.case.history.estimates) if self.case and self.case.history else None
        )

    def on(self, composite: Array, scale: float) -> "Factorizer":
        """For another composite of a batch."""
        other = evolve(self)
        other.explainer, other.scale = (
            SumExplainer(self.explainer.searches, composite, self.explainer.most),
            scale,
        )
        return other

    @cached_property
    def profile(self) -> Profile:
        backend, first = self.explainer.whole.backend, self.problem.names[0]
        trapped = Breakpoint("period > 0", title="A cycle or fixed point")
        lost = Breakpoint('"lost" in events', title="The solution is lost")
        watches = "similarity", f"margin[{first!r}]", f"sim(estimate[{first!r}], code({first!r}, 0))"
        profile = profile_of(backend, (trapped if backend.is_exact else lost,), watches)
        if not self.replay:
            return profile
        return replace(
            profile,
            tools=(CONTINUE, *profile.tools),
            breakpoints=(DEPARTURE, *profile.breakpoints),
            watches=("agreement", f"size[{first!r}]", *watches),
        )

    def start(self, key: RandomKey) -> FactorizeState:
        state = super().start(key)
        return (
            evolve(state, theirs=self.replay.first(state.search.network.composite)) if self.replay else state
        )

    def step(self, state: FactorizeState, key: RandomKey) -> FactorizeState:
        state = self._replayed(state, state.theirs, key) if state.theirs else super().step(state, key)
        if not self.case or state.search.iteration < CHECK_AFTER:
            return state
        search, census = state.search, state.census or Census()
        exhaustive = self.explainer.whole.stopping.exhaustive
        is_known = state.explanation.products or search.solved or search.census or census.finished
        return (
            state
            if is_known or not exhaustive.affordable
            else evolve(state, census=exhaustive.advance(census))
        )

    def leap(self, state: FactorizeState, key: RandomKey) -> tuple[FactorizeState, int]:
        return (self._replayed(state, state.theirs, key), 1) if state.theirs else super().leap(state, key)

    def _replayed(self, state: FactorizeState, theirs: Network, key: RandomKey) -> FactorizeState:
        assert self.replay
        ours, backend, iteration = state, self.backend(state), state.iteration
        step_work = max(book.size for book in self.problem.codebooks) + backend.overhead
        for _ in range(max(1, int(WORK_A_STEP / step_work))):
            if ours.next == "end" or (ours is not state and ours.search.census):
                break
            ours = super().step(ours, key)
        if iteration == self.replay.last:
            closes = backend.units[-1 if ours.next == "end" else 0]
            return evolve(ours, iteration=iteration, closes=closes, events=(), done=ours.next == "end")
        following = self.replay.step(theirs, key)[0]
        events = self.resonator.locks(theirs, following) + self._marks(iteration + 1, theirs.turn, following)
        iteration += not following.turn
        return evolve(
            ours,
            theirs=following,
            iteration=iteration,
            closes=backend.units[-2 if following.turn else -1],
            events=events,
            done=iteration == self.replay.last and ours.next == "end",
        )

    def _marks(self, iteration: int, factor: int, following: Network) -> tuple[Event, ...]:
        """What the examination has found at this update of their run."""
        assert self.case
        review, events = self.case.review, []
        if review and review.departure == (iteration, factor):
            events.append(Event("departure", f"{self.problem.names[factor]} departs from the correct update"))
        if not following.turn:
            # The start has no events, so a fault that shows there is marked at the first iteration.
            events += [
                Event(f.code, f.title) for f in self.case.findings if max(f.iteration or 0, 1) == iteration
            ]
        return tuple(events)

    def intervene(
        self, state: FactorizeState, intervention: Intervention | None, key: RandomKey
    ) -> FactorizeState:
        """Their run cannot be changed, so any edit of it also hands the state to our rule."""
        continues = bool(intervention and intervention.action == CONTINUE.action)
        if self.replay and state.theirs:
            search = self.explainer.whole.take_up(self.replay.as_start(state.theirs), key)
            search = evolve(
                search, iteration=state.iteration, closes=state.closes, budget_from=state.iteration
            )
            state = self.decided(evolve(state, theirs=None), Decision(Sum(), search, "search"))
        elif continues:
            raise InputError("This state is already under our rule. Go back to one of your run.")
        return super().intervene(evolve(state, census=None), None if continues else intervention, key)

    def record(self, state: FactorizeState) -> Mapping[str, Any]:
        return views.record(self.resonator, state.theirs or state.search.network)

    def derivations(self, state: FactorizeState) -> Iterator[Derivation]:
        yield from super().derivations(state)
        if self.replay and state.theirs:
            yield from self.replay.derivations(state.theirs)

    def observe(self, state: FactorizeState) -> Frame:
        search, products = state.search, state.explanation.products
        view, position = self._view(state)
        verifier = (
            self.explainer.verifier if state.theirs else self.explainer.search(state.explanation).verifier
        )
        winners = view.stored.winners
        values: views.Values = {
            "similarity": lambda: verifier.check(winners).similarity,
            "period": lambda: 0 if state.theirs else search.period,
            "solved": lambda: verifier.check(winners).verified if state.theirs else search.solved,
            "products": lambda: len(products),
            "explained": lambda: self.explainer.explained(products),
        }
        reported = cache(lambda: self.reported(state))
        readers: dict[type, Any] = {Outcome: lambda: replace(reported()[0], position=position)}
        if self.case:
            readers |= {Report: lambda: reported()[1], Case: lambda: self.case}
            values |= {"agreement": lambda: self._agreement(state), "size": lambda: self._sizes(state, view)}
        own_readers, own_values = self.readings(state, view)
        return view.frame(readers | own_readers, values | own_values, {})

    def readings(
        self, state: FactorizeState, view: views.NetworkView
    ) -> tuple[dict[type, Any], views.Values]:
        """Further readings and variables, for a problem whose winners stand for something."""
        return {}, {}

    def outcome(self, state: FactorizeState) -> Outcome:
        return self.reported(state)[0]

    def _view(self, state: FactorizeState) -> tuple[views.NetworkView, str]:
        """With where it stands, in words."""
        search, theirs, subtracted = state.search, state.theirs, state.explanation.subtracted
        if self.replay and theirs:
            interlude = None if state.iteration or theirs.turn else "The first state of your run."
            view = self.replay.view(theirs, state.iteration, 0, interlude)
            return view, view.position
        if search.census:
            view, position = (
                self.view(state, "The search is over. Checking whether any solution exists."),
                "checking",
            )
        elif search.is_at_start:
            view, position = (
                self.view(state, "Each factor starts as a mixture of all its code vectors."),
                "start",
            )
        else:
            position = (view := self.view(state, None)).position
        return view, " · ".join(filter(None, (f"product {subtracted + 1}" * bool(subtracted), position)))

    def reported(self, state: FactorizeState) -> tuple[Outcome, Report | None]:
        """The verdict is that of the first search, with all that explaining away has added."""
        explainer, search, found = self.explainer, state.search, state.explanation
        ours = outcome_of(explainer.whole, self.settings, found.first or search)
        spent = search.cost if search.solved or search.lost_at is not None else None
        ours = self.view(state, None).with_cost(ours, "up to the solution" if spent else "so far", spent)
        # While the first search settles, its product is not yet on the list.
        pending = (
            explainer.verifier.check(search.best).found if search.solved and not found.products else None
        )
        products = (pending,) if pending else found.products
        ours, notes = with_products(ours, explainer, products, self.scale, has_ended=state.next == "end")
        if not self.reporter:
            listed = [{"code": note.code, "text": note.text} for note in notes]
            return replace(ours, details={**ours.details, "findings": [], "notes": listed}), None
        if state.census and not products and state.next != "end":
            notes = existence(explainer.whole.stopping.exhaustive, state.census)
        report = self.reporter.report(ours, notes, replaying=state.theirs is not None)
        return self.reporter.outcome(ours, report), report

    def _agreement(self, state: FactorizeState) -> float:
        """Of their last whole iteration with a correct one, for its worst factor."""
        if not (
            self.case
            and self.case.review
            and self.case.review.agreement.size
            and state.theirs
            and state.iteration
        ):
            return 1.0
        return float(self.case.review.agreement[state.iteration - 1].min())

    def _sizes(self, state: FactorizeState, view: views.NetworkView) -> dict[str, float]:
        """Each estimate's largest magnitude, which for theirs is that before they were scaled for display."""
        if self.case and self.case.history and state.theirs:
            sizes = self.case.history.peaks[state.iteration].tolist()
        else:
            sizes = [float(abs(factor.estimate).max()) for factor in view.network.factors]
        return dict(zip(self.problem.names, sizes, strict=True))
