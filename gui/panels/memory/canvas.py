"""What the memory's panels share: their colors, and the scene as a plot to draw in and point at."""

from dataclasses import dataclass

import numpy as np
import scipy
from PyQt6.QtCore import QPointF, QRectF

from ....core.arrays import Array
from ....core.engine.numerals import number
from ....core.systems.memory.questions import Question
from ....core.systems.memory.readings import Looks
from ....core.systems.memory.scene import Problem
from ....core.systems.memory.space import CELL
from ... import theme
from ...pen import Pen
from ...plots.layers import Extent, Picture
from ...plots.plot import Plot
from ...plots.scales import Scale
from ...shot import Change, Shot
from ...theme import tint
from ..base import Panel

WHAT, WHERE, MEMORY = range(3)
"""Which of the theme's factor colors each has."""
# The very end of the color map is left out, so that the digits show against a full region.
MAP_LEVELS = 0, 1.085


def asking(question: Question) -> Change:
    return Change({"question": question.words}, mid_run=True)


def aspect_of(problem: Problem) -> float:
    return problem.ink.shape[1] / problem.ink.shape[0]


@dataclass(frozen=True)
class Canvas:
    """A plot of the whole scene. Its axes are in the user's pixels, and its methods in those of the problem."""

    plot: Plot
    problem: Problem

    @classmethod
    def of(cls, panel: Panel, key: int, shot: Shot, area: QRectF) -> "Canvas":
        """All of a workspace's canvases zoom together."""
        problem = shot.frame[Looks].problem
        height, width = (side * problem.scale for side in problem.ink.shape)
        across, down = (
            Scale(
                axis,
                -0.5,
                side - 0.5,
                f"attention/{axis}",
                is_flipped=axis == "y",
                is_whole=True,
                finest=side / 12,
            )
            for axis, side in (("x", width), ("y", height))
        )
        return cls(panel.plot(key, shot, area, across, down, square=True), problem)

    @property
    def area(self) -> QRectF:
        return self.plot.area

    @property
    def magnification(self) -> float:
        return self.plot.whole.width() / self.problem.ink.shape[1]

    def extent(self, width: float, height: float) -> Extent:
        """Of a picture that covers so many pixels from the corner."""
        return -0.5, -0.5, width * self.problem.scale - 0.5, height * self.problem.scale - 0.5

    def point(self, x: float, y: float) -> tuple[float, float]:
        whole, size = self.plot.whole, self.magnification
        return whole.left() + (x + 0.5) * size, whole.top() + (y + 0.5) * size

    def pixel(self, point: QPointF) -> tuple[float, float]:
        offset = (point - self.plot.whole.topLeft()) / self.magnification
        return offset.x() - 0.5, offset.y() - 0.5

    def users_pixel(self, point: QPointF) -> tuple[int, int]:
        x, y = self.pixel(point)
        return round(self.problem.original(x)), round(self.problem.original(y))

    def height_at(self, heights: Array, point: QPointF) -> str:
        column, row = (int((value + 0.5) / CELL) for value in self.pixel(point))
        value = heights[min(row, heights.shape[0] - 1), min(column, heights.shape[1] - 1)]
        return "at {}, {}: {}".format(*self.users_pixel(point), number(float(value), 2))

    def map(self, heights: Array) -> Picture:
        """From 0 to 1, on one scale in every panel."""
        extent = self.extent(heights.shape[1] * CELL, heights.shape[0] * CELL)
        return Picture(
            np.minimum(heights, 1), extent, theme.magnitudes(theme.current()), MAP_LEVELS, smooth=True
        )

    def rimmed_ink(self) -> Picture:
        """With a rim of the panel's color, it shows on both ends of a map's scale."""
        ink, colors = self.problem.ink, theme.current()
        pixels = np.empty((*ink.shape, 4), np.uint8)
        pixels[..., :3] = np.take(theme.ramp(colors.panel, colors.text), ink, axis=0)
        pixels[..., 3] = scipy.ndimage.maximum_filter(ink, 3)
        return Picture(pixels, self.extent(*ink.shape[::-1]), smooth=True)

    def paint_ring(self, pen: Pen, x: float, y: float, color: str) -> None:
        with pen.within(self.area):
            for stroke, width in ((tint(pen.theme.panel, 0.7), 4), (tint(color), 2)):
                pen.circle(*self.point(x, y), max(15 * self.magnification, 5), None, stroke, width)
