"""What Memory offers to the builder."""

from ...engine.contract import Family
from . import SUFFIXES
from .scene import DigitScene, generate, read
from .settings import MemorySettings
from .system import VisualMemory

FAMILY = Family(
    "memory",
    "Memory",
    MemorySettings,
    DigitScene,
    generate,
    VisualMemory,
    dict.fromkeys(SUFFIXES, read),
    edits_are_work=False,
)
