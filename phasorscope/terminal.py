"""What the command line prints. Users' text goes through `Text`, so it is never read as markup."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import TYPE_CHECKING

# A command that prints JSON needs no rich, and NumPy must not be loaded before `startup` has had its say.
if TYPE_CHECKING:
    from .core.engine.jobs import Job
    from .core.engine.readings import Outcome
    from .core.engine.settings import Settings
    from .core.files.presets import Preset

VERDICT_STYLES = {"solved": "bold green", "empty": "bold"}
REFRESH = 0.1


def complain(error: Exception) -> None:
    print(f"phasorscope: {error}", file=sys.stderr)


def follow(job: Job[None], title: str, iteration: Callable[[], int] | None = None) -> None:
    """Carry out a job, with a progress line on stderr if that is a terminal."""
    with closing(job):
        # Most jobs are over before a line could be read, and sooner than it could be imported.
        began, is_watched = time.monotonic(), sys.stderr.isatty()
        for _ in job:
            if is_watched and time.monotonic() > began + REFRESH:
                _show_progress(job, title, iteration)


def _show_progress(job: Job[None], title: str, iteration: Callable[[], int] | None) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        task, shown = progress.add_task(title, total=None), time.monotonic()
        for share in job:
            if time.monotonic() > shown + REFRESH:
                description = f"{title}: iteration {iteration():,}" if iteration else title
                progress.update(
                    task, description=description, completed=share, total=None if share is None else 1
                )
                shown = time.monotonic()


def print_outcome(name: str, outcome: Outcome) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console()
    console.print(
        Text.assemble(f"{name}: ", (outcome.headline, VERDICT_STYLES.get(outcome.verdict, "bold yellow"))),
        soft_wrap=True,
    )
    facts: dict[str, object] = {"iterations": outcome.iterations}
    for key, value in outcome.details.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            _print_table(value[0], (map(_plain, row.values()) for row in value))
        elif value not in ([], None):
            facts[key] = value
    lines = []
    for key, value in facts.items():
        parts = (
            [f"  {name}: {_plain(each)}" for name, each in value.items()] if isinstance(value, dict) else []
        )
        lines += [f"{key}:", *parts] if parts else [f"{key}: {_plain(value)}"]
    # Advice that a table has given is not said again.
    is_told = any(
        outcome.advice == row.get("text")
        for key in ("findings", "notes")
        for row in outcome.details.get(key, ())
    )
    for line in filter(None, (*lines, *outcome.evidence, "" if is_told else outcome.advice)):
        console.print(Text(f"  {line}"), soft_wrap=True)


def _plain(value: object) -> str:
    match value:
        case dict():
            return ", ".join(f"{key} {_plain(each)}" for key, each in value.items())
        case list() | tuple():
            return ", ".join(map(_plain, value))
        case float():
            return str(round(value, 6))
    return "none" if value is None else str(value)


def print_presets(presets: Iterable[Preset], lectures: Iterable[str]) -> None:
    rows = [(preset.name, f"{preset.title} — {preset.lesson}") for preset in presets]
    rows += [(name, "A lecture, to present or to render as video.") for name in lectures]
    _print_table(("preset", "what it shows"), rows)


def print_settings(settings: Settings) -> None:
    rows = []
    for knob in (*settings.knobs(), *settings.parameters(dict(settings))):
        allowed = " | ".join(knob.choices) or (
            f"{knob.low:,} to {knob.high:,}" if knob.high is not None else ""
        )
        value = getattr(settings, knob.key)
        rows.append(
            (
                knob.key,
                "" if value is None else value,
                knob.description + (f" ({allowed})" if allowed else ""),
            )
        )
    _print_table(("setting", "value", "meaning"), rows)


def _print_table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, header_style="dim", padding=(0, 0, 0, 2))
    for number, heading in enumerate(headings):
        table.add_column(heading, no_wrap=number == 0, overflow="fold")
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    Console().print(table)
