"""`phasorscope learn`"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, cast

import typer

from .. import terminal
from ..core.builder import open_preset
from ..core.engine.contract import refuse_unused
from ..core.engine.jobs import Job
from ..core.engine.readings import Outcome
from ..core.engine.run import onward
from ..core.errors import InputError
from ..core.files.presets import presets
from ..core.systems.lie import model_file, source
from ..core.systems.lie.family import FAMILY
from ..core.systems.lie.readings import Learned
from ..core.systems.lie.settings import LieSettings
from ..core.systems.lie.state import LieState
from ..core.systems.lie.system import Trainer
from .options import Changes, Seed, changes_from, check_output


def command(
    images: Annotated[
        str,
        typer.Argument(
            metavar="IMAGES", help="An .npy or .npz stack, a folder of pictures, or a Lie preset."
        ),
    ],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="MODEL.npz", help="Where to save the model.")
    ],
    changes: Changes = None,
    seed: Seed = None,
    with_examples: Annotated[
        bool,
        typer.Option(
            "--with-examples", help="Also store the held-out images, to check the model on when it is opened."
        ),
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as one line of JSON.")] = False,
) -> None:
    """Learn shapes and their transformations from unlabeled images, and save a model that the window opens."""
    check_output(output, (model_file.SUFFIX,), images)
    trainer, seed = _trainer(images, changes, seed)
    frame = trainer.observe(_learned(trainer, seed, images))
    learned = frame[Learned]
    model_file.write_model(output, learned.model, learned.size, learned.examples if with_examples else None)
    outcome = frame[Outcome]
    if as_json:
        print(json.dumps({"input": images, "output": str(output), **outcome.as_json()}))
    else:
        terminal.print_outcome(images, outcome)
        print(f"Saved {output}. To explore it: phasorscope {output}")


def _learned(trainer: Trainer, seed: int, name: str) -> LieState:
    """The state in which learning ends. Each start gets a progress bar of its own."""
    states = cast(Iterator[LieState], onward(trainer, seed))
    state = next(states)

    def one_start() -> Job[None]:
        nonlocal state
        start = state.start
        while state.tick is None and state.start == start:
            state = next(states)
            yield state.round / trainer.settings.rounds

    while True:
        terminal.follow(one_start(), f"Learning from {name}, start {state.start}")
        if state.tick is not None:
            return state
        typer.echo(f"{name}: {state.events[0].text}; starting again.", err=True)


def _trainer(images: str, pairs: list[str] | None, seed: int | None) -> tuple[Trainer, int]:
    path, changes, preset = Path(images), changes_from(pairs, None), presets().get(images)
    if preset and preset.family == FAMILY.name and not path.exists():
        run = open_preset(preset, changes, seed).run
        return cast(Trainer, run.system), run.experiment.seed
    settings = LieSettings.parse(changes)
    material = source.read(path, settings, 0, None)
    if material.problem.model:
        raise InputError(f"{images}: this is a model already, not a stack of images.")
    refuse_unused(changes, material)
    return Trainer(settings, material.problem), seed or 0
