"""The similarity kernel of fractional binding, measured and in theory, on a line or in the plane."""

from functools import partial

import contourpy
import numpy as np
from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QImage

from ....core.arrays import Array
from ....core.engine.contract import Intervention
from ....core.engine.ticks import number
from ....core.systems.algebra.controls import dragging
from ....core.systems.algebra.dials import W_COLOR, Z_COLOR
from ....core.systems.algebra.kernels import LINE, PLANE, SPAN
from ....core.systems.algebra.readings import Controls, Kernel, LineKernel, PhaseCounts, PlaneKernel
from ... import theme
from ...equations import paint_equation
from ...pen import Pen, picture_of
from ...shot import Change, Request, Shot
from ...theme import tint
from ..base import Option
from ..chart import Chart, Scale, numbered
from ..legend import Key, Legend
from .handles import HandsOnPanel, Patch
from .laws import CHIP, LAWS, chips_in, paint_chips, paint_histogram

LOWEST = -0.5
# A little above 1, so that the dot on the peak is whole.
SIMILARITY = Scale("similarity", LOWEST, 1.08, ticks=numbered((0, 0.5, 1)))
ACROSS, UP = Scale("x′", -SPAN, SPAN), Scale("y′", -SPAN, SPAN, ticks=numbered((-4, 0, 4)))
CONTOURS = (-0.1, 0.1, 0.5)
# The room that the plane's color bar takes, with its labels.
COLOR_BAR = 44
# In a narrower room the laws stand in a strip below the plot, with no histogram.
WIDE = 280
EQUATIONS = {
    "Line": r"\mathrm{Re}\,\langle \mathbf{z}^{x'}, \mathbf{z}^x \rangle / N",
    "Plane": r"\mathrm{Re}\,\langle \mathbf{z}^{x'} \odot \mathbf{u}^{y'}, \mathbf{z}^x \odot \mathbf{u}^y \rangle / N",
}


class KernelPanel(HandsOnPanel):
    name, title = "kernel", "Fractional binding"
    help = (
        "How similar the vector for x is to the vector for every other number or point, with the kernel that "
        "theory predicts from the distribution of phases drawn over it; drag to move x."
    )
    needs = (LineKernel, PlaneKernel, PhaseCounts, Controls)

    def options(self, shot: Shot) -> tuple[Option, ...]:
        return (Option("space", tuple(EQUATIONS)),)

    def _is_line(self, shot: Shot) -> bool:
        return self.choice("space", shot) == "Line"

    def _kernel(self, shot: Shot) -> Kernel:
        return shot.frame[LineKernel] if self._is_line(shot) else shot.frame[PlaneKernel]

    def slider_keys(self, shot: Shot) -> tuple[str, ...]:
        return ("x",) if self._is_line(shot) else ("x", "y")

    def places(self, shot: Shot) -> tuple[Chart, QRectF]:
        """The plot, and the column or strip for the law of the phases."""
        room = self.room(shot)
        plot = room.adjusted(40, 22 if self._is_line(shot) else 4, 0, -16)
        if is_wide := room.width() >= WIDE:
            side = min(max(0.2 * room.width(), 72), 170)
            laws = QRectF(room.right() - side, room.top(), side, room.height())
            plot.setRight(laws.left() - 14)
        else:
            laws = QRectF(room.left(), room.bottom() - CHIP, room.width(), CHIP)
            plot.adjust(0, 0, 0, -CHIP - 2)
        if self._is_line(shot):
            return Chart(plot, ACROSS, SIMILARITY), laws
        size = max(min(plot.width() - COLOR_BAR, plot.height()), 8)
        square = QRectF(round(plot.center().x() - (size + COLOR_BAR) / 2), plot.top(), size, size)
        if is_wide:
            laws.moveLeft(square.right() + COLOR_BAR + 14)
        return Chart(square, ACROSS, UP), laws

    def chips(self, shot: Shot) -> dict[str, QRectF]:
        return chips_in(self.places(shot)[1])

    def patches(self, shot: Shot) -> list[Patch]:
        chart, is_line = self.places(shot)[0], self._is_line(shot)

        def move(point: QPointF) -> Request:
            x, y = chart.values_at(point)
            return Intervention("x", amount=round(x, 2)) if is_line else dragging("place", x, y)

        return [Patch(chart.area, move)]

    def press(self, point: QPointF, shot: Shot) -> Request | None:
        for law, area in self.chips(shot).items():
            if area.contains(point):
                return Change({"distribution": law}, mid_run=True)
        return super().press(point, shot)

    def paint(self, pen: Pen, shot: Shot) -> None:
        chart, kernel, controls = self.places(shot)[0], self._kernel(shot), shot.frame[Controls]
        counts = shot.frame[PhaseCounts].counts
        key = self.choice("space", shot), controls.settings.distribution, counts.tobytes()
        self.backdrop(pen, key, partial(self._paint_still, shot))
        with pen.within(chart.area):
            if self._is_line(shot):
                _paint_line(pen, chart, kernel, controls.values["x"])
            else:
                _paint_plane(pen, chart, kernel, controls.values["x"], controls.values["y"])
        misfit = f"Off theory{'' if self._is_line(shot) else ' (the lines)'} by {kernel.misfit:.3f};"
        self.paint_foot(
            pen, shot, misfit, f"chance at N = {controls.settings.dimension:,} is {kernel.noise:.3f}."
        )

    def _paint_still(self, shot: Shot, pen: Pen) -> None:
        (chart, laws), color = self.places(shot), pen.theme.factor(Z_COLOR)
        chart.paint_compact_axes(pen)
        if self._is_line(shot):
            keys = Key("measured", color, "line"), Key("theory", pen.theme.text, "line")
            Legend(keys, self.area.width()).paint(pen)
        else:
            _paint_color_bar(pen, chart.area)
        paint_chips(pen, self.chips(shot), shot.frame[Controls].settings.distribution)
        # The histogram, and then the equation, follow as far as the column has room.
        below = laws.adjusted(0, CHIP * len(LAWS) + 8, 0, 0)
        below.setHeight(min(below.height(), 0.6 * below.width() + 30))
        if below.height() > 42:
            paint_histogram(pen, below, shot.frame[PhaseCounts], color)
            if laws.bottom() - below.bottom() > 40 and laws.width() > 130:
                area = QRectF(laws.left(), below.bottom() + 10, laws.width(), 30)
                paint_equation(pen, area, [EQUATIONS[self.choice("space", shot)]], [pen.theme.text], 17)

    def readout(self, point: QPointF, shot: Shot) -> str:
        chart, kernel = self.places(shot)[0], self._kernel(shot)
        if not chart.area.contains(point):
            return ""
        x, y = chart.values_at(point)
        if self._is_line(shot):
            where, index = f"x′ = {number(x, 2)}", [np.abs(LINE - x).argmin()]
        else:
            where, index = f"{number(x, 2)}, {number(y, 2)}", [np.abs(PLANE - to).argmin() for to in (y, x)]
        measured, theory = (number(float(values[*index]), 3) for values in (kernel.measured, kernel.theory))
        return f"Similarity at {where}: measured {measured}, in theory {theory}. Drag to move the peak."

    def data(self, shot: Shot) -> dict[str, Array]:
        kernel = self._kernel(shot)
        return {
            "x′": LINE if self._is_line(shot) else PLANE,
            "measured": kernel.measured,
            "theory": kernel.theory,
        }


def _colored(pen: Pen, similarities: Array) -> QImage:
    """One color for what is alike and another for what is opposed, both fading to the ground at 0."""
    ground, alike = pen.theme.window, pen.theme.factor(Z_COLOR)
    colors = theme.ramp(
        theme.mixed(ground, pen.theme.factor(W_COLOR), 0.8), ground, theme.mixed(ground, alike, 0.75), alike
    )
    return picture_of((np.clip((similarities - LOWEST) / (1 - LOWEST), 0, 1) * 255).astype(np.uint8), colors)


def _paint_line(pen: Pen, chart: Chart, kernel: Kernel, x: float) -> None:
    pen.line(chart.x(x), chart.y(1), chart.x(x), chart.area.bottom(), pen.theme.accent, dashed=True)
    pen.curve(chart.x(LINE), chart.y(kernel.measured), pen.theme.factor(Z_COLOR), 3)
    pen.curve(chart.x(LINE), chart.y(kernel.theory), pen.theme.text)
    pen.circle(chart.x(x), chart.y(1), 5, pen.theme.accent, pen.theme.panel)


def _paint_plane(pen: Pen, chart: Chart, kernel: Kernel, x: float, y: float) -> None:
    # The outermost samples lie on the edges, so the picture reaches half a cell beyond them.
    half = chart.area.width() / (len(PLANE) - 1) / 2
    pen.image(
        chart.area.adjusted(-half, -half, half, half), _colored(pen, kernel.measured[::-1]), smooth=True
    )
    tracer = contourpy.contour_generator(PLANE, PLANE, kernel.theory, line_type="ChunkCombinedNan")
    for level in CONTOURS:
        points = np.asarray(tracer.lines(level)[0][0])
        if points.ndim == 2:
            pen.curve(chart.x(points[:, 0]), chart.y(points[:, 1]), tint(pen.theme.text, 0.4 + abs(level)))
    pen.circle(chart.x(x), chart.y(y), 4, pen.theme.accent, pen.theme.panel)


def _paint_color_bar(pen: Pen, plot: QRectF) -> None:
    bar = Chart(QRectF(plot.right() + 8, plot.top(), 7, plot.height()), ACROSS, Scale("", LOWEST, 1))
    pen.image(bar.area, _colored(pen, np.linspace(1, LOWEST, 64)[:, None]), smooth=True)
    for level, label in SIMILARITY.marks(int(plot.height() / 14)):
        pen.text(bar.area.right() + 4, bar.y(level) + 3 * level, label)
