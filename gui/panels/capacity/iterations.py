"""How many iterations each trial took, along a sweep's axis."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF

from ....core.arrays import Array
from ....core.sweeps.results import SOLVED, WAITING
from ....core.sweeps.statistics import Curve
from ....core.systems.capacity.readings import Findings
from ...pen import Pen
from ...shot import Shot
from ...theme import tint
from ..chart import Chart, Scale
from .base import Cell, SweepPanel, nearest_mark

# More dots than this a point only hide each other.
MOST_DOTS = 50
# The multiples of two irrational numbers spread a point's dots evenly, and always the same way.
SCATTER = (0.618, 0.755)
FAILURE_ROW = 16


class IterationsPanel(SweepPanel):
    name, title = "iterations", "Iterations to solution"
    help = (
        "Each dot is a trial, at the iteration that solved it or else in the top row; the line is the median, "
        "and a click on a dot opens that run."
    )

    def _chart(self, shot: Shot) -> Chart:
        longest = max(point.max_iterations for point in shot.frame[Findings].plan.points)
        scale = Scale("iterations", 0.8, max(longest, 10) * 1.1, is_log=True)
        return self.chart_of(shot, scale, FAILURE_ROW + 2)

    def paint(self, pen: Pen, shot: Shot) -> None:
        chart, colors = self._chart(shot), self.colors(shot)
        self.paint_frame(pen, shot, chart)
        row = _failure_row(chart)
        pen.box(row, pen.theme.raised, radius=3)
        pen.text(row.left() - 6, row.center().y(), "failed", align="right")
        for curve in self.curves(shot):
            xs, ys = _dots(shot, chart, curve)
            color, known = colors[curve.series.rule], np.isfinite(ys)
            pen.dots(xs[known], ys[known], 1.8, tint(color, 0.55))
            pen.curve(chart.x(curve.places), chart.y(curve.median), color, 2)

    def trial_at(self, point: QPointF, shot: Shot) -> Cell | None:
        chart = self._chart(shot)
        marks = ((curve, *_dots(shot, chart, curve)) for curve in self.curves(shot))
        if not (found := nearest_mark(point, marks)):
            return None
        curve, dot = found
        trial, at = divmod(dot, len(curve.places))
        return Cell(trial, curve.series.points[at])


def _failure_row(chart: Chart) -> QRectF:
    return QRectF(chart.area.left(), chart.area.top() - FAILURE_ROW - 3, chart.area.width(), FAILURE_ROW)


def _dots(shot: Shot, chart: Chart, curve: Curve) -> tuple[Array, Array]:
    """xs and ys, (trials, points) each. A trial that is still to come has NaN for y."""
    results = shot.frame[Findings].results[:MOST_DOTS, list(curve.series.points)]
    verdicts, iterations, _ = np.moveaxis(results, 2, 0)
    numbers = 1 + MOST_DOTS * curve.series.rule + np.arange(len(results))[:, None]
    across, down = (step * numbers % 1 - 0.5 for step in SCATTER)
    in_failure_row = _failure_row(chart).center().y() + 9 * down
    ys = np.where(verdicts == SOLVED, chart.y(np.maximum(iterations, 1)), in_failure_row)
    return chart.x(curve.places) + 8 * across, np.where(verdicts == WAITING, np.nan, ys)
