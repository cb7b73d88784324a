"""What Algebra offers to the builder."""

from ...engine.contract import Family
from . import SUFFIXES
from .picture import Materials, generate, read
from .settings import AlgebraSettings
from .system import Algebra

FAMILY = Family(
    "algebra",
    "Algebra",
    AlgebraSettings,
    Materials,
    generate,
    Algebra,
    dict.fromkeys(SUFFIXES, read),
    edits_are_work=False,
)
