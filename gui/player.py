"""Moves a run's cursor from one timer, a few milliseconds at a time, so that the window always answers."""

import time
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import replace

from PyQt6.QtCore import QObject, Qt, QTimer, pyqtSignal

from ..core.engine.branch import Branch, Moment
from ..core.engine.jobs import Job
from ..core.engine.run import Run
from ..core.errors import InputError
from ..core.lectures.performance import Performance
from .plots.scales import Ranges
from .shot import Shot, ease_duration

TICK_MS = 16
# Seconds of computing between two frames: little while playing, more when racing to a breakpoint.
PLAYING_SLICE, RACING_SLICE = 0.006, 0.03
# Racing may take so many times as long as painting did, while both together leave keys answered promptly.
RACING_RATIO, LONGEST_FRAME = 4, 0.09
# What computing and the panels may take of a frame together. The rest is for Qt and the other widgets.
FRAME_SHARE = 0.0115
# While a step takes several frames, its start is shown for up to so many seconds, so that its parts do not flicker.
LONGEST_HELD = 0.3
SLOWEST, FASTEST = 0.25, 2000.0


def _turns_until(deadline: float) -> Iterator[None]:
    """At least one turn, and another while one as long as the last would still end in time."""
    began = time.perf_counter()
    while True:
        yield
        now = time.perf_counter()
        if 2 * now - began > deadline:
            return
        began = now


class Player(QObject):
    moved = pyqtSignal()
    toggled = pyqtSignal()
    failed = pyqtSignal(str)

    def __init__(self, run: Run, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.run = run
        self.playing = False
        self.unit, self.speed = run.system.profile.iteration_unit, 4.0
        """How far one step goes, and how many steps are played a second."""
        self.reveal = False
        self.component: int | None = None
        self.zoom: Ranges = {}
        self.clock: Callable[[], float] = time.perf_counter
        """What playback keeps time by."""
        self.shot = Shot.of(run)
        self.script: Performance | None = None
        self._job: Job[None] | None = None
        self._rested: tuple[Branch, Moment, float] | None = None
        """Where playback last stood between two steps, and when."""
        self._painting = self._worked = self._due = self._last_tick = self._eased_from = 0.0
        self.timer = QTimer(self)
        self.timer.setTimerType(Qt.TimerType.PreciseTimer)
        self.timer.setInterval(TICK_MS)
        self.timer.timeout.connect(self.tick)

    @property
    def is_moving(self) -> bool:
        return self.playing or self._job is not None

    def perform(self, script: Performance) -> None:
        """Play a beat. Pausing keeps its place; any other move or edit hands the run to the user."""
        self.script, self._job, self.zoom = script, None, script.zoom
        self._work_on(script, time.perf_counter() + RACING_SLICE)
        self.play()
        self.refresh()

    def play(self) -> None:
        if self.run.at_end and not self.script:
            self.move(lambda run: run.seek(0))
        self.playing, self._due, self._last_tick, self._rested = True, 0.5, self.clock(), None
        self.timer.start()
        self.toggled.emit()

    def pause(self) -> None:
        """Also cancels a move that is under way."""
        self.playing, self._job = False, None
        self.refresh()
        self.toggled.emit()

    def move(self, job: Callable[[Run], Job[None]]) -> None:
        """Stop playing, and carry out one move."""
        self.playing, self.script, self._job = False, None, job(self.run)
        self._work(time.perf_counter() + RACING_SLICE)
        self.refresh()
        self.toggled.emit()

    def step(self) -> None:
        self.move(lambda run: run.forward(self.unit))

    def step_back(self) -> None:
        self.move(lambda run: run.backward(self.unit))

    def resettle(self) -> None:
        """After the run, or its branch, has been changed from outside."""
        playing = self.playing
        self.move(lambda run: run.compare(run.rival))
        if playing and not self.run.at_end:
            self.play()

    def refresh(self) -> None:
        """Show the cursor's exact state."""
        units = self.run.system.profile.units
        self.unit = self.unit if self.unit in units else self.run.system.profile.iteration_unit
        self.shot = self._present()
        if self.is_moving or self._late_watch():
            self.timer.start()
        self.moved.emit()

    def zoom_to(self, changes: Mapping[str, tuple[float, float] | None]) -> None:
        """None shows the whole of an axis again."""
        self.zoom = {name: shown for name, shown in {**self.zoom, **changes}.items() if shown}
        self.shot = replace(self.shot, zoom=self.zoom)
        self.moved.emit()

    def _present(self) -> Shot:
        run = self.run
        if (moment := self._moment_to_show()) is not run.cursor:
            run = copy(run)
            run.cursor = moment
        return Shot.of(run, reveal=self.reveal, component=self.component, zoom=self.zoom)

    def _note_rest(self, run: Run) -> None:
        if self.unit in run.system.profile.units and run.branch.closes(run.cursor.state, self.unit):
            self._rested = run.branch, run.cursor, self.clock()

    def _moment_to_show(self) -> Moment:
        self._note_rest(self.run)
        is_working = self.script.is_behind if self.script else self._job is not None
        if self.playing and is_working and self._rested:
            branch, moment, when = self._rested
            if branch is self.run.branch and self.clock() - when < LONGEST_HELD:
                return moment
        return self.run.cursor

    def note_painting(self, seconds: float) -> None:
        self._painting += seconds

    def tick(self) -> None:
        # Where painting alone overfills a frame, there is no smoothness left to protect.
        spare = FRAME_SHARE - self._painting
        playing_slice, self._painting = min(spare, PLAYING_SLICE) if spare > 0 else PLAYING_SLICE, 0.0
        now, shown = self.clock(), self.shot
        was_moving = self.is_moving
        pace, cues = self.speed, False
        if self.playing and (script := self.script):
            # A machine that cannot keep up plays the beat slower, and leaves nothing out.
            before = script.cues
            script.clock += 0 if script.is_behind else min(now - self._last_tick, 0.1)
            self._last_tick, pace = now, script.pace
            cues = self._work_on(
                script, time.perf_counter() + (RACING_SLICE if script.is_racing else PLAYING_SLICE)
            )
            cues |= script.cues != before
        elif self.playing:
            # After a stall, playback goes on from where it was instead of rushing to catch up.
            self._due = min(self._due + self.speed * (now - self._last_tick), 1 + self.speed * 0.1)
            self._last_tick = now
        away = time.perf_counter() - self._worked
        racing_slice = max(RACING_SLICE, min(RACING_RATIO * away, LONGEST_FRAME - away))
        self._work(time.perf_counter() + (playing_slice if self.playing else racing_slice))
        self._worked = time.perf_counter()
        filled = self._fill_watches(time.perf_counter() + PLAYING_SLICE)

        duration, has_moved = ease_duration(pace), self._moment_to_show() is not shown.moment
        if not self.playing or (has_moved and not duration):
            self.refresh()
        elif has_moved:
            self._eased_from = now
            self._show(self._present(), shown, 0.0)
        elif shown.ease < 1 or filled or cues:
            latest = self._present() if cues else shown
            self._show(latest, shown.earlier, (now - self._eased_from) / duration if duration else 1)
        if was_moving != self.is_moving:
            self.toggled.emit()
        if not self.is_moving and not self._late_watch():
            self.timer.stop()

    def _show(self, shot: Shot, earlier: Shot | None, elapsed: float) -> None:
        self.shot = shot.easing_from(earlier, elapsed)
        self.moved.emit()

    def _work_on(self, script: Performance, deadline: float) -> bool:
        """Whether anything was due."""
        was_due, zoom = script.is_behind, script.zoom
        try:
            for _ in _turns_until(deadline):
                if not script.is_behind:
                    break
                self._note_rest(script.run)
                script.work()
        except InputError as error:
            script.finished = True
            self.failed.emit(str(error))
        self.run, self.reveal, self.unit, self.speed = script.run, script.reveal, script.unit, script.speed
        self.zoom = self.zoom if script.zoom is zoom else script.zoom
        if script.finished:
            self.playing, self.script = False, None
        return was_due

    def _work(self, deadline: float) -> None:
        for _ in _turns_until(deadline):
            if self._job is None:
                if not self.playing or self.script or self._due < 1:
                    return
                self._due -= 1
                self._note_rest(self.run)
                self._job = self.run.forward(self.unit)
            try:
                next(self._job)
            except StopIteration:
                self._job = None
                self.playing = self.playing and not self.run.hit and not self.run.at_end
            except InputError as error:
                self._job, self.playing = None, False
                self.failed.emit(str(error))

    def _late_watch(self) -> Job[None] | None:
        branches = [branch for branch in (self.run.branch, self.run.rival) if branch]
        return next((w.catch_up(b) for w in self.run.watches for b in branches if w.is_behind(b)), None)

    def _fill_watches(self, deadline: float) -> bool:
        filled = False
        while time.perf_counter() < deadline and (job := self._late_watch()):
            filled = True
            for _ in job:
                if time.perf_counter() > deadline:
                    break
        return filled
