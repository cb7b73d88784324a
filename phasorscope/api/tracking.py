"""`phasorscope.track`"""

from collections.abc import Callable, Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np

from ..core.builder import experiment_of_stream, open_input
from ..core.engine.jobs import Job, complete
from ..core.errors import InputError
from ..core.systems.motion.family import FAMILY
from ..core.systems.motion.following import Followed, follow
from .calls import checked_seed, one_thread
from .results import Result

T = TypeVar("T")
Progress = Callable[[float | None], object]


class Track(Result):
    """What `phasorscope track --json` prints. Its columns are arrays too: `t`, `x`, `y`, `angle`, `locked`,
    `match` and, with a lens, `rotation`.
    """

    def __init__(self, followed: Followed, name: str) -> None:
        fields = followed.as_json(name)
        super().__init__(
            fields, **{key: [*map(Result, fields.get(key, ()))] for key in ("track", "notes", "lost")}
        )
        self._followed = followed
        vars(self).update(followed.arrays)

    def __repr__(self) -> str:
        return f"<Track of {self['input']!r}. {self._followed.outcome.headline}>"

    def __dir__(self) -> list[str]:
        return [*self, *self._followed.arrays, "form", "save", "save_form", "save_steadied"]

    @property
    def form(self) -> Any:
        """Brightness from 0 to 1, and NaN where nothing was seen."""
        return self._followed.views.form

    def save(self, path: str | PathLike[str]) -> Self:
        """The track, as .csv, .json or .npz."""
        complete(self._followed.save(Path(path), self["input"]))
        return self

    def save_form(self, path: str | PathLike[str]) -> Self:
        """As .png or .npy."""
        complete(self._followed.save_form(Path(path)))
        return self

    def save_steadied(
        self, path: str | PathLike[str], follow: float = 0, progress: Progress | None = None
    ) -> Self:
        """The input without its motion, as .mp4, .webm or .gif. Moves that take over `follow` seconds stay in."""
        _watched(self._followed.save_steadied(Path(path), follow), progress)
        return self


def track(
    source: Any, *, seed: int | None = None, progress: Progress | None = None, **settings: Any
) -> Track:
    """Split a stream into what is there and how it moves.

    `source` is a video, a folder of frames, an event recording or a Motion preset; or frames as an array of
    (n, height, width) with or without colors; or events as an array or a dictionary with t, x, y and p.
    `settings` are those of `phasorscope presets motion`, such as `lens="calib.txt"`. After each frame,
    `progress` is called with the share that is done, or with None if the length is not known.
    """
    seed = None if seed is None else checked_seed(seed)
    with one_thread():
        if isinstance(source, str | PathLike):
            name, job = fspath(source), following(fspath(source), settings, seed)
        else:
            name, job = "array", follow(*experiment_of_stream(_named_arrays(source), settings, seed or 0))
        return Track(_watched(job, progress), name)


def following(target: str, settings: Mapping[str, Any], seed: int | None) -> Job[Followed]:
    run = complete(open_input(target, settings, seed, only=FAMILY.name)).run
    if run.experiment.family is not FAMILY:
        raise InputError(
            f"{target}: this is a {run.experiment.family.title} run, and has no stream to track."
        )
    return follow(run.experiment)


def _named_arrays(source: Any) -> dict[str, Any]:
    try:
        if hasattr(source, "keys"):
            return {str(name): np.asarray(source[name]) for name in source.keys()}  # noqa: SIM118
        return {"": np.asarray(source)}
    except ValueError:
        raise InputError("All frames must have one size.") from None


def _watched(job: Job[T], progress: Progress | None) -> T:
    while True:
        try:
            share = next(job)
        except StopIteration as finished:
            return finished.value
        if progress:
            progress(share)
