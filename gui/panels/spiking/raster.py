"""The spikes of every population, scrolling to the left."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF

from ....core.arrays import Array
from ....core.systems.spiking.readings import Lane, Neuron, Spikes
from ....core.systems.spiking.wiring import Population
from ... import theme
from ...pen import Pen, text_width
from ...shot import Pick, Request, Shot
from ..base import PADDING, Option, Panel
from .time_axis import AXIS, color_of, paint_cycle_lines, paint_time_axis, places

COUNTER, GAP, MARGIN = 20, 4, 2
SPANS = {"4 cycles": 4, "2 cycles": 2, "7 cycles": 7}
# Neurons shown to a unit of height. With more, snow would close up into a wash.
DENSITY = 2
LOWEST_LANE = 26


class RasterPanel(Panel):
    name, title = "raster", "Spikes"
    help = (
        "Each dot is a spike and each row a neuron, sorted by the winning code vector's phase: a searching "
        "population is snow, and a locked one a diagonal; a click picks a neuron."
    )
    needs = (Spikes,)
    smallest = (200, 100)

    def __init__(self, **chosen: str) -> None:
        super().__init__()
        self.chosen.update(chosen)

    def options(self, shot: Shot) -> tuple[Option, ...]:
        return (
            Option("span", tuple(SPANS), in_menu=True),
            Option("populations", ("All", "Resonators", "Binders"), in_menu=True),
            Option("order", ("By winner", "By index")),
        )

    def _plots(self, shot: Shot) -> dict[Population, QRectF]:
        """Top to bottom as the spikes flow: the input, then each factor's binders and resonators."""
        everyone = sorted(
            shot.frame[Spikes].populations, key=lambda p: (-1 if p.factor is None else p.factor, p.kind)
        )
        kind = {"Resonators": "resonator", "Binders": "binder"}.get(self.choice("populations", shot))
        shown = [population for population in everyone if kind in (None, population.kind)]
        gutter = (
            min(max(max(text_width(p.name, bold=True), text_width(f"{p.size:,}")) for p in shown), 90)
            + PADDING
            + 10
        )
        room = self.area.adjusted(gutter, COUNTER, -PADDING, -AXIS)
        weights = [1.5 if population.kind == "resonator" else 1.0 for population in shown]
        # In a low panel the lanes go on in a second column.
        columns = (
            2 if kind is None and room.height() < LOWEST_LANE * sum(weights) and room.width() > 480 else 1
        )
        if columns == 1:
            return _stacked(shown, weights, room)
        width = (room.width() - gutter) / 2
        left = [population for population in shown if population.kind != "resonator"]
        right = [population for population in shown if population.kind == "resonator"]
        first = QRectF(room.left(), room.top(), width, room.height())
        return _stacked(left, [1.0] * len(left), first) | _stacked(
            right, [1.0] * len(right), first.translated(width + gutter, 0)
        )

    def _lane(self, shot: Shot, population: Population, plot: QRectF) -> Lane:
        spikes = shot.frame[Spikes]
        return spikes.lane(
            population,
            max(min(int(plot.height() * DENSITY), 400), 1),
            by_winner=self.choice("order", shot) == "By winner",
            picked=None if shot.component is None else spikes.picked(shot.component),
        )

    def paint(self, pen: Pen, shot: Shot) -> None:
        spikes, plots, span = shot.frame[Spikes], self._plots(shot), SPANS[self.choice("span", shot)]
        key = (tuple((p.name, p.size) for p in plots), span)
        self.backdrop(pen, key, lambda pen: _paint_frames(pen, plots, span))
        cost = f"{spikes.tally.spikes:,} spikes  ·  {spikes.tally.synaptic_events:,} synaptic events"
        left = min(plot.left() for plot in plots.values())
        pen.text(left, COUNTER / 2 - 3, cost, room=self.area.width() - left - PADDING)
        for column in _columns(plots):
            paint_cycle_lines(pen, column, span, shot)
        picked = None if shot.component is None else spikes.picked(shot.component)
        for population, plot in plots.items():
            lane = self._lane(shot, population, plot)
            xs = places(lane.times, plot.adjusted(MARGIN, 0, -MARGIN, 0), span, shot)
            rows, xs = lane.rows[np.isfinite(xs)], xs[np.isfinite(xs)]
            radius = float(np.clip(plot.width() / span / spikes.period / 6, 1.0, 1.9))
            pen.dots(xs, _heights(rows, lane, plot), radius, color_of(population))
            if picked and picked.population is population:
                row = np.flatnonzero(lane.neurons == picked.index)
                y = _heights(row, lane, plot).item()
                pen.line(plot.left(), y, plot.right(), y, theme.tint(pen.theme.text, 0.45))
                pen.dots(xs[rows == row], np.full(np.count_nonzero(rows == row), y), 3, pen.theme.text)

    def _neuron_at(self, point: QPointF, shot: Shot) -> Neuron | None:
        for population, plot in self._plots(shot).items():
            if plot.contains(point):
                lane = self._lane(shot, population, plot)
                distances = np.abs(_heights(np.arange(len(lane.neurons)), lane, plot) - point.y())
                return Neuron(population, int(lane.neurons[distances.argmin()]))
        return None

    def readout(self, point: QPointF, shot: Shot) -> str:
        if not (neuron := self._neuron_at(point, shot)):
            return ""
        spikes, population = shot.frame[Spikes], neuron.population
        tick = spikes.train(neuron).tick
        doing = "dead" if spikes.is_dead(neuron) else f"last fired at tick {tick}" if tick else "silent"
        return (
            f"{neuron.name}: {doing}. Of the {population.size:,} neurons in its population, "
            f"{spikes.rate(population):.0%} fired in the last cycle."
        )

    def release(self, point: QPointF, shot: Shot, *, dragged: bool) -> Request | None:
        neuron = self._neuron_at(point, shot)
        return Pick(shot.frame[Spikes].pick_of(neuron) if neuron else None)

    def data(self, shot: Shot) -> dict[str, Array]:
        spikes, columns = shot.frame[Spikes], {}
        for population in spikes.populations:
            lane = spikes.lane(population, population.size, by_winner=False)
            columns[f"{population.name} neuron"] = lane.neurons[lane.rows]
            columns[f"{population.name} cycle"] = spikes.now + lane.times
        return columns


def _stacked(populations: list[Population], weights: list[float], room: QRectF) -> dict[Population, QRectF]:
    plots, top, unit = {}, room.top(), (room.height() + GAP) / sum(weights)
    for population, weight in zip(populations, weights, strict=True):
        plots[population] = QRectF(room.left(), round(top), room.width(), max(round(weight * unit) - GAP, 1))
        top += weight * unit
    return plots


def _columns(plots: dict[Population, QRectF]) -> list[list[QRectF]]:
    lefts = {plot.left() for plot in plots.values()}
    return [[plot for plot in plots.values() if plot.left() == left] for left in lefts]


def _heights(rows: Array, lane: Lane, plot: QRectF) -> Array:
    return plot.bottom() - MARGIN - (plot.height() - 2 * MARGIN) * (rows + 0.5) / len(lane.neurons)


def _paint_frames(pen: Pen, plots: dict[Population, QRectF], span: int) -> None:
    for population, plot in plots.items():
        pen.box(plot, pen.theme.window)
        x, y, tall = plot.left() - 8, plot.center().y(), plot.height() >= 32
        if plot.height() >= 8:
            bold = population.kind == "resonator"
            pen.text(
                x, y - 7 * tall, population.name, color_of(population), align="right", bold=bold, room=91
            )
        if tall:
            pen.text(x, y + 7, f"{population.size:,}", pen.theme.faint, align="right")
    for column in _columns(plots):
        paint_time_axis(pen, column[-1], span)
