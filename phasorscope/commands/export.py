"""`phasorscope export`"""

from pathlib import Path
from typing import Annotated

import typer

from ..core.builder import open_input
from ..core.engine.jobs import complete
from ..core.files.brian2 import SUFFIX
from ..core.systems.spiking.family import network_for_brian2
from .options import Changes, Input, Seed, changes_from, check_output


def command(
    target: Input,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.py", help="The script to write.")],
    changes: Changes = None,
    seed: Seed = None,
) -> None:
    """Write a factorization's spiking network as a standalone Brian2 script."""
    check_output(output, (SUFFIX,), target)
    run = complete(open_input(target, changes_from(changes, None), seed)).run
    network_for_brian2(run.experiment, run.settings).write(output)
    print(f"Wrote {output}. Run it with a Python that has Brian2.")
