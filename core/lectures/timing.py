"""How long a lecture's beats last. That is known only by playing them, since they wait for what a run does."""

import math
from collections.abc import Sequence

from ..engine.jobs import Job
from .draft import Draft
from .model import Beat
from .performance import Performance


def as_clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))


class Stopwatch:
    """Remembers each length until an edit could change it."""

    def __init__(self) -> None:
        self._lengths: dict[str, float] = {}

    def length(self, beat: Beat) -> float | None:
        return self._lengths.get(_script_of(beat))

    def total(self, beats: Sequence[Beat]) -> float | None:
        known = [length for beat in beats if (length := self.length(beat)) is not None]
        return sum(known) if known and len(known) == len(beats) else None

    def measure(self, draft: Draft) -> Job[None]:
        untimed = [beat for beat in draft.lecture.beats if self.length(beat) is None]
        for number, beat in enumerate(untimed):
            opened = yield from draft.open_beat(beat)
            performance = Performance(beat, opened.run, opened.view)
            for _ in performance.advance_to(math.inf):
                yield number / len(untimed)
            self._lengths[_script_of(beat)] = performance.scheduled


def _script_of(beat: Beat) -> str:
    return beat.model_dump_json(exclude={"title", "notes"})
