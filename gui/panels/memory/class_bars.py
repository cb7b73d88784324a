"""A bar for each digit and for background."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF

from ....core.arrays import Array
from ....core.engine.ticks import number
from ....core.systems.memory.classifier import BACKGROUND, CLASSES
from ...pen import Pen
from ...theme import tint

LABELS = (*CLASSES[:BACKGROUND], "bg")
# In slots from the left. Background stands a little apart, and its longer label needs the room.
MIDDLES = np.append(np.arange(BACKGROUND) + 0.5, BACKGROUND + 0.9)
SLOTS = len(CLASSES) + 0.5
# In a narrower slot, only the winner is labeled.
LEGIBLE_SLOT = 8


def paint_class_bars(
    pen: Pen, area: QRectF, heights: Array, color: str, winner: int | None, threshold: float | None = None
) -> None:
    """From 0 to 1, with the axis and the classes' names inside `area`."""
    plot = _plot(area)
    for level in (0, 0.5, 1) if plot.height() > 50 else (0, 1):
        y = round(plot.bottom() - plot.height() * level) + 0.5
        pen.line(plot.left(), y, plot.right(), y, pen.theme.line)
        pen.text(plot.left() - 4, y, number(level), align="right")
    slot = plot.width() / SLOTS
    # A similarity can pass 1, and its bar then overshoots a little.
    lengths = np.clip(heights * plot.height(), 0, plot.height() + 4)
    for index, (x, length) in enumerate(
        zip((plot.left() + slot * MIDDLES).tolist(), lengths.tolist(), strict=True)
    ):
        is_winner = index == winner
        bar = QRectF(x - 0.38 * slot, plot.bottom() - length, 0.76 * slot, length)
        pen.box(bar, tint(color, 1 if is_winner else 0.45))
        if slot >= LEGIBLE_SLOT or is_winner:
            ink = pen.theme.text if is_winner else pen.theme.muted
            pen.text(x, plot.bottom() + 9, LABELS[index], ink, align="center", bold=is_winner)
    if threshold is not None:
        y = round(plot.bottom() - plot.height() * threshold) + 0.5
        pen.line(plot.left(), y, plot.right(), y, pen.theme.muted, dashed=True)


def class_readout(area: QRectF, point: QPointF, heights: Array, quantity: str) -> str:
    plot = _plot(area)
    if not area.contains(point) or point.x() < plot.left():
        return ""
    index = min(int((point.x() - plot.left()) / max(plot.width(), 1) * SLOTS), BACKGROUND)
    return f"{CLASSES[index]}: {quantity} {number(float(heights[index]), 3)}"


def _plot(area: QRectF) -> QRectF:
    return area.adjusted(22, 6, 0, -17)
