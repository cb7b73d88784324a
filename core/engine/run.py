"""A run: an experiment, its branches of history, and the one cursor that moves through them."""

from collections import deque
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from itertools import count
from typing import Any

from ..arrays import evolve
from ..errors import InputError
from .branch import Branch, Moment
from .breakpoints import Lookout
from .comparison import keep_pace
from .contract import Breakpoint, Experiment, Intervention, RandomKey, S, State, System
from .expressions import Expression, variables_at
from .frame import Frame
from .jobs import Job
from .readings import Outcome
from .settings import Settings
from .trace import Mark
from .watches import Watch

HISTORY_BUDGET = 256_000_000
# The shares are fixed, because the memory that thinning frees is too fragmented for the records to reuse.
STATES_SHARE, RECORDS_SHARE = 0.52, 0.38


def onward(system: System[Any], seed: int, start: Moment | None = None) -> Iterator[Any]:
    """States on the way to the outcome that a `Run` would reach, as few as may be, and without any history."""
    step, state = start or Moment(0, system.start(RandomKey(seed, 0)))
    leap = getattr(system, "leap", lambda state, key: (system.step(state, key), 1))
    yield state
    while not state.done:
        state, steps = leap(state, RandomKey(seed, step + 1))
        step += steps
        yield state


def run_to_end(system: System[S], seed: int) -> S:
    return deque(onward(system, seed), maxlen=1)[0]


def outcome_at_end(system: System[Any], seed: int) -> Outcome:
    return system.observe(run_to_end(system, seed))[Outcome]


class Run:
    """Moves are jobs: iterate one to carry it out, or hand it to `complete`. Dropping it midway is safe."""

    def __init__(
        self, experiment: Experiment, root: Branch | None = None, budget: int = HISTORY_BUDGET
    ) -> None:
        self.experiment, self.budget = experiment, budget
        self.branch = root or Branch.begin("main", experiment.settings, experiment.build(), experiment.seed)
        self.branches = [self.branch]
        self.cursor = self.branch.origin
        self.breakpoints: list[Breakpoint] = []
        self.watches: list[Watch] = []
        self.hit: Breakpoint | None = None
        """The breakpoint that stopped the last move."""
        self.rival: Branch | None = None
        self.rival_cursor: Moment | None = None
        self._observed: tuple[State, Frame] | None = None

    def twin(self) -> "Run":
        """Another cursor on the same history, at the start of the present branch."""
        twin = Run(self.experiment, self.branch, self.budget)
        twin.branches, twin.rival = [*self.branches], self.rival
        return twin

    def frozen(self) -> "Run":
        """A twin to look at and not to move. It sees nothing of what this run computes later."""
        twin = self.twin()
        twin.branch = twin.branches[self.branches.index(self.branch)] = copy(self.branch)
        twin.cursor, twin.rival_cursor, twin.watches = self.cursor, self.rival_cursor, [*self.watches]
        return twin

    # Reading

    @property
    def system(self) -> System[Any]:
        return self.branch.owner(self.cursor.step).system

    @property
    def settings(self) -> Settings:
        """The settings in force at the cursor."""
        return self.branch.owner(self.cursor.step).settings

    @property
    def frame(self) -> Frame:
        state = self.cursor.state
        if not self._observed or self._observed[0] is not state:
            self._observed = state, self.branch.observe(self.cursor)
        return self._observed[1]

    @property
    def at_end(self) -> bool:
        return self.branch.ends_at(self.cursor)

    @property
    def nbytes(self) -> int:
        return sum(branch.checkpoints.nbytes + branch.record_bytes for branch in self.branches)

    def lines(self) -> list[Branch]:
        """The branches to offer. One that an edit merely continued is part of its successor."""
        continued = {b.parent for b in self.branches if b.parent and b.origin.step == b.parent.tip.step}
        return [b for b in self.branches if b not in continued or b in (self.branch, self.rival)]

    # Moving

    def forward(self, unit: str | None = None, *, heed_breakpoints: bool = True) -> Job[None]:
        """To the end of the present `unit`, or with None of the run, unless a breakpoint fires first."""
        self.hit = None
        lookout = Lookout(self.breakpoints if heed_breakpoints else (), self.branch, self.cursor)
        while not self.at_end:
            before, self.cursor = self.cursor, self.branch.after(self.cursor)
            self.hit = lookout.sees(self.cursor)
            if self.cursor.state.iteration > before.state.iteration:
                self._fit_budget()
                yield from self._pace_rival()
            if self.hit or (unit and self.branch.closes(self.cursor.state, unit)):
                break
            yield None
        yield from self._pace_rival()

    def backward(self, unit: str | None = None) -> Job[None]:
        """To where the last `unit` ended, or with None to where a breakpoint last fired, or to the start."""
        self.hit = None
        points = [] if unit else [point for point in self.breakpoints if point.enabled]
        found, last = None, self.cursor.step - 1 if unit or points else 0
        # History replays only forward, so search one stretch between checkpoints at a time, latest first.
        while not found and last > 0:
            moment = start = self.branch.kept_before(last - 1)
            lookout = Lookout(points, self.branch, start)
            while moment.step < last:
                moment = self.branch.after(moment)
                hit = lookout.sees(moment)
                if hit or (unit and self.branch.closes(moment.state, unit)):
                    found = moment, hit
                yield None
            last = start.step
        self.cursor, self.hit = found or (self.branch.kept_before(0), None)
        yield from self._pace_rival()

    def seek(self, step: int) -> Job[None]:
        """To a step that the branch has already reached."""
        yield from self._arrive(self.branch.reach(max(0, min(step, self.branch.tip.step)), self.cursor))

    def seek_iteration(self, iteration: int, steps: int = 0) -> Job[None]:
        """To the end of an iteration and so many steps on, computing up to there if need be."""
        if iteration <= self.branch.iterations:
            yield from self._arrive(self.branch.reach_iteration(max(iteration, 0), self.cursor))
        else:
            self.cursor = self.branch.tip
        while self.cursor.state.iteration < iteration and not self.at_end:
            yield from self.forward(self.system.profile.iteration_unit, heed_breakpoints=False)
            yield None
        for _ in range(steps):
            yield from self.forward(self.system.profile.units[0], heed_breakpoints=False)

    def switch(self, branch: Branch) -> Job[None]:
        """To the same iteration of another branch, or as near as that has got."""
        iteration = min(self.cursor.state.iteration, branch.iterations)
        moment = yield from branch.reach_iteration(iteration)
        if branch is self.rival:
            self.rival, self.rival_cursor = self.branch, None
        self.branch, self.cursor, self.hit = branch, moment, None
        yield from self._pace_rival()

    def compare(self, rival: Branch | None) -> Job[None]:
        self.rival, self.rival_cursor = rival, None
        yield from self._pace_rival()

    def _arrive(self, journey: Job[Moment]) -> Job[None]:
        self.cursor, self.hit = (yield from journey), None
        yield from self._pace_rival()

    def _pace_rival(self) -> Job[None]:
        if self.rival:
            self.rival_cursor = yield from keep_pace(self.rival, self.branch, self.cursor, self.rival_cursor)
            self._fit_budget()

    def _fit_budget(self) -> None:
        if sum(branch.record_bytes for branch in self.branches) > RECORDS_SHARE * self.budget:
            raise InputError(
                f"The history has filled its {self.budget // 10**6} MB. Delete a branch or start a new run."
            )
        while sum(branch.checkpoints.nbytes for branch in self.branches) > STATES_SHARE * self.budget:
            fullest = max(self.branches, key=lambda branch: len(branch.checkpoints))
            if len(fullest.checkpoints) == 1:
                return
            fullest.checkpoints.drop_one()

    # Editing. Each edit is a new branch, so the history that it departs from stays whole.

    def intervened(self, intervention: Intervention) -> Branch:
        """A branch in which the state at the cursor is changed. `adopt` it to go on there."""
        tools = {tool.action: tool for tool in self.system.profile.tools}
        if intervention.action not in tools:
            raise InputError(f"There is no intervention '{intervention.action}'. Try {', '.join(tools)}.")
        tool = tools[intervention.action]
        return self._fork(self.settings, self.system, intervention, self._describe(tool.title, intervention))

    def retuned(self, settings: Settings) -> Branch:
        """A branch in which other settings apply from the cursor on."""
        if settings.scope_of_change(self.settings) != "live":
            raise InputError("That change cannot apply in the middle of a run; it needs a new start.")
        return self._fork(settings, self.experiment.build(settings), None, _changes(settings, self.settings))

    def restarted(self, settings: Settings) -> Branch:
        """A branch that runs the same problem from the start with other settings."""
        if settings.scope_of_change(self.settings) == "problem":
            raise InputError("That change makes another problem; it needs a new run.")
        name = self._unused_name(_changes(settings, self.experiment.settings) or "main")
        return Branch.begin(name, settings, self.experiment.build(settings), self.experiment.seed)

    def adopt(self, branch: Branch, cursor: Moment | None = None) -> None:
        """Make `branch` the present one, at its fork or at `cursor`."""
        self.include(branch)
        self.branch, self.cursor, self.hit = branch, cursor or branch.origin, None
        if self.rival is branch:
            self.rival = self.rival_cursor = None

    def include(self, branch: Branch) -> None:
        known = set(self.branches)
        self.branches += [line for line in reversed(list(branch.lineage())) if line not in known]

    def is_in_use(self, branch: Branch) -> bool:
        return branch is self.branch or any(other.parent is branch for other in self.branches)

    def check_unused(self, branch: Branch) -> None:
        if self.is_in_use(branch):
            raise InputError(
                f"'{branch.name}' is in use: it is the present branch, or another forks from it."
            )

    def discard(self, branch: Branch) -> None:
        self.check_unused(branch)
        self.branches.remove(branch)
        if self.rival is branch:
            self.rival = self.rival_cursor = None

    def _fork(
        self, settings: Settings, system: System[Any], change: Intervention | None, edit: str
    ) -> Branch:
        step, state = self.cursor
        parent = self.branch.owner(step)
        # Edits at one step must not draw the same random numbers as each other, or as that step.
        key = RandomKey(self.experiment.seed, step, sum(1 for _ in parent.lineage()))
        edited = evolve(system.intervene(state, change, key), events=())
        continues = parent is self.branch and step == parent.tip.step and not state.done
        name = parent.name if continues else self._unused_name(edit)
        return Branch(name, settings, system, self.experiment.seed, Moment(step, edited), parent, edit)

    def _describe(self, title: str, intervention: Intervention) -> str:
        words = [title.lower()]
        for factor in self.system.profile.factors:
            if factor.name == intervention.factor:
                index = intervention.index
                known = index is not None and 0 <= index < len(factor.labels)
                words.append(f"{factor.name} = {factor.labels[index or 0]}" if known else factor.name)
        if intervention.amount is not None:
            words.append(f"{intervention.amount:g}")
        return " ".join(words)

    def _unused_name(self, name: str) -> str:
        taken = {branch.name for branch in self.branches}
        return next(free for n in count(1) if (free := name if n == 1 else f"{name} ({n})") not in taken)

    # The debugger's lists

    def add_breakpoint(self, point: Breakpoint) -> None:
        expression, variables = Expression(point.expression), variables_at(self.branch, self.cursor)
        expression.check(variables)
        expression.value(variables)
        self.breakpoints.append(replace(point, expression=expression.text))

    def add_watch(self, text: str) -> None:
        watch, variables = Watch(text), variables_at(self.branch, self.cursor)
        watch.expression.check(variables)
        watch.expression.number(variables)
        self.watches.append(watch)

    def add_bookmark(self, text: str) -> None:
        step, state = self.cursor
        self.branch.owner(step).bookmarks.append(Mark(step, state.iteration, "bookmark", text))

    def remove_bookmark(self, mark: Mark) -> None:
        for branch in self.branch.lineage():
            branch.bookmarks = [other for other in branch.bookmarks if other is not mark]


def _changes(settings: Settings, earlier: Settings) -> str:
    return ", ".join(f"{key}={value}" for key, value in settings.differences(earlier).items())
