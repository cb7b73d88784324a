"""The settings of the capacity lab."""

from typing import Literal

from ...engine.settings import Settings, setting
from ...sweeps.settings import SweepSettings


class StudyChoice(Settings):
    study: Literal["sweep", "race"] = setting(
        "sweep",
        "Study",
        "Run many problems, or race the rules on one problem, with the first value of each list.",
        "Sweep",
        "problem",
    )


class CapacitySettings(SweepSettings, StudyChoice):
    """Two bases, so that the form shows the study first."""
