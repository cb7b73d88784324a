"""The one builder. Python, the command line and the window turn a preset, a file or arrays into a run here."""

import difflib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .arrays import Array
from .engine.contract import Experiment, Family, refuse_unused
from .engine.jobs import Job
from .engine.run import Run
from .errors import InputError
from .files import runs
from .files.contents import Contents
from .files.presets import Preset, presets
from .files.protected import protect
from .files.stamps import Stamp
from .systems import families

if TYPE_CHECKING:
    from .files.pictures import Picture


@dataclass(frozen=True)
class Opened:
    run: Run
    view: Mapping[str, Any] = field(default_factory=dict)
    """How the window should show it."""
    preset: Preset | None = None
    file: Stamp | None = None
    """The saved run that it came from."""


def suffixes() -> list[str]:
    return [
        runs.SUFFIX,
        *dict.fromkeys(suffix for name in families() for suffix in families().suffixes(name)),
    ]


def open_input(
    target: str,
    changes: Mapping[str, Any] | None = None,
    seed: int | None = None,
    earlier: Iterable[Experiment] = (),
    workspace: str | None = None,
    only: str | None = None,
) -> Job[Opened]:
    """A file is read with the `kept_for_files` settings of the `earlier` experiment of its family.

    With `only`, no other family is given a file to read.
    """
    path, changes = Path(target), changes or {}
    if target in presets() and not path.is_file():
        return open_preset(presets()[target], changes, seed)
    try:
        path.stat()
    except (FileNotFoundError, ValueError):
        near = difflib.get_close_matches(target, presets(), n=1)
        hint = f" Did you mean {near[0]}?" if near else ""
        raise InputError(f"{target}: no such file or preset.{hint}") from None
    except OSError as error:
        raise InputError(f"{target}: {error.strerror}.") from None
    if path.suffix.lower() == runs.SUFFIX:
        file = Stamp.of(path.absolute())
        from .files.streams.whereabouts import look_beside

        look_beside(path)
        run, view = yield from runs.read_run(path, families())
        return Opened(_varied(run, changes, seed), view, file=file)

    protect(path)
    kind = "/" if path.is_dir() else path.suffix.lower()
    able = [name for name in families() if only in (None, name) and kind in families().suffixes(name)]
    if not able:
        kinds = " ".join(
            suffix for suffix in (families().suffixes(only) if only else suffixes()) if suffix != "/"
        )
        raise InputError(f"{target}: cannot open this kind of input. The kinds are {kinds}")
    family = _fittest(able, path, changes, workspace)
    like = next((experiment for experiment in earlier if experiment.family is family), None)
    kept = {key: getattr(like.settings, key) for key in like.settings.kept_for_files} if like else {}
    settings = family.settings_type.parse({**kept, **changes})
    source = family.readers[kind](path, settings, seed or 0, like)
    try:
        run = _start(Experiment(family, settings, seed or 0, source, path.name), changes)
        return Opened(run, family.view_of_files)
    except InputError as error:
        raise InputError(f"{target}: {error}") from None


def _fittest(able: list[str], path: Path, changes: Mapping[str, Any], workspace: str | None) -> Family:
    if len(able) == 1:
        return families()[able[0]]
    ranked = []
    for name in sorted(able, key=lambda name: name != workspace):
        family = families()[name]
        has_settings, claims = changes.keys() <= family.settings_type.model_fields.keys(), family.claims(path)
        # Of equals the later one, since Motion claims only those of Lie's stacks that show one moving scene.
        ranked.append((has_settings, claims, name == workspace, family.opens_unclaimed, able.index(name)))
        if has_settings and claims and family.opens_unclaimed:
            # None of the others can do better, so they need not be loaded.
            break
    return families()[able[max(ranked)[-1]]]


def open_preset(preset: Preset, changes: Mapping[str, Any] | None = None, seed: int | None = None) -> Opened:
    family, changes = families()[preset.family], changes or {}
    settings = family.settings_type.parse(preset.settings).changed(changes)
    seed = preset.seed if seed is None else seed
    experiment = Experiment(family, settings, seed, family.generate(settings, seed, None), preset.title)
    return Opened(_start(experiment, changes), preset.view, preset)


def experiment_of_arrays(contents: Contents, changes: Mapping[str, Any], seed: int) -> Experiment:
    """For the arguments of a Python call."""
    # Each system is imported only by the call that needs it.
    from .systems.factorize.calls import read_call

    settings, source = read_call(contents, changes)
    return Experiment(families()["factorize"], settings, seed, source, contents.name)


def experiment_of_picture(
    picture: "Picture", shapes: dict[str, Array] | None, changes: Mapping[str, Any], seed: int
) -> Experiment:
    """For pixels in memory, and the pictures of the `shapes` if the settings do not name them."""
    from .files.shapes import coverages
    from .systems.scene.settings import SceneSettings
    from .systems.scene.shapes import Shapes
    from .systems.scene.sources import load_shapes, of_picture

    if shapes is not None and not shapes:
        raise InputError("There are no shapes to look for.")
    settings = SceneSettings.parse(changes)
    wanted = Shapes.gather(coverages(shapes)) if shapes else load_shapes(settings)
    source = of_picture(picture.rgba, wanted, settings, seed, picture.note)
    refuse_unused(changes, source)
    return Experiment(families()["scene"], settings, seed, source, "Your picture")


def experiment_of_stream(
    arrays: Mapping[str, Array], changes: Mapping[str, Any], seed: int
) -> tuple[Experiment, Callable[[], Iterable[Array]]]:
    """For frames or events in memory. With it come the frames in their own size."""
    from .systems.motion.settings import MotionSettings
    from .systems.motion.sources import of_arrays

    settings = MotionSettings.parse(changes)
    source, stream = of_arrays(arrays, settings)
    refuse_unused(changes, source)
    return Experiment(families()["motion"], settings, seed, source, "Your stream"), stream.originals


def _start(experiment: Experiment, changes: Mapping[str, Any]) -> Run:
    refuse_unused(changes, experiment.source)
    return Run(experiment)


def _varied(run: Run, changes: Mapping[str, Any], seed: int | None) -> Run:
    settings, experiment = run.settings.changed(changes), run.experiment
    if seed not in (None, experiment.seed) or settings.scope_of_change(run.settings) == "problem":
        return _start(experiment.reposed(settings, experiment.seed if seed is None else seed), changes)
    if settings != run.settings:
        run.adopt(run.restarted(settings))
    return run
