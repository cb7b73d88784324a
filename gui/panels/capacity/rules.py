"""What the panels of a sweep and of a race share: each rule's color, and the way into the debugger."""

from collections.abc import Callable, Sequence
from functools import partial

from ....core.engine.contract import Experiment
from ....core.engine.run import Run
from ....core.files.inputs import Opened
from ....core.systems.capacity.readings import Standings
from ... import theme
from ...shot import Launch
from ...tasks import as_job
from ..base import Offer
from ..legend import Key

OPENING_VIEW = {"sidebars": ["debugger"], "unit": "iteration", "speed": 12, "reveal": True}


def colors_of(rules: Sequence[str]) -> list[str]:
    return [theme.current().rule(rule, rules) for rule in rules]


def keys_of(rules: Sequence[str]) -> tuple[Key, ...]:
    return tuple(map(Key, rules, colors_of(rules)))


def launch(pose: Callable[[], Experiment]) -> Launch:
    return Launch("Opening the trial", as_job(lambda: Opened(Run(pose()), OPENING_VIEW)))


def offers_to_open(standings: Standings) -> list[Offer]:
    return [
        Offer(runner.rule, partial(launch, runner.experiment), "Open in the debugger")
        for runner in standings.runners
    ]
