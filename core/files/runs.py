"""Saved runs (.pscope): a zip of JSON and .npy files. `docs/files.md` describes the format."""

import json
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from ..arrays import Array
from ..engine.branch import Branch, Moment
from ..engine.contract import Breakpoint, Experiment, State
from ..engine.expressions import Expression
from ..engine.jobs import Job
from ..engine.readings import Outcome
from ..engine.run import Run
from ..engine.trace import Mark, Trace
from ..engine.watches import Watch
from ..errors import InputError, require_memory
from ..systems import families
from .atomic import replacing
from .shelf import ShelfReader, ShelfWriter

SUFFIX = ".pscope"
FORMAT = "phasorscope run"
VERSION = 1
MANIFEST = "run.json"


@dataclass(frozen=True)
class SavedBranch:
    name: str
    parent: int | None
    edit: str
    settings: dict[str, Any]
    stride: int
    trace: dict[str, Array]
    events: list[Mark]
    bookmarks: list[Mark]


@dataclass(frozen=True)
class Manifest:
    format: str
    version: int
    family: str
    name: str
    seed: int
    settings: dict[str, Any]
    source: Any
    branches: list[SavedBranch]
    branch: int
    step: int
    rival: int | None
    breakpoints: list[Breakpoint]
    watches: list[str]
    view: dict[str, Any]


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class Snapshot:
    """A run as it is now. Taking one is quick, and the run may go on while it is written."""

    def __init__(
        self, run: Run, view: Mapping[str, Any] | None = None, most_states: int | None = None
    ) -> None:
        """With `most_states` for each branch the file is small, but exact only on this machine."""
        experiment, index = run.experiment, run.branches.index
        self._source_type = experiment.family.source_type
        self._moments: list[list[Moment]] = []
        branches = []
        for branch in run.branches:
            moments = [Moment(*kept) for kept in branch.checkpoints if kept[0] != branch.tip.step]
            self._moments.append(
                [*moments[:: 1 + len(moments) // most_states if most_states else 1], branch.tip]
            )
            parent = index(branch.parent) if branch.parent else None
            trace = {name: branch.trace[name] for name in branch.trace.names}
            settings, stride = branch.settings.portable(), branch.checkpoints.stride
            branches.append(
                SavedBranch(
                    branch.name,
                    parent,
                    branch.edit,
                    settings,
                    stride,
                    trace,
                    [*branch.events],
                    [*branch.bookmarks],
                )
            )
        self._manifest = Manifest(
            format=FORMAT,
            version=VERSION,
            family=experiment.family.name,
            name=experiment.name,
            seed=experiment.seed,
            settings=experiment.settings.portable(),
            source=experiment.source,
            branches=branches,
            branch=index(run.branch),
            step=run.cursor.step,
            rival=index(run.rival) if run.rival else None,
            breakpoints=[*run.breakpoints],
            watches=[watch.expression.text for watch in run.watches],
            view=dict(view or {}),
        )

    def write(self, path: Path) -> Job[None]:
        shelf = ShelfWriter()

        def plain(value: Any, kind: type) -> Any:
            return _adapter(kind).dump_python(value, context=shelf)

        with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            manifest = replace(self._manifest, source=plain(self._manifest.source, self._source_type))
            archive.writestr(MANIFEST, json.dumps(plain(manifest, Manifest)))
            for number, moments in enumerate(self._moments):
                with archive.open(f"states/{number}.jsonl", "w", force_zip64=True) as file:
                    for step, state in moments:
                        file.write(json.dumps([step, plain(state, type(state))]).encode() + b"\n")
                        yield None
            yield from shelf.write(archive)


def read_run(path: Path) -> Job[tuple[Run, dict[str, Any]]]:
    """The run, and how the window showed it."""
    try:
        with zipfile.ZipFile(path) as archive:
            return (yield from _read(archive))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except zipfile.BadZipFile:
        raise InputError(f"{path}: not a saved run, or one that is truncated or damaged.") from None
    # Whatever is wrong inside a damaged file surfaces as whichever error it happens to cause.
    except Exception as error:
        cause = (
            getattr(error, "strerror", None)
            or f"the saved run is damaged ({str(error).splitlines()[0] if str(error) else type(error).__name__})"
        )
        raise InputError(f"{path}: {cause}.") from None


def _read(archive: zipfile.ZipFile) -> Job[tuple[Run, dict[str, Any]]]:
    require_memory(
        sum(member.file_size for member in archive.infolist()), "this file", "It cannot be opened."
    )
    header = json.loads(archive.read(MANIFEST)) if MANIFEST in archive.namelist() else None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise InputError("a zip file, but not a saved Phasorscope run.")
    if header["version"] > VERSION or header["family"] not in families():
        raise InputError(
            f"saved by a newer Phasorscope (format {header['version']}, {header['family']}). Upgrade to open it."
        )

    shelf = ShelfReader(archive)
    manifest: Manifest = _adapter(Manifest).validate_python(header, context=shelf)
    family = families()[manifest.family]
    source = _adapter(family.source_type).validate_python(manifest.source, context=shelf)
    experiment = Experiment(
        family, family.settings_type.parse(manifest.settings), manifest.seed, source, manifest.name
    )

    build = cache(experiment.build)
    branches: list[Branch] = []
    for number, saved in enumerate(manifest.branches):
        settings = family.settings_type.parse(saved.settings)
        system, moments = build(settings), []
        with archive.open(f"states/{number}.jsonl") as file:
            for line in file:
                step, state = json.loads(line)
                moments.append(
                    Moment(step, _adapter(system.state_type).validate_python(state, context=shelf))
                )
                yield None
        parent = None if saved.parent is None else branches[saved.parent]
        branch = Branch(saved.name, settings, system, manifest.seed, moments[0], parent, saved.edit)
        for moment in moments[1:]:
            branch.checkpoints.add(*moment)
        branch.checkpoints.stride, branch.tip = saved.stride, moments[-1]
        branch.trace, branch.events, branch.bookmarks = Trace(saved.trace), saved.events, saved.bookmarks
        _check_consistency(branch)
        branches.append(branch)

    run = Run(experiment, branches[0])
    run.branches = branches
    run.adopt(branches[manifest.branch])
    for point in manifest.breakpoints:
        Expression(point.expression)
    run.breakpoints, run.watches = manifest.breakpoints, [Watch(text) for text in manifest.watches]
    yield from run.seek(manifest.step)
    yield from run.compare(None if manifest.rival is None else branches[manifest.rival])
    run.frame[Outcome]
    return run, manifest.view


def _check_consistency(branch: Branch) -> None:
    """Checksums catch damage, but not a file that was edited and zipped again."""
    units = branch.system.profile.units
    for state in (branch.tip.state, *(state for _, state in branch.checkpoints)):
        if state.closes not in (*units, State.closes):
            raise ValueError(f"there is no unit '{state.closes}'")
    branch.step_of(branch.iterations)
    if not branch.parent:
        with np.errstate(all="ignore"):
            row = branch.system.record(branch.origin.state)
        for name in row.keys() & branch.trace.names:
            if branch.trace[name].shape[1:] != np.shape(row[name]):
                raise ValueError(f"the record of {name} has the wrong shape")
