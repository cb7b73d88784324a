"""The held-out error of the model and of the baseline, round by round."""

import math

import numpy as np
from PyQt6.QtCore import QPointF, QRectF

from ....core.arrays import Array
from ....core.engine.ticks import number, round_ticks
from ....core.systems.lie.coding import decibels
from ....core.systems.lie.readings import Progress
from ...pen import Pen, text_width
from ...shot import Shot
from ..base import PADDING, Panel
from .pictures import BASELINE, SHAPES

# The foot of the axis is at 1%, until the goal or the error is lower.
USUAL_DEPTH, USUAL_TICKS = 20, (1, 0.3, 0.1, 0.03, 0.01)
LABEL_ROOM, LINE = 78, 13


class ErrorPanel(Panel):
    name, title = "error", "Held-out error"
    help = (
        "The share of the energy of unseen images that is not rebuilt, on a logarithmic axis, for this model and "
        "for plain sparse coding with as many atoms."
    )
    needs = (Progress,)
    smallest = (170, 80)

    @property
    def _plot(self) -> QRectF:
        return self.area.adjusted(46, 8, -PADDING - LABEL_ROOM, -22)

    def _x(self, rounds: float | Array, progress: Progress) -> Array:
        return self._plot.left() + self._plot.width() * np.divide(rounds, progress.span)

    def _y(self, errors: float | Array, progress: Progress) -> Array:
        shares = -10 * np.log10(np.maximum(errors, 1e-6)) / _depth(progress)
        return self._plot.top() + self._plot.height() * np.clip(shares, 0, 1)

    def paint(self, pen: Pen, shot: Shot) -> None:
        progress, past = shot.frame[Progress], self.data(shot)
        key = progress.span, progress.goal, _depth(progress)
        self.backdrop(pen, key, lambda pen: self._paint_axes(pen, progress))
        label_y = -math.inf
        for name, errors, now, color in (
            ("plain", past["plain error"], progress.plain_error, pen.theme.factor(BASELINE)),
            ("Lie", past["error"], progress.error, pen.theme.factor(SHAPES)),
        ):
            ys = self._y(errors[: progress.span + 1], progress)
            xs = self._x(np.arange(len(ys)), progress)
            pen.curve(xs, ys, color, 2)
            pen.circle(xs[-1], ys[-1], 3.5, color)
            label = f"{name} {decibels(now):.1f} dB"
            # A label rides above the path that its curve will take, and a line below the label before it.
            label_y = max(ys[-1] - 9 * (xs[-1] < self._plot.right()), label_y + LINE, 6)
            x = min(xs[-1] + 7, self.area.right() - 4 - text_width(label, bold=True))
            pen.text(x, label_y, label, color, bold=True)

    def _paint_axes(self, pen: Pen, progress: Progress) -> None:
        plot, depth = self._plot, _depth(progress)
        for error in USUAL_TICKS if depth == USUAL_DEPTH and plot.height() > 64 else (1, 10 ** (-depth / 10)):
            y = round(float(self._y(error, progress))) + 0.5
            pen.line(plot.left(), y, plot.right(), y, pen.theme.line)
            pen.text(plot.left() - 6, y, f"{100 * error:g}%", align="right")
        for tick in round_ticks(0, progress.span, max(int(plot.width() / 50), 3), whole=True):
            pen.text(float(self._x(tick, progress)), plot.bottom() + 11, number(tick), align="center")
        pen.text(self.area.right() - PADDING, plot.bottom() + 11, "round", align="right")
        goal = float(self._y(progress.goal, progress))
        pen.line(plot.left(), goal, plot.right(), goal, pen.theme.good, dashed=True)
        # At the foot of the axis the label goes above its line, clear of the ticks.
        y = goal + 8 if goal + LINE < plot.bottom() else goal - 8
        pen.text(plot.left() + 4, y, f"goal, {decibels(progress.goal):.3g} dB", pen.theme.good)

    def readout(self, point: QPointF, shot: Shot) -> str:
        columns = self.data(shot)
        at = round((point.x() - self._plot.left()) / self._plot.width() * shot.frame[Progress].span)
        if not 0 <= at < len(columns["error"]):
            return ""
        own, plain = columns["error"][at], columns["plain error"][at]
        return f"round {at}: error {own:.1%} ({decibels(own):.1f} dB); plain {plain:.1%} ({decibels(plain):.1f} dB)"

    def data(self, shot: Shot) -> dict[str, Array]:
        return {
            column: shot.past.latest(column, shot.past.iteration + 1) for column in ("error", "plain error")
        }


def _depth(progress: Progress) -> int:
    """The decibels at the foot of the axis."""
    return max(USUAL_DEPTH, 10 * math.ceil(decibels(min(progress.goal, progress.error)) / 10))
