"""What the memory's panels share: their colors, and the scene as a rectangle to draw in and point at."""

from dataclasses import dataclass

import numpy as np
from PyQt6.QtCore import QPointF, QRectF
from scipy import ndimage

from ....core.arrays import Array
from ....core.engine.ticks import number
from ....core.systems.memory.questions import Question
from ....core.systems.memory.scene import Problem
from ....core.systems.memory.space import CELL
from ... import theme
from ...pen import Pen, picture_of, stencil_of
from ...shot import Change
from ...theme import tint

WHAT, WHERE, MEMORY = range(3)
"""Which of the theme's factor colors each has."""


def asking(question: Question) -> Change:
    return Change({"question": question.words}, mid_run=True)


def aspect_of(problem: Problem) -> float:
    return problem.ink.shape[1] / problem.ink.shape[0]


@dataclass(frozen=True)
class Canvas:
    """A rectangle that shows the whole scene."""

    area: QRectF
    problem: Problem

    @property
    def zoom(self) -> float:
        return self.area.width() / self.problem.ink.shape[1]

    def point(self, x: float, y: float) -> tuple[float, float]:
        return self.area.left() + (x + 0.5) * self.zoom, self.area.top() + (y + 0.5) * self.zoom

    def pixel(self, point: QPointF) -> tuple[float, float]:
        offset = (point - self.area.topLeft()) / self.zoom
        return offset.x() - 0.5, offset.y() - 0.5

    def users_pixel(self, point: QPointF) -> tuple[int, int]:
        x, y = self.pixel(point)
        return round(self.problem.original(x)), round(self.problem.original(y))

    def height_at(self, heights: Array, point: QPointF) -> str:
        column, row = (int((value + 0.5) / CELL) for value in self.pixel(point))
        value = heights[min(row, heights.shape[0] - 1), min(column, heights.shape[1] - 1)]
        return "at {}, {}: {}".format(*self.users_pixel(point), number(float(value), 2))

    def paint_map(self, pen: Pen, heights: Array) -> None:
        """From 0 to 1, on one scale in every panel."""
        # The very end of the color map is left out, so that the digits show against a full region.
        shades = (np.clip(heights, 0, 1) * 235).astype(np.uint8)
        rows, columns = (side * CELL * self.zoom for side in heights.shape)
        with pen.within(self.area):
            covered = QRectF(self.area.left(), self.area.top(), columns + 0.5, rows + 0.5)
            pen.image(covered, picture_of(shades, theme.magnitudes(pen.theme)), smooth=True)

    def paint_ink(self, pen: Pen, coverage: Array, color: str) -> None:
        pen.image(self.area, stencil_of(coverage, color), smooth=True)

    def paint_rimmed_ink(self, pen: Pen) -> None:
        """With a rim of the panel's color, it shows on both ends of a map's scale."""
        ink = self.problem.ink
        pixels = np.empty((*ink.shape, 4), np.uint8)
        pixels[..., :3] = np.take(theme.ramp(pen.theme.panel, pen.theme.text), ink, axis=0)
        pixels[..., 3] = ndimage.maximum_filter(ink, 3)
        pen.image(self.area, picture_of(pixels), smooth=True)

    def paint_ring(self, pen: Pen, x: float, y: float, color: str) -> None:
        with pen.within(self.area):
            for stroke, width in ((tint(pen.theme.panel, 0.7), 4), (tint(color), 2)):
                pen.circle(*self.point(x, y), max(15 * self.zoom, 5), None, stroke, width)
