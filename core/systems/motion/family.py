"""What Motion offers to the builder."""

from ...engine.contract import Family
from ...files.streams.opening import is_stream
from . import SUFFIXES
from .eye import Eye
from .settings import MotionSettings
from .sources import MotionSource, generate, read
from .state import Problem
from .system import Motion
from .tracker import Tracker


def build(settings: MotionSettings, problem: Problem) -> Motion:
    chart = problem.chart()
    if problem.kind == "spikes":
        return Motion(problem, Eye(chart))
    return Motion(problem, Tracker(settings, chart, of_events=problem.kind == "events"))


FAMILY = Family(
    "motion",
    "Motion",
    MotionSettings,
    MotionSource,
    generate,
    build,
    dict.fromkeys(SUFFIXES, read),
    is_stream,
    edits_are_work=False,
    view_of_files={"unit": "frame", "speed": 25},
)
