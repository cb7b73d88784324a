"""What Structure offers to the builder."""

from ...engine.contract import Family
from .settings import StructureSettings
from .source import Structure, generate
from .system import StructureReader

FAMILY = Family(
    "structure", "Structure", StructureSettings, Structure, generate, StructureReader, edits_are_work=False
)
