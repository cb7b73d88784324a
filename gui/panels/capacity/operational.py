"""Operational capacity against N, beside the figures that Kent et al. published."""

from dataclasses import dataclass

import numpy as np
from PyQt6.QtCore import QPointF

from ....core.arrays import Array
from ....core.sweeps.published import KENT
from ....core.systems.capacity.readings import Findings
from ... import theme
from ...pen import Pen
from ...shot import Shot
from ...theme import tint
from ..base import Option
from ..chart import Chart, Key, Scale, legend_height, scientific
from .base import REACH, SweepPanel, rule_color

BOUNDS = {"at": "", "above": "at least ", "below": "less than "}


@dataclass(frozen=True)
class Line:
    rule: int
    factors: int
    is_published: bool
    points: list[tuple[int, float, str]]
    """N, M, and how M is bounded."""


class CapacityPanel(SweepPanel):
    name, title = "capacity", "Operational capacity"
    help = (
        "The largest search space that each rule gets right at each N; rings are the figures of Kent et al., "
        "for bipolar vectors and M / 1000 iterations, and an arrow means that the limit lies beyond the sizes tried."
    )

    def can_show(self, shot: Shot) -> bool:
        return super().can_show(shot) and shot.frame[Findings].plan.axis == "size"

    def options(self, shot: Shot) -> tuple[Option, ...]:
        return ()

    def keys(self, shot: Shot) -> tuple[Key, ...]:
        published = any(line.is_published for line in _lines(shot))
        return (
            *super().keys(shot),
            *[Key("Kent et al. 2020", theme.current().muted, hollow=True)] * published,
        )

    def _chart(self, shot: Shot) -> Chart:
        """The ranges come from the plan, so they stay still while results arrive."""
        findings = shot.frame[Findings]
        corners = [(point.dimension, float(point.combinations)) for point in findings.plan.points]
        corners += [point[:2] for line in _lines(shot) if line.is_published for point in line.points]
        dimensions, combinations = np.array(corners).T
        return Chart.within(
            self.area,
            Scale.around("dimension N", dimensions, is_log=True, margin=0.07),
            Scale.around(f"M at {100 * findings.level:g}% right", combinations, is_log=True),
            legend_height(self.keys(shot), self.area.width()),
        )

    def paint(self, pen: Pen, shot: Shot) -> None:
        chart = self._chart(shot)
        self.paint_frame(pen, shot, chart)
        for line in _lines(shot):
            color = rule_color(shot, line.rule)
            xs, ys = (
                place(np.array([point[axis] for point in line.points]))
                for axis, place in enumerate((chart.x, chart.y))
            )
            pen.curve(xs, ys, tint(color, 0.45 if line.is_published else 1), 1 if line.is_published else 2)
            for x, y, (_, _, bound) in zip(xs.tolist(), ys.tolist(), line.points, strict=True):
                if line.is_published:
                    pen.circle(x, y, 3.5, pen.theme.panel, color, 1.4)
                else:
                    pen.circle(x, y, 4.2, color)
                if bound != "at":
                    pen.arrow(x, y, x, y + (-15 if bound == "above" else 15), color)

    def readout(self, point: QPointF, shot: Shot) -> str:
        chart, rules = self._chart(shot), shot.frame[Findings].rules
        for line in reversed(_lines(shot)):
            for dimension, combinations, bound in line.points:
                if np.hypot(chart.x(dimension) - point.x(), chart.y(combinations) - point.y()) < REACH:
                    return (
                        f"{rules[line.rule]}{', as published' * line.is_published}, N = {dimension}: {BOUNDS[bound]}"
                        f"M = {scientific(combinations)}, or D = {combinations ** (1 / line.factors):.1f}"
                    )
        return ""

    def data(self, shot: Shot) -> dict[str, Array]:
        rules = shot.frame[Findings].rules
        rows = [
            (rules[line.rule], line.is_published, line.factors, *point)
            for line in _lines(shot)
            for point in line.points
        ]
        names = ("rule", "published", "factors", "dimension", "capacity", "bound")
        return {name: np.array([row[column] for row in rows]) for column, name in enumerate(names)}


def _lines(shot: Shot) -> list[Line]:
    """The published ones first, so that they lie underneath."""
    findings = shot.frame[Findings]
    published: dict[object, Line] = {}
    measured: dict[object, Line] = {}
    for curve in findings.curves:
        point, rule = findings.plan.points[curve.series.points[0]], curve.series.rule
        if table := KENT.get(point.rule, {}).get(point.factors):
            points = [(dimension, float(size**point.factors), "at") for dimension, size in table.items()]
            published[rule, point.factors] = Line(rule, point.factors, True, points)
        if curve.capacity:
            key = rule, point.factors, point.input_noise, point.correlation
            line = measured.setdefault(key, Line(rule, point.factors, False, []))
            line.points.append((point.dimension, curve.capacity.combinations, curve.capacity.bound))
    return [*published.values(), *measured.values()]
