"""Every trial of a sweep as a cell that opens its run."""

from dataclasses import dataclass

import numpy as np
from PyQt6.QtCore import QPointF, QRectF

from ....core.arrays import Array
from ....core.sweeps.plan import SYMBOLS
from ....core.sweeps.statistics import WAITING, Curve
from ....core.sweeps.trial import SOLVED, VERDICTS
from ....core.systems.capacity.readings import Findings
from ...pen import Color, Pen, text_width
from ...shot import Shot
from ...theme import tint
from .base import SweepPanel, rule_color

SEARCHING = VERDICTS.index("searching")
# Of more trials than fit at this height, the failures are shown first.
LOWEST_CELL = 3


@dataclass(frozen=True)
class Block:
    """The cells of one series: a column a point."""

    curve: Curve
    area: QRectF
    rows: int
    trials: Array
    """(rows so far, points): the trial in each cell."""
    verdicts: Array

    @property
    def cell(self) -> tuple[float, float]:
        return self.area.width() / len(self.curve.places), self.area.height() / self.rows


class TrialsPanel(SweepPanel):
    name, title = "trials", "Trials"
    help = "Each cell is one problem, with a column for each point of the sweep; click one to open that run."

    def _blocks(self, shot: Shot) -> list[Block]:
        findings, curves, room = shot.frame[Findings], self.curves(shot), self.area.adjusted(32, 24, -12, -42)
        rows = max(1, min(findings.plan.trials, int(room.height() / LOWEST_CELL)))
        gap = min(14, room.width() / len(curves) / 8)
        column = (room.width() - gap * (len(curves) - 1)) / sum(len(curve.places) for curve in curves)
        blocks, left = [], room.left()
        for curve in curves:
            verdicts = findings.results[:, list(curve.series.points), 0]
            # A stable sort by nothing keeps the trials in order.
            later = np.isin(verdicts, (SOLVED, WAITING)) & (len(verdicts) > rows)
            trials = np.argsort(later, axis=0, kind="stable")[:rows]
            area = QRectF(left, room.top(), column * len(curve.places), room.height())
            blocks.append(Block(curve, area, rows, trials, np.take_along_axis(verdicts, trials, axis=0)))
            left = area.right() + gap
        return blocks

    def paint(self, pen: Pen, shot: Shot) -> None:
        findings, blocks = shot.frame[Findings], self._blocks(shot)
        crowded = len(findings.results) > blocks[0].rows
        key = findings.plan, self.group(shot), crowded
        self.backdrop(pen, key, lambda pen: self._paint_frame(pen, shot, blocks, crowded))
        for block in blocks:
            failed = np.isin(block.verdicts, (SOLVED, WAITING), invert=True)
            _paint_cells(
                pen, block, block.verdicts == SOLVED, tint(rule_color(shot, block.curve.series.rule), 0.9)
            )
            _paint_cells(pen, block, failed, pen.theme.faint)
            width, height = block.cell
            rows, columns = np.nonzero(failed & (block.verdicts != SEARCHING))
            xs, ys = (
                block.area.left() + (columns + 0.5) * width - 0.5,
                block.area.top() + (rows + 0.5) * height - 0.5,
            )
            pen.dots(xs, ys, min(2.2, 0.3 * min(width, height)), pen.theme.panel)

    def _paint_frame(self, pen: Pen, shot: Shot, blocks: list[Block], crowded: bool) -> None:
        findings, bottom = shot.frame[Findings], blocks[0].area.bottom()
        plan, is_alone = findings.plan, len({block.curve.series.group for block in blocks}) == 1
        pen.upright_text(12, blocks[0].area.center().y(), "failures first" if crowded else "trials")
        pen.text(
            26,
            bottom + 10,
            {"input_noise": "σ", "correlation": "ρ"}.get(plan.axis, SYMBOLS[plan.axis]),
            align="right",
        )
        for block in blocks:
            series, area = block.curve.series, block.area
            label = findings.rules[series.rule] if is_alone else series.label
            pen.text(
                area.center().x(),
                11,
                label,
                rule_color(shot, series.rule),
                align="center",
                bold=True,
                room=area.width() + 8,
            )
            _paint_cells(pen, block, np.ones((block.rows, len(series.points)), bool), pen.theme.raised)
            values = [f"{getattr(plan.points[place], plan.axis):g}" for place in series.points]
            stride = int((max(map(text_width, values)) + 5) / block.cell[0]) + 1
            for column in range(stride // 2, len(values), stride) if stride <= len(values) else ():
                pen.text(
                    area.left() + (column + 0.5) * block.cell[0], bottom + 10, values[column], align="center"
                )
        x, y = 32.0, bottom + 29
        for text, color in (
            ("solved", rule_color(shot, 0)),
            ("out of time", pen.theme.faint),
            ("trapped", pen.theme.faint),
        ):
            pen.box(QRectF(x, y - 5, 10, 10), color)
            if text == "trapped":
                pen.circle(x + 5, y, 2.2, pen.theme.panel)
            x += 26 + pen.text(x + 14, y, text)
        if self.area.width() - x > text_width(hint := "Click a trial to open it") + 12:
            pen.text(self.area.width() - 12, y, hint, pen.theme.accent, align="right")

    def trial_at(self, point: QPointF, shot: Shot) -> tuple[int, int] | None:
        for block in self._blocks(shot):
            width, height = block.cell
            column, row = (
                int((point.x() - block.area.left()) // width),
                int((point.y() - block.area.top()) // height),
            )
            if (
                0 <= row < len(block.trials)
                and 0 <= column < len(block.curve.places)
                and block.verdicts[row, column] != WAITING
            ):
                return int(block.trials[row, column]), block.curve.series.points[column]
        return None

    def data(self, shot: Shot) -> dict[str, Array]:
        findings = shot.frame[Findings]
        trials, places = np.nonzero(findings.results[..., 0] != WAITING)
        verdicts, iterations, right = findings.results[trials, places].T
        return {
            **{
                key: np.array([getattr(p, key) for p in findings.plan.points])[places]
                for key in ("rule", *SYMBOLS)
            },
            "seed": np.array([findings.plan.seed_of(trial) for trial in trials.tolist()], int),
            "verdict": np.array(VERDICTS)[verdicts],
            "iterations": iterations,
            "factors_right": right,
        }


def _paint_cells(pen: Pen, block: Block, which: Array, color: Color) -> None:
    width, height = block.cell
    lefts = np.rint(block.area.left() + width * np.arange(which.shape[1] + 1))
    tops = np.rint(block.area.top() + height * np.arange(which.shape[0] + 1))
    rows, columns = np.nonzero(which)
    pen.boxes(
        lefts[columns],
        tops[rows],
        np.diff(lefts)[columns] - (width > 3),
        np.diff(tops)[rows] - (height > 4),
        color,
    )
