"""Beside the kernel: the choice of a law for z's phases, and a histogram of them."""

from typing import get_args

import numpy as np
from PyQt6.QtCore import QRectF

from ....core.systems.algebra.kernels import Distribution
from ....core.systems.algebra.readings import PhaseCounts
from ...pen import Pen

LAWS: tuple[str, ...] = get_args(Distribution)
CHIP = 20
# The two rows of text under the histogram.
CAPTION = 28


def chips_in(area: QRectF) -> dict[str, QRectF]:
    """Side by side in a strip, and from the top of a column down."""
    if area.height() <= CHIP:
        width, across, down = area.width() / len(LAWS), area.width() / len(LAWS), 0
    else:
        width, across, down = area.width(), 0, CHIP
    first = QRectF(area.left(), area.top(), width, CHIP - 1)
    return {law: first.translated(across * place, down * place) for place, law in enumerate(LAWS)}


def paint_chips(pen: Pen, chips: dict[str, QRectF], chosen: str) -> None:
    pen.box(chips[chosen], pen.theme.selection, radius=5)
    for law, area in chips.items():
        ink = pen.theme.text if law == chosen else None
        pen.text(area.center().x(), area.center().y(), law.capitalize(), ink, align="center")


def paint_histogram(pen: Pen, area: QRectF, phases: PhaseCounts, color: str) -> None:
    counts, floor = phases.counts, area.bottom() - CAPTION
    slot, heights = area.width() / len(counts), counts / counts.max() * (floor - area.top())
    pen.boxes(area.left() + slot * np.arange(len(counts)), floor - heights, slot, heights, color)
    pen.line(area.left(), floor + 0.5, area.right(), floor + 0.5, pen.theme.faint)
    for phase, text in ((-np.pi, "−π"), (0, "0"), (np.pi, "π")):
        pen.text(area.center().x() + area.width() / 2 * phase / phases.REACH, floor + 8, text, align="center")
    pen.text(area.center().x(), floor + 21, "phases of z", align="center")
