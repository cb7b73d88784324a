"""Operational capacity against N, beside the figures that Kent et al. published."""

from dataclasses import replace

import numpy as np
from PyQt6.QtCore import QPointF

from ....core.arrays import Array
from ....core.systems.capacity.readings import Findings
from ... import theme
from ...pen import Pen
from ...shot import Shot
from ...theme import tint
from ..base import Option
from ..chart import Chart, Scale, scientific
from ..legend import Key, Legend
from .base import REACH, SweepPanel

BOUNDS = {"at": "", "above": "at least ", "below": "less than "}
ARROW = 15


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

    def legend(self, shot: Shot) -> Legend:
        legend = super().legend(shot)
        if not any(trend.is_published for trend in shot.frame[Findings].trends):
            return legend
        return replace(legend, keys=(*legend.keys, Key("Kent et al. 2020", theme.current().muted, "ring")))

    def _chart(self, shot: Shot) -> Chart:
        """The ranges come from the plan, so they stay still while results arrive."""
        findings = shot.frame[Findings]
        corners = [(point.dimension, float(point.combinations)) for point in findings.plan.points]
        for trend in findings.trends:
            if trend.is_published:
                corners += [(dimension, held.combinations) for dimension, held in trend.capacities.items()]
        dimensions, combinations = np.array(corners).T
        return Chart.within(
            self.area,
            Scale.around("dimension N", dimensions, is_log=True, margin=0.07),
            Scale.around(f"M at {100 * findings.level:g}% right", combinations, is_log=True),
            self.legend(shot).height,
        )

    def paint(self, pen: Pen, shot: Shot) -> None:
        chart, colors = self._chart(shot), self.colors(shot)
        self.paint_frame(pen, shot, chart)
        for trend in shot.frame[Findings].trends:
            color, capacities = colors[trend.rule], trend.capacities.values()
            xs = chart.x(np.array([*trend.capacities]))
            ys = chart.y(np.array([capacity.combinations for capacity in capacities]))
            pen.curve(xs, ys, tint(color, 0.45 if trend.is_published else 1), 1 if trend.is_published else 2)
            for x, y, capacity in zip(xs.tolist(), ys.tolist(), capacities, strict=True):
                if trend.is_published:
                    pen.circle(x, y, 3.5, pen.theme.panel, color, 1.4)
                else:
                    pen.circle(x, y, 4.2, color)
                if capacity.bound != "at":
                    pen.arrow(x, y, x, y - ARROW if capacity.bound == "above" else y + ARROW, color)

    def readout(self, point: QPointF, shot: Shot) -> str:
        chart, findings = self._chart(shot), shot.frame[Findings]
        for trend in reversed(findings.trends):
            for dimension, capacity in trend.capacities.items():
                combinations = capacity.combinations
                if np.hypot(chart.x(dimension) - point.x(), chart.y(combinations) - point.y()) < REACH:
                    rule = findings.rules[trend.rule] + ", as published" * trend.is_published
                    return (
                        f"{rule}, N = {dimension}: {BOUNDS[capacity.bound]}M = {scientific(combinations)}, "
                        f"or D = {capacity.size(trend.factors):.1f}"
                    )
        return ""

    def data(self, shot: Shot) -> dict[str, Array]:
        findings = shot.frame[Findings]
        names = ("rule", "published", "factors", "dimension", "capacity", "bound")
        rows = [
            (
                findings.rules[trend.rule],
                trend.is_published,
                trend.factors,
                dimension,
                held.combinations,
                held.bound,
            )
            for trend in findings.trends
            for dimension, held in trend.capacities.items()
        ]
        return {name: np.array([row[column] for row in rows]) for column, name in enumerate(names)}
