"""Where a stream comes from: a user's recording or arrays, or a made clip. The truth stays here."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Array
from ...engine.contract import Experiment, Truth
from ...errors import InputError
from ...files.streams import whereabouts
from ...files.streams.calibration import read_lens, read_truth
from ...files.streams.opening import stream_of
from ...files.streams.stream import CutShortError, Exposure, Stream
from ...resonator.rule import Rule
from .feed import located, stream_at
from .made import made
from .settings import MADE, OF_FILES, READING, TRACKING, MotionSettings
from .sight import black_bars
from .state import Clip, Problem, Recording

LENS_FILE = "calib.txt"


@dataclass(frozen=True)
class MotionSource:
    problem: Problem
    path: Array | None
    """The true motion, where it is known: rows of t, x, y and angle, or of t, a position and a quaternion."""
    inapplicable: tuple[str, ...]
    is_made: bool = False

    @property
    def truth(self) -> Truth:
        """The right entries change with every frame, so the truth is shown on the track."""
        return ()

    @property
    def unused(self) -> Collection[str]:
        return (*self.inapplicable, "whitening")


def read(path: Path, settings: MotionSettings, seed: int, earlier: Experiment | None) -> MotionSource:
    source = _completed(_recorded(path, settings), settings, None)
    if not settings.lens and ((path if path.is_dir() else path.parent) / LENS_FILE).is_file():
        note = f"If {LENS_FILE} is this camera's lens and the camera turns, set lens to it."
        return replace(source, problem=replace(source.problem, notes=(*source.problem.notes, note)))
    return source


def of_arrays(arrays: Mapping[str, Any], settings: MotionSettings) -> tuple[MotionSource, Stream]:
    stream = stream_of(arrays, settings.options)
    if not (exposures := list(stream.after(None))):
        raise InputError("There are no frames.")
    clip = Clip(np.array([each.pixels for each in exposures]), np.array([each.time for each in exposures]))
    flaws = sorted({f"Left out: {each.flaw}." for each in exposures if each.flaw})
    source = _source(stream, len(exposures), clip, exposures[0], (*stream.notes, *flaws))
    return _completed(source, settings, None), stream


def generate(settings: MotionSettings, seed: int, earlier: Experiment | None) -> MotionSource:
    """A user's recording is kept, and read anew only if a setting for that has changed."""
    if earlier and isinstance(source := earlier.source, MotionSource) and not source.is_made:
        if isinstance(frames := source.problem.frames, Recording) and frames.options != settings.options:
            fresh = _recorded(located(frames), settings)
            source = replace(
                fresh, problem=replace(fresh.problem, lens=source.problem.lens), path=source.path
            )
        return _completed(source, settings, earlier)
    of_eye = (*Rule.model_fields, *TRACKING, "sway", "turn", "pixel_noise", "cut") * (
        settings.camera == "eye"
    )
    return MotionSource(*made(settings, seed), (*OF_FILES, *of_eye), is_made=True)


def _recorded(path: Path, settings: MotionSettings) -> MotionSource:
    mark = whereabouts.remember(path)
    stream = stream_at(path.resolve(), mark, settings.options)
    notes, frames = stream.notes, stream.after(None)
    first: list[Exposure] = []
    try:
        while len(first) < 2 and (exposure := next(frames, None)):
            first.append(exposure)
    except CutShortError as error:
        notes = (*notes, f"The file is cut short or damaged: {error}.")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if not first:
        raise InputError(f"{path}: it has no frame that can be read.")
    recording = Recording(
        path.resolve().name, mark, settings.options, first[0], first[1] if first[1:] else None
    )
    return _source(stream, stream.length, recording, first[0], notes)


def _source(
    stream: Stream, length: int, frames: Recording | Clip, first: Exposure, notes: tuple[str, ...]
) -> MotionSource:
    if any(bars := black_bars(first.pixels)):
        notes = (*notes, "The black bars around the picture are left out.")
    problem = Problem(stream.kind, stream.size, length, frames, notes=notes, bars=bars)
    return MotionSource(problem, None, (*MADE, *(key for key in READING if key not in stream.uses)))


def _completed(source: MotionSource, settings: MotionSettings, earlier: Experiment | None) -> MotionSource:
    """With the lens and the truth. Those of the `earlier` experiment stay if they are still asked for."""
    changed = settings.differences(earlier.settings) if earlier else ("lens", "truth")
    if "lens" in changed:
        lens = read_lens(settings.lens) if settings.lens else ()
        source = replace(source, problem=replace(source.problem, lens=lens))
    if "truth" in changed:
        source = replace(source, path=read_truth(settings.truth) if settings.truth else None)
    if source.path is not None and source.path.shape[1] > 4 and not source.problem.lens:
        raise InputError("This truth gives the camera's turns in space, which need the lens too. Set lens.")
    return source
