"""`phasorscope.simulate`: the debugger, from Python."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
from PIL import Image

from ..core.builder import Opened, experiment_of_arrays, open_input
from ..core.engine.breakpoints import holds
from ..core.engine.contract import Intervention
from ..core.engine.expressions import Expression, variables_at
from ..core.engine.jobs import Job, complete
from ..core.engine.readings import Arrays, Outcome
from ..core.engine.run import Run
from ..core.errors import InputError
from ..core.files import runs
from ..core.files.stamps import Stamp, saving_over
from ..core.systems.factorize.arguments import contents_of, require_settled
from ..core.systems.spiking.family import network_for_brian2
from .calls import checked_seed, one_thread
from .drawing import Picture, open_window, panel_names
from .results import Result, result_of
from .scenes import scene_of

T = TypeVar("T")


def simulate(
    target: Any,
    /,
    codebooks: Any = None,
    history: Any = None,
    *,
    labels: Any = None,
    seed: int | None = None,
    **settings: Any,
) -> "Simulation":
    """A run to step through, at its start or where it was saved.

    `target` is the name of a preset, any file or folder that the window opens, a Pillow image, or a composite
    with its `codebooks`, as for `show`. `settings` are those of `--set`.
    """
    if isinstance(target, Image.Image):
        return Simulation(Opened(Run(scene_of(target, settings.pop("shapes", None), seed or 0, settings))))
    if not isinstance(target, str | PathLike):
        opened = opened_arrays(target, codebooks, history, labels, 0 if seed is None else seed, settings)
        require_settled(opened.run.experiment.source.problem)
        return Simulation(opened)
    if codebooks is not None or labels is not None or not isinstance(history, str | None):
        raise InputError(f"{fspath(target)} brings its own arrays. Pass a composite to use yours.")
    settings |= {"history": history} if history else {}
    return Simulation(
        _done(open_input(fspath(target), settings, None if seed is None else checked_seed(seed)))
    )


def opened_arrays(
    composite: Any, codebooks: Any, history: Any, labels: Any, seed: int, settings: Mapping[str, Any]
) -> Opened:
    contents = contents_of(composite, codebooks, history, labels)
    with one_thread():
        return Opened(Run(experiment_of_arrays(contents, settings, checked_seed(seed))))


def _done(job: Job[T]) -> T:
    with one_thread():
        return complete(job)


class Simulation:
    """A run with one cursor, as in the window. Moves and edits return the run, so that they can be chained."""

    def __init__(self, opened: Opened) -> None:
        self._opened, self._run = opened, opened.run
        self._files = {opened.file.path.resolve(): opened.file} if opened.file else {}
        """Those that it was read from or saved to, as they were then."""

    def __repr__(self) -> str:
        run = self._run
        where = f"{run.system.profile.iteration_unit} {self.iteration:,}"
        return f"<Simulation of {run.experiment.name!r} at {where}. {run.frame[Outcome].headline}>"

    # Moving

    @property
    def iteration(self) -> int:
        """How many iterations are complete at the cursor."""
        return self._run.cursor.state.iteration

    @property
    def done(self) -> bool:
        """Whether the cursor is at the end of the run."""
        return self._run.at_end

    @property
    def units(self) -> tuple[str, ...]:
        """What `step` can move by, from fine to coarse."""
        return self._run.system.profile.units

    def step(self, count: int = 1, unit: str | None = None) -> Self:
        """Forward, or back if `count` is negative, by whole iterations unless `unit` says otherwise."""
        run, count, usual = self._run, _whole(count, "count"), self._run.system.profile.iteration_unit
        unit = usual if unit is None or (unit == "iteration" and unit not in self.units) else unit
        if unit not in self.units:
            raise InputError(f"There is no unit '{unit}'. This run steps by {', '.join(self.units)}.")
        for _ in range(abs(count)):
            before = run.cursor.step
            _done(run.forward(unit, heed_breakpoints=False) if count > 0 else run.backward(unit))
            if run.cursor.step == before:
                break
        return self

    def seek(self, iteration: int) -> Self:
        """To the end of an iteration, computing up to it if need be; or to the end, if that comes first."""
        if _whole(iteration, "iteration") < 0:
            raise InputError("Iterations count from 0. To go back by some, use step(-n).")
        run = self._run
        _done(run.seek_iteration(int(iteration)))
        # Checks may follow the last iteration.
        if run.branch.tip.state.done and self.iteration == run.branch.iterations:
            _done(run.seek(run.branch.tip.step))
        return self

    def play(self, until: str | None = None) -> Self:
        """To the end, or to the first later step at which the expression `until` is true."""
        run, condition = self._run, None if until is None else self._checked(until)
        with one_thread():
            for _ in run.forward(heed_breakpoints=False):
                if condition and holds(condition.value(variables_at(run.branch, run.cursor))):
                    break
        return self

    # Reading

    @property
    def result(self) -> Result:
        """What `solve --json` would print if the run ended at the cursor."""
        with one_thread():
            return result_of(self._run.frame[Outcome])

    @property
    def variables(self) -> tuple[str, ...]:
        """What expressions may name."""
        return tuple(variables_at(self._run.branch, self._run.cursor).values)

    def value(self, expression: str) -> Any:
        """A debugger's expression at the cursor. A variable that is by factor gives a dictionary."""
        with one_thread():
            return _owned(self._checked(expression).value(variables_at(self._run.branch, self._run.cursor)))

    def trace(self, expression: str) -> Any:
        """The exact values of an expression, one row for each iteration from 0 that has been computed."""
        checked, branch, moment = self._checked(expression), self._run.branch, None
        rows = []
        with one_thread():
            for iteration in range(branch.iterations + 1):
                is_end = iteration == branch.iterations and branch.tip.state.done
                moment = branch.tip if is_end else complete(branch.reach_iteration(iteration, moment))
                rows.append(checked.value(variables_at(branch, moment)))
        try:
            if isinstance(rows[0], dict):
                return {name: np.array([row[name] for row in rows]) for name in rows[0].keys()}  # noqa: SIM118
            return np.array(rows)
        except ValueError:
            raise InputError(f"'{checked.text}' changes its length from one iteration to another.") from None

    def watch(self, expression: str) -> Self:
        """Have the `watches` panel plot a number against time, in figures and in the debugger."""
        with one_thread():
            self._run.add_watch(self._checked(expression).text)
        return self

    def array(self, name: str) -> Any:
        """One of the inspector's arrays at the cursor, such as "residual" or "stage output"."""
        named = self._run.frame[Arrays].named
        if name not in named:
            raise InputError(f"There is no array '{name}'. There are {', '.join(named)}.")
        with one_thread():
            return np.array(named[name]())

    def _checked(self, text: str) -> Expression:
        if not isinstance(text, str):
            raise InputError(f"An expression is text, such as 'energy < -0.5', and not {text!r}.")
        expression = Expression(text)
        expression.check(variables_at(self._run.branch, self._run.cursor))
        return expression

    # Editing. Each edit starts a branch at the cursor, and a saved run keeps all branches.

    def clamp(self, factor: str, entry: int | str) -> Self:
        """Hold a factor at one code vector, given by its index or its label."""
        return self.intervene("clamp", factor, entry)

    def release(self, factor: str) -> Self:
        return self.intervene("release", factor)

    def intervene(
        self,
        action: str,
        factor: str | None = None,
        entry: int | str | None = None,
        amount: float | None = None,
    ) -> Self:
        """Any edit of the debugger's: "knock-out", "lesion", "perturb", "restore", "continue", or a system's own."""
        labels = next((each.labels for each in self._run.system.profile.factors if each.name == factor), ())
        if isinstance(entry, str) and entry not in labels:
            raise InputError(f"{factor} has no entry '{entry}'.")
        index = (
            labels.index(entry)
            if isinstance(entry, str)
            else None
            if entry is None
            else _whole(entry, "entry")
        )
        with one_thread():
            self._run.adopt(self._run.intervened(Intervention(action, factor, index, amount)))
        return self

    def change(self, **settings: Any) -> Self:
        """Change settings such as the rule from the cursor on."""
        with one_thread():
            self._run.adopt(self._run.retuned(self._run.settings.changed(settings)))
        return self

    # Keeping and showing

    def save(self, path: str | PathLike[str]) -> Self:
        """As a .pscope file, which the window, `solve` and `simulate` open."""
        if Path(path).suffix.lower() != runs.SUFFIX:
            raise InputError(f"{fspath(path)}: the name must end in {runs.SUFFIX}.")
        file, write = Path(path).resolve(), runs.Snapshot(self._run, self._opened.view).write(Path(path))
        self._files[file] = _done(saving_over(self._files.get(file) or Stamp.of(file), write))
        return self

    def export_brian2(self, path: str | PathLike[str]) -> Self:
        """As a Brian2 script that needs nothing of ours: this problem's spiking network, at its start."""
        with one_thread():
            network_for_brian2(self._run.experiment, self._run.settings).write(Path(path))
        return self

    def show(self, *, play: bool = False) -> Self:
        """Open the window on this run, and return when it is closed, with the cursor where you left it."""
        open_window(self._opened, play=play)
        return self

    @property
    def panels(self) -> tuple[str, ...]:
        """What `figure` can draw at the cursor."""
        return panel_names(replace(self._opened, run=self._run.frozen()))

    def figure(
        self, panel: str | None = None, *, size: tuple[int, int] | None = None, theme: str = "light"
    ) -> Picture:
        """One panel at the cursor, or without a name all of them. A notebook shows it inline. It needs no display."""
        return Picture(replace(self._opened, run=self._run.frozen()), panel, size, theme)


def _whole(number: Any, name: str) -> int:
    if not isinstance(number, Integral):
        raise InputError(f"The {name} must be a whole number, not {number!r}.")
    return int(number)


def _owned(value: Any) -> Any:
    """With copies of the state's arrays, which the history still needs."""
    if isinstance(value, dict):
        return {name: _owned(item) for name, item in value.items()}
    return value.copy() if isinstance(value, np.ndarray) else value
