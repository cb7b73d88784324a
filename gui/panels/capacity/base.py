"""A sweep's curves along its axis: accuracy, and iterations to a solution."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
from PyQt6.QtCore import QPointF, QRectF

from ....core.arrays import Array
from ....core.engine.contract import Experiment
from ....core.engine.run import Run
from ....core.files.inputs import Opened
from ....core.sweeps.statistics import WAITING, Curve, rounded
from ....core.sweeps.trial import SOLVED, VERDICTS, experiment_of
from ....core.systems.capacity.readings import Findings, Standings
from ... import theme
from ...pen import Pen, text_width
from ...shot import Launch, Request, Shot
from ...tasks import as_job
from ...theme import tint
from ..base import Option, Panel
from ..chart import Chart, Key, Scale, legend_height, paint_legend

AXIS_TITLES = {
    "size": "search space M",
    "dimension": "dimension N",
    "factors": "factors F",
    "input_noise": "input noise, relative to the composite",
    "correlation": "correlation within a codebook",
}
ALL = "All"
ENDINGS = {"solved": "solved", "stuck": "trapped", "cycle": "in a cycle", "searching": "still searching"}
# How near a click or the pointer must come to a mark, in pixels.
REACH = 9
# More dots than this a point only hide each other.
MOST_DOTS = 50
OPENING_VIEW = {"unit": "iteration", "speed": 12, "reveal": True}


def launch(pose: Callable[[], Experiment]) -> Launch:
    return Launch("Opening the trial", as_job(lambda: Opened(Run(pose()), OPENING_VIEW)))


def rule_color(shot: Shot, place: int) -> str:
    frame = shot.frame
    rules = (
        frame[Findings].rules if Findings in frame else [runner.rule for runner in frame[Standings].runners]
    )
    return theme.current().rule(rules[place], rules)


class SweepPanel(Panel):
    """Shows the series of one group, such as those at one N, or all."""

    needs = (Findings,)
    smallest = (220, 130)

    def options(self, shot: Shot) -> tuple[Option, ...]:
        groups = tuple(dict.fromkeys(series.group for series in shot.frame[Findings].plan.series))
        return (Option("show", (*groups, ALL), in_menu=True, default=len(groups) - 1),) * (len(groups) > 1)

    def group(self, shot: Shot) -> str:
        return self.choice("show", shot) if self.options(shot) else ALL

    def curves(self, shot: Shot) -> list[Curve]:
        group = self.group(shot)
        return [curve for curve in shot.frame[Findings].curves if group in (ALL, curve.series.group)]

    def keys(self, shot: Shot) -> tuple[Key, ...]:
        return tuple(
            Key(rule, rule_color(shot, place)) for place, rule in enumerate(shot.frame[Findings].rules)
        )

    def chart(self, shot: Shot, up: Scale, headroom: float = 0) -> Chart:
        plan, places = (
            shot.frame[Findings].plan,
            np.concatenate([curve.places for curve in self.curves(shot)]),
        )
        title = ", at ".join([AXIS_TITLES[plan.axis], *{self.group(shot)} - {ALL}])
        across = Scale.around(title, places, is_log=plan.axis in ("size", "dimension"))
        if plan.axis in ("factors", "dimension") or places.min() == places.max():
            across = replace(
                across, ticks=tuple((place, f"{place:,.10g}") for place in np.unique(places).tolist())
            )
        return Chart.within(
            self.area, across, up, legend_height(self.keys(shot), self.area.width()) + headroom
        )

    def paint_frame(self, pen: Pen, shot: Shot, chart: Chart) -> None:
        keys = self.keys(shot)

        def paint(pen: Pen) -> None:
            chart.paint_axes(pen)
            paint_legend(pen, keys, self.area.width())

        self.backdrop(pen, (chart.across, chart.up, keys), paint)

    def trial_at(self, point: QPointF, shot: Shot) -> tuple[int, int] | None:
        """The number of the trial that a click here means, and the place of its point."""
        return None

    def readout(self, point: QPointF, shot: Shot) -> str:
        if not (found := self.trial_at(point, shot)):
            return ""
        findings = shot.frame[Findings]
        where, (verdict, iterations, right) = findings.plan.points[found[1]], findings.results[found].tolist()
        return (
            f"{where.rule}, N = {where.dimension}, D = {where.size}, seed {findings.plan.seed_of(found[0])}: "
            f"{ENDINGS[VERDICTS[verdict]]} at iteration {iterations:,}, with {right} of {where.factors} factors "
            "right. Click to open this run."
        )

    def release(self, point: QPointF, shot: Shot, *, dragged: bool) -> Request | None:
        if dragged or not (found := self.trial_at(point, shot)):
            return None
        plan = shot.frame[Findings].plan
        return launch(partial(experiment_of, plan.points[found[1]], plan.seed_of(found[0])))

    def data(self, shot: Shot) -> dict[str, Array]:
        curves = self.curves(shot)
        columns = {
            "series": [np.full(len(curve.places), curve.series.label) for curve in curves],
            AXIS_TITLES[shot.frame[Findings].plan.axis]: [curve.places for curve in curves],
            **{
                name: [getattr(c, name) for c in curves]
                for name in ("trials", "accuracy", "low", "high", "solved")
            },
            "median iterations": [curve.iterations[1] for curve in curves],
        }
        return {name: np.concatenate(parts) for name, parts in columns.items()}


class AccuracyPanel(SweepPanel):
    name, title = "accuracy", "Accuracy"
    help = (
        "The share of factors that each rule gets right, with its 95% confidence band; the marks above are the "
        "operational capacities, and a click on a point opens one of its trials, a failure if there is any."
    )
    UP = Scale(
        "factors right", 0, 1, ticks=tuple((quarter / 4, f"{quarter / 4:.0%}") for quarter in range(5))
    )

    def _chart(self, shot: Shot) -> Chart:
        return self.chart(shot, self.UP, 24 if shot.frame[Findings].plan.axis == "size" else 4)

    def paint(self, pen: Pen, shot: Shot) -> None:
        chart, curves = self._chart(shot), self.curves(shot)
        self.paint_frame(pen, shot, chart)
        for curve in curves:
            known, color = curve.trials > 0, rule_color(shot, curve.series.rule)
            xs, lows, highs = (
                chart.x(curve.places[known]),
                chart.y(curve.low[known]),
                chart.y(curve.high[known]),
            )
            if len(curve.places) == 1:
                pen.segments(np.stack([xs, lows, xs, highs], axis=1), tint(color, 0.5), 2)
            pen.polygon([*xs, *xs[::-1]], [*lows, *highs[::-1]], tint(color, 0.14))
        for curve in curves:
            known, color = curve.trials > 0, rule_color(shot, curve.series.rule)
            xs, ys = chart.x(curve.places[known]), chart.y(curve.accuracy[known])
            pen.curve(xs, ys, color, 2)
            pen.dots(xs, ys, 3.2, color)
        if len({curve.series.group for curve in curves}) == 1:
            self._paint_capacities(pen, shot, chart, curves)

    def _paint_capacities(self, pen: Pen, shot: Shot, chart: Chart, curves: list[Curve]) -> None:
        """A mark for each, and the ratio across each gap that has room for it."""
        marks = sorted(
            (c.capacity.combinations, c.series.rule)
            for c in curves
            if c.capacity and c.capacity.bound == "at"
        )
        y = chart.area.top() - 13
        for (less, _), (more, _) in pairwise(marks):
            left, right = float(chart.x(less)) + 7, float(chart.x(more)) - 7
            text = f"×{rounded(more / less)}"
            half = text_width(text, theme.BODY, True) / 2 + 4
            if right - left > 2 * half + 8:
                middle = (left + right) / 2
                pen.text(middle, y, text, pen.theme.text, align="center", size=theme.BODY, bold=True)
                pen.line(left, y, middle - half, y, pen.theme.faint)
                pen.arrow(middle + half, y, right, y, pen.theme.faint, 1)
        for combinations, rule in marks:
            x = float(chart.x(combinations))
            pen.polygon((x - 5, x + 5, x), (y - 4, y - 4, y + 5), rule_color(shot, rule))

    def _point_at(self, point: QPointF, shot: Shot) -> tuple[Curve, int] | None:
        chart, found, nearest = self._chart(shot), None, float(REACH)
        for curve in self.curves(shot):
            distances = np.nan_to_num(
                np.hypot(chart.x(curve.places) - point.x(), chart.y(curve.accuracy) - point.y()), nan=np.inf
            )
            if distances.min() < nearest:
                found, nearest = (curve, int(distances.argmin())), distances.min()
        return found

    def trial_at(self, point: QPointF, shot: Shot) -> tuple[int, int] | None:
        if not (found := self._point_at(point, shot)):
            return None
        place = found[0].series.points[found[1]]
        return int(
            np.isin(shot.frame[Findings].results[:, place, 0], (SOLVED, WAITING), invert=True).argmax()
        ), place

    def readout(self, point: QPointF, shot: Shot) -> str:
        if not (found := self._point_at(point, shot)):
            return ""
        curve, at = found
        where = shot.frame[Findings].plan.points[curve.series.points[at]]
        return (
            f"{curve.series.label}, D = {where.size}: {curve.accuracy[at]:.1%} of the factors right "
            f"({curve.low[at]:.0%} to {curve.high[at]:.0%}) in {curve.trials[at]:,} trials. "
            f"Click to open {'a failure' if curve.solved[at] < 1 else 'the first'}."
        )


class IterationsPanel(SweepPanel):
    name, title = "iterations", "Iterations to solution"
    help = (
        "Each dot is a trial, at the iteration that solved it or else in the top row; the line is the median, "
        "and a click on a dot opens that run."
    )

    def _chart(self, shot: Shot) -> Chart:
        longest = max(point.max_iterations for point in shot.frame[Findings].plan.points)
        return self.chart(shot, Scale("iterations", 0.8, max(longest, 10) * 1.1, is_log=True), 18)

    def _dots(self, shot: Shot, chart: Chart, curve: Curve) -> tuple[Array, Array]:
        """(trials, points) each, and NaN for a trial that is still to come."""
        verdicts, iterations, _ = np.moveaxis(
            shot.frame[Findings].results[:MOST_DOTS, list(curve.series.points)], 2, 0
        )
        # Multiples of two irrational numbers spread a point's trials evenly, and always the same way.
        across, down = (
            np.outer((0.618, 0.755), np.arange(len(verdicts)) + 1 + MOST_DOTS * curve.series.rule)[..., None]
            % 1
            - 0.5
        )
        ys = np.where(
            verdicts == SOLVED, chart.y(np.maximum(iterations, 1)), chart.area.top() - 11 + 9 * down
        )
        return chart.x(curve.places) + 8 * across, np.where(verdicts == WAITING, np.nan, ys)

    def paint(self, pen: Pen, shot: Shot) -> None:
        chart = self._chart(shot)
        self.paint_frame(pen, shot, chart)
        pen.box(
            QRectF(chart.area.left(), chart.area.top() - 19, chart.area.width(), 16),
            pen.theme.raised,
            radius=3,
        )
        pen.text(chart.area.left() - 6, chart.area.top() - 11, "failed", align="right")
        for curve in self.curves(shot):
            xs, ys = self._dots(shot, chart, curve)
            color, known = rule_color(shot, curve.series.rule), np.isfinite(ys)
            pen.dots(xs[known], ys[known], 1.8, tint(color, 0.55))
            pen.curve(chart.x(curve.places), chart.y(curve.iterations[1]), color, 2)

    def trial_at(self, point: QPointF, shot: Shot) -> tuple[int, int] | None:
        chart, found, nearest = self._chart(shot), None, float(REACH)
        for curve in self.curves(shot):
            xs, ys = self._dots(shot, chart, curve)
            distances = np.nan_to_num(np.hypot(xs - point.x(), ys - point.y()), nan=np.inf)
            if distances.min() < nearest:
                trial, at = divmod(int(distances.argmin()), distances.shape[1])
                found, nearest = (trial, curve.series.points[at]), distances.min()
        return found
