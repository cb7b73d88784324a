"""`phasorscope presets`"""

from typing import Annotated

import typer

from .. import terminal
from ..core.errors import InputError
from ..core.files.presets import presets as all_presets
from ..core.lectures.finding import shipped
from ..core.systems import families


def command(
    name: Annotated[str | None, typer.Argument(help="List this preset's settings instead.")] = None,
) -> None:
    """List the presets, or the settings of one."""
    if name is None:
        terminal.print_presets(all_presets().values(), shipped())
    elif name in all_presets():
        preset = all_presets()[name]
        terminal.print_settings(families()[preset.family].settings_type.parse(preset.settings))
    else:
        raise InputError(f"There is no preset '{name}'. `phasorscope presets` lists them.")
