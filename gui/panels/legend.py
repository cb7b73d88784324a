"""A legend along the top of a panel."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from PyQt6.QtCore import QPointF, QRectF

from ..pen import Pen, text_width

ROW, MOST_ROWS = 17, 3
# The first key stands under the panel's title.
INDENT = 14
MARK, GAP = 13, 12


@dataclass(frozen=True)
class Key:
    text: str
    color: str
    mark: Literal["dot", "ring", "line", "patch"] = "dot"


@dataclass(frozen=True)
class Legend:
    keys: tuple[Key, ...]
    width: float

    @cached_property
    def places(self) -> list[QRectF]:
        """Left to right, in as many rows as they need. Keys beyond the last row have none."""
        places: list[QRectF] = []
        x, row = float(INDENT), 0
        for key in self.keys:
            width = MARK + text_width(key.text)
            if places and x + width > self.width:
                x, row = INDENT, row + 1
            if row == MOST_ROWS:
                break
            places.append(QRectF(x, 1.5 + ROW * row, width, ROW))
            x += width + GAP
        return places

    @property
    def height(self) -> float:
        """With a margin below."""
        return self.places[-1].center().y() + 16

    def key_at(self, point: QPointF) -> int | None:
        return next((index for index, place in enumerate(self.places) if place.contains(point)), None)

    def paint(self, pen: Pen) -> None:
        for key, place in zip(self.keys, self.places, strict=False):
            x, y = place.left(), place.center().y()
            match key.mark:
                case "dot" | "ring":
                    pen.circle(x + 4, y, 3.5, key.color if key.mark == "dot" else None, key.color, 1.4)
                case "line":
                    pen.line(x, y, x + 9, y, key.color, 1.5)
                case "patch":
                    pen.box(QRectF(x - 1, y - 5, 10, 10), key.color)
            pen.text(x + MARK, y, key.text, pen.theme.text, room=self.width - x - MARK)
