"""The command line. Only the commands that draw load Qt."""

import io
import pkgutil
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from . import commands, startup, terminal
from .commands.options import BAD_INPUT
from .core.errors import InputError
from .core.files.protected import unprotect_all

COMMANDS = [module.name for module in pkgutil.iter_modules(commands.__path__) if module.name != "options"]


class _Commands(TyperGroup):
    """Imports only the command that is asked for."""

    def list_commands(self, ctx: Any) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        single = typer.Typer(add_completion=False)
        single.command(cmd_name)(import_module(f".{cmd_name}", commands.__name__).command)
        return typer.main.get_command(single)


app = typer.Typer(
    cls=_Commands,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"phasorscope {version('phasorscope')}")
        raise typer.Exit


@app.callback()
def _about(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """An oscilloscope and debugger for computing with phasor hypervectors.

    With no command, `phasorscope [INPUT]` opens the window.
    """


def main() -> None:
    if not sys.argv[1:] or sys.argv[1] not in (*COMMANDS, "-h", "--help", "--version"):
        sys.argv.insert(1, "open")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal that lacks ≥ or a shape's name should still get the rest of the line.
        sys.stdout.reconfigure(errors="replace")
    startup.hasten()
    # What a calling program has read is no input of this command.
    unprotect_all()
    try:
        # Left to read sys.argv itself, typer expands *.png on Windows, whose shells do not.
        app(prog_name="phasorscope")
    except InputError as error:
        terminal.complain(error)
        sys.exit(BAD_INPUT)
    except OSError as error:
        terminal.complain(InputError(f"{error.filename or 'The output'}: {error.strerror or error}."))
        sys.exit(BAD_INPUT)
