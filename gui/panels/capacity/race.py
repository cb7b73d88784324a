"""A race: every rule's path over one landscape, and its energy against time."""

from functools import partial

import numpy as np
from PyQt6.QtCore import QPointF, QRectF

from ....core.arrays import Array
from ....core.engine.displays import Landscape
from ....core.engine.ticks import number, round_ticks
from ....core.systems.capacity.readings import Runner, Standings
from ...pen import Pen, text_width
from ...shot import Request, Shot
from ...theme import tint
from ..base import Offer, Option, Panel
from ..chart import LEGEND_ROW, Chart, Key, Scale, legend_height, legend_places, paint_legend
from ..landscape import LEVELS, LandscapePanel, _depth
from .base import launch, rule_color

TRAIL = 100


def _offers(shot: Shot) -> list[Offer]:
    return [
        Offer(runner.rule, partial(launch, runner.experiment), "Open in the debugger")
        for runner in shot.frame[Standings].runners
    ]


class RacePanel(LandscapePanel):
    name, title = "race", "Race"
    help = (
        "Energy on the slice through the start and the places where the first and the last rule end; each dot "
        "is a rule's state, projected onto that slice."
    )
    needs = (Standings,)  # type: ignore[assignment]

    def options(self, shot: Shot) -> tuple[Option, ...]:
        return (Option("style", ("Map", "Surface"), default=1),)

    def landscape(self, shot: Shot) -> Landscape:
        return shot.frame[Standings].landscape()

    def paint(self, pen: Pen, shot: Shot) -> None:
        landscape, runners = self.landscape(shot), shot.frame[Standings].runners
        heads = shot.eased(lambda s: np.array([runner.places[-1] for runner in s.frame[Standings].runners]))
        paths = [
            np.vstack([runner.places[-TRAIL:-1], head]) for runner, head in zip(runners, heads, strict=True)
        ]
        # The landscape's own dot comes last, and is not drawn.
        path = np.clip(np.vstack([*paths, landscape.path]), 0, 1)
        paint = self._paint_map if self.choice("style", shot) == "Map" else self._paint_surface
        ends = np.cumsum([len(path) for path in paths])
        xs, ys = (
            np.split(places, ends) for places in paint(pen, shot, landscape, _depth(landscape.heights), path)
        )
        for place in range(len(runners)):
            pen.curve(xs[place], ys[place], tint(pen.theme.panel, 0.6), 4)
            pen.curve(xs[place], ys[place], rule_color(shot, place), 1.8)
        taken: list[QRectF] = []
        for place, runner in enumerate(runners):
            x, y = xs[place][-1], ys[place][-1]
            pen.circle(x, y, 6.5, rule_color(shot, place), pen.theme.text, 1.5)
            width = min(text_width(runner.rule, bold=True), 160) + 12
            tag = QRectF(min(max(x - width / 2, 2), self.area.width() - width - 2), max(y - 30, 2), width, 18)
            while any(tag.intersects(other) for other in taken):
                tag.translate(0, 20)
            taken.append(tag)
        for place, (runner, tag) in enumerate(zip(runners, taken, strict=True)):
            pen.box(tag, tint(pen.theme.panel, 0.85), radius=5)
            pen.text(
                tag.center().x(),
                tag.center().y(),
                runner.rule,
                rule_color(shot, place),
                align="center",
                bold=True,
                room=161,
            )

    def readout(self, point: QPointF, shot: Shot) -> str:
        if self.choice("style", shot) == "Map" and self._map_area(shot).contains(point):
            return super().readout(point, shot)
        return "; ".join(
            f"{runner.rule}: E = {runner.energies[-1]:.2f}" for runner in shot.frame[Standings].runners
        )

    def offers(self, point: QPointF, shot: Shot) -> list[Offer]:
        return _offers(shot)

    def data(self, shot: Shot) -> dict[str, Array]:
        paths = {f"path of {runner.rule}": runner.places for runner in shot.frame[Standings].runners}
        return {"energy": self.landscape(shot).heights, **paths}


class DescentPanel(Panel):
    name, title = "descent", "Energy of each rule"
    help = (
        "The energy of each rule's estimates, at unit length: descent ends in the nearest dip, while a resonator "
        "also climbs, until it drops to −1; click a name to open that run."
    )
    needs = (Standings,)
    smallest = (220, 130)
    # On a scale of √−E, like the landscape, the shallow dips and the final well both show.
    UP = Scale("energy E", 1.03, 0, ticks=tuple(LEVELS))

    def _keys(self, shot: Shot) -> list[Key]:
        return [
            Key(runner.rule, rule_color(shot, place))
            for place, runner in enumerate(shot.frame[Standings].runners)
        ]

    def paint(self, pen: Pen, shot: Shot) -> None:
        standings, keys = shot.frame[Standings], self._keys(shot)
        span = max(standings.span, *(len(runner.energies) - 1 for runner in standings.runners))
        ticks = tuple((tick, number(tick)) for tick in round_ticks(0, span, 8, whole=True))
        chart = Chart.within(
            self.area,
            Scale("iteration", 0, span, ticks=ticks),
            self.UP,
            legend_height(keys, self.area.width()),
        )
        self.backdrop(pen, (span, tuple(keys)), chart.paint_axes)
        paint_legend(pen, keys, self.area.width())
        for place, runner in enumerate(standings.runners):
            xs, ys = chart.x(np.arange(len(runner.energies))), chart.y(_depth(runner.energies))
            pen.curve(xs, ys, rule_color(shot, place), 2)
            pen.circle(xs[-1], ys[-1], 4.5, rule_color(shot, place))
        # The lower left stays empty, because a rule that has got there has ended.
        for row, (place, runner) in enumerate(reversed(list(enumerate(standings.runners)))):
            x, y = chart.area.left() + 10, chart.area.bottom() - 14 - LEGEND_ROW * row
            if y > chart.area.center().y():
                x += 6 + pen.text(x, y, runner.rule, rule_color(shot, place), bold=True, room=160)
                pen.text(
                    x,
                    y,
                    runner.status,
                    pen.theme.verdict(runner.verdict) if runner.verdict != "searching" else None,
                )

    def _runner_at(self, point: QPointF, shot: Shot) -> Runner | None:
        places = legend_places(self._keys(shot), self.area.width())
        for runner, (x, y) in zip(shot.frame[Standings].runners, places, strict=False):
            if QRectF(x, y - 8, text_width(runner.rule) + 14, 16).contains(point):
                return runner
        return None

    def readout(self, point: QPointF, shot: Shot) -> str:
        runner = self._runner_at(point, shot)
        return (
            f"{runner.rule}: {runner.status}, E = {runner.energies[-1]:.3f}. Click to open this run."
            if runner
            else ""
        )

    def release(self, point: QPointF, shot: Shot, *, dragged: bool) -> Request | None:
        runner = None if dragged else self._runner_at(point, shot)
        return launch(runner.experiment) if runner else None

    def offers(self, point: QPointF, shot: Shot) -> list[Offer]:
        return _offers(shot)

    def data(self, shot: Shot) -> dict[str, Array]:
        return {f"energy of {runner.rule}": runner.energies for runner in shot.frame[Standings].runners}
