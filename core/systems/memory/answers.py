"""An answer, the maps that lead to it, and how it is put in words and JSON."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from ...arrays import Array
from .questions import Question
from .space import zoomed

Formula = Literal["cleaned", "talk"]


@dataclass(frozen=True)
class Found:
    digit: int
    x: float
    y: float

    def distance_to(self, x: float, y: float) -> float:
        return math.hypot(self.x - x, self.y - y)


@dataclass(frozen=True)
class Step:
    """One map on the way to an answer."""

    title: str
    latex: str
    heights: Array
    """(rows, columns), from 0 to about 1."""
    landmarks: tuple[Found, ...] = ()


@dataclass(frozen=True)
class Answer:
    question: Question
    found: tuple[Found, ...]
    """Everything that fits, best first."""
    steps: tuple[Step, ...]
    scores: Array
    """(11,) how well the answer's vector matches each class."""
    threshold: float
    latex: str
    """How the scores come about."""
    why_none: str = ""

    @property
    def digit(self) -> int | None:
        return self.found[0].digit if self.found else None

    @property
    def places(self) -> list[Found]:
        return [found for found in self.found if found.digit == self.digit]

    @property
    def others(self) -> list[Found]:
        return [found for found in self.found if found.digit != self.digit]

    def words(self, scale: float = 1) -> str:
        """With places in the pixels of a picture that is `scale` times as large as the maps."""
        if not self.found:
            return f"none: {self.why_none}"
        places = " and ".join("({x:.0f}, {y:.0f})".format(**_place(found, scale)) for found in self.places)
        others = ", ".join(str(found.digit) for found in self.others)
        return f"{self.digit} at {places}" + (f"; also {others}" if others else "")

    def as_json(self, scale: float = 1) -> dict[str, Any]:
        return {
            "answer": None if self.digit is None else str(self.digit),
            "places": [_place(found, scale) for found in self.places],
            "also": [{"digit": str(found.digit), **_place(found, scale)} for found in self.others],
        }


def _place(found: Found, scale: float) -> dict[str, float]:
    return {"x": round(zoomed(found.x, scale), 1), "y": round(zoomed(found.y, scale), 1)}
