"""A beat's actions, carried out against a clock. The window and the video renderer drive the same code."""

from collections.abc import Callable, Generator, Mapping
from typing import Any

from ..engine.contract import Intervention
from ..engine.expressions import Expression, variables_at
from ..engine.jobs import Job
from ..engine.readings import Variables
from ..engine.run import Run
from ..engine.settings import Settings
from ..errors import InputError
from . import model
from .model import Action, Beat
from .typeset import plain_caption

EVENTS = ("solved", "accept", "reject", "restart", "revisit", "stuck", "cycle")
# Characters a second that a viewer can read while also watching the panels.
READING_SPEED = 15
LEAST_HOLD = 1.0
# How often in a second a glide changes its setting, and a rewind moves.
GLIDE_CHANGES, REWIND_STEPS = 8, 30


class Wait(float):
    """Seconds to let pass. A script yields these between the plain yields of its computing."""


Script = Generator[float | None, None, None]


class Performance:
    def __init__(self, beat: Beat, run: Run, view: Mapping[str, Any]) -> None:
        self.beat, self.run = beat, run
        self.unit: str = view.get("unit") or run.system.profile.iteration_unit
        self.speed: float = view.get("speed") or 4.0
        self.caption = beat.caption
        self.reveal = False
        self.spotlight: str | None = None
        self.clock = self.moved_at = 0.0
        self.pace = self.speed
        """Steps a second at the moment, for easing."""
        self.finished = False
        self.is_racing = False
        """Whether it is skipping ahead, which matters more than smooth drawing."""
        self.scheduled = 0.0
        """The time on the clock up to which everything has been done."""
        self._caption_from = self._waited = 0.0
        self._script = self._perform()

    @property
    def is_behind(self) -> bool:
        return not self.finished and self.scheduled <= self.clock + 1e-9

    def work(self) -> None:
        """One small piece of what is due by `clock`."""
        cursor = self.run.cursor
        try:
            if isinstance(wait := next(self._script), Wait):
                self.scheduled += wait
        except StopIteration:
            self.finished = True
        if self.run.cursor is not cursor:
            self.moved_at = self.clock

    def advance_to(self, clock: float) -> Job[None]:
        self.clock = clock
        while self.is_behind:
            self.work()
            yield None

    def _perform(self) -> Script:
        for action in self.beat.actions:
            self.is_racing = isinstance(action, model.Skip)
            yield from self._act(action)
        yield Wait(max(self._unread(), LEAST_HOLD))

    def _unread(self) -> float:
        """How much longer the caption must stay to be read."""
        return max(
            len(plain_caption(self.caption)) / READING_SPEED - (self.scheduled - self._caption_from), 0
        )

    def _act(self, action: Action) -> Script:
        run = self.run
        match action:
            case model.Play():
                yield from self._play(action.until, action.seconds, action.unit, action.speed)
            case model.Skip():
                yield from self._skip(action.until)
            case model.Step():
                self.pace, unit = action.speed, action.unit or self.unit
                for _ in range(abs(action.count)):
                    yield from (
                        run.forward(unit, heed_breakpoints=False) if action.count > 0 else run.backward(unit)
                    )
                    yield Wait(1 / action.speed)
            case model.Rewind():
                yield from self._rewind(action.seconds)
            case model.Intervene():
                run.adopt(run.intervened(intervention(action, run)))
            case model.Glide():
                yield from self._glide(action)
            case model.Set():
                yield from self._set(action.settings)
            case model.Reveal():
                self.reveal = action.truth
            case model.Hold():
                yield Wait(max(self._unread(), LEAST_HOLD) if action.seconds is None else action.seconds)
            case model.Say():
                yield Wait(self._unread())
                self.caption, self._caption_from = action.text, self.scheduled
            case model.Show():
                self.beat, self.spotlight = action.applied_to(self.beat), None
            case model.Spotlight():
                self.spotlight = action.panel

    def _play(self, until: str, seconds: float, unit: str | None, speed: float | None) -> Script:
        run, is_reached = self.run, condition(until, self.run)
        self.unit, self.speed = unit or self.unit, speed or self.speed
        self.pace, deadline = self.speed, self.scheduled + seconds
        while self.scheduled < deadline - 1e-9 and not run.at_end:
            # The share of a step that is owed carries over, so that a glide's many short plays keep the speed.
            owed = 1 / self.speed - self._waited
            if self.scheduled + owed > deadline + 1e-9:
                self._waited += deadline - self.scheduled
                yield Wait(deadline - self.scheduled)
                return
            yield Wait(max(owed, 0))
            self._waited, reached = 0.0, False
            for _ in run.forward(self.unit, heed_breakpoints=False):
                reached = reached or is_reached()
                yield None
            if reached or is_reached():
                return

    def _skip(self, until: str) -> Script:
        run, is_reached = self.run, condition(until, self.run)
        # An event at the cursor is the last one, not the one to wait for.
        if until not in EVENTS and is_reached():
            return
        while not run.at_end:
            yield from run.forward(run.system.profile.units[0], heed_breakpoints=False)
            if is_reached():
                return
            yield None

    def _rewind(self, seconds: float) -> Script:
        self.pace = REWIND_STEPS
        start, steps = self.run.cursor.state.iteration, max(round(seconds * REWIND_STEPS), 1)
        for left in reversed(range(steps)):
            yield from self.run.seek_iteration(round(start * left / steps))
            yield Wait(seconds / steps)

    def _glide(self, glide: model.Glide) -> Script:
        start = getattr(self.run.settings, glide.setting)
        changes = max(round(glide.seconds * GLIDE_CHANGES), 1)
        for change in range(1, changes + 1):
            value = start + (glide.to - start) * change / changes
            yield from self._set({glide.setting: round(value) if isinstance(start, int) else round(value, 4)})
            began = self.scheduled
            yield from self._play("end", glide.seconds / changes, glide.unit, glide.speed)
            yield Wait(max(glide.seconds / changes - (self.scheduled - began), 0))

    def _set(self, changes: Mapping[str, Any]) -> Script:
        run = self.run
        settings = run.settings.changed(changes)
        scope = settings.scope_of_change(run.settings)
        if scope == "problem":
            self.run = Run(run.experiment.reposed(settings, run.experiment.seed))
            # The new problem is shown as far along as the last one was.
            yield from self.run.seek_iteration(run.cursor.state.iteration)
        elif settings != run.settings:
            run.adopt(run.retuned(settings) if scope == "live" else run.restarted(settings))


def condition(until: str, run: Run) -> Callable[[], bool]:
    """Whether the run's cursor is where `until` waits for. Raises InputError if it makes no sense."""
    if until == "end":
        return lambda: False
    if until in EVENTS:
        return lambda: any(event.kind == until for event in run.cursor.state.events)

    def variables() -> Variables:
        return variables_at(run.branch, run.cursor)

    if until == "lock":
        if "locked" not in variables().values:
            raise InputError("nothing locks in this workspace.")
        return lambda: all(variables().values["locked"]().values())
    expression = Expression(until)
    try:
        expression.check(variables())
    except InputError as error:
        raise InputError(f"{error} Or wait for end, lock, {', '.join(EVENTS)}.") from None
    expression.number(variables())
    return lambda: abs(expression.number(variables())) > 0


def intervention(action: model.Intervene, run: Run) -> Intervention:
    entry = action.entry
    if isinstance(entry, str):
        labels = next((f.labels for f in run.system.profile.factors if f.name == action.factor), ())
        truth = run.experiment.source.truth
        label = truth[0].get(action.factor or "") if entry == "truth" and truth else entry
        if label not in labels:
            raise InputError(f"the factor '{action.factor}' has no entry '{entry}'.")
        entry = labels.index(label)
    return Intervention(action.tool or action.do, action.factor, entry, action.amount)


def check_action(action: Action, run: Run, settings: Settings) -> Settings:
    """Find what would go wrong on stage. Returns the settings after the action."""
    profile = run.system.profile
    if (unit := getattr(action, "unit", None)) and unit not in profile.units:
        raise InputError(f"key unit: there is no unit '{unit}'. The units are {', '.join(profile.units)}.")
    match action:
        case model.Play() | model.Skip():
            try:
                condition(action.until, run)
            except InputError as error:
                raise InputError(f"key until: {error}") from None
        case model.Intervene():
            run.adopt(run.intervened(intervention(action, run)))
        case model.Glide():
            if type(getattr(settings, action.setting, None)) not in (int, float):
                raise InputError(f"key setting: '{action.setting}' is no numeric setting.")
            return settings.changed({action.setting: action.to})
        case model.Set():
            return settings.changed(action.settings)
    return settings
