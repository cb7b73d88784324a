"""Signal and crosstalk in a superposition of k items, against theory."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF

from ....core.arrays import Array
from ....core.engine.contract import Intervention
from ....core.engine.ticks import number
from ....core.systems.algebra.readings import Controls
from ....core.systems.algebra.superposition import ALL_ITEMS, COUNTS, MOST_ITEMS, THRESHOLD, Superposition
from ...pen import Pen
from ...shot import Shot
from ...theme import mixed, tint
from ..chart import Chart, Scale, numbered
from ..legend import Key, Legend
from .handles import HandsOnPanel, Patch

LEVELS = (-1, 0, 1, 2)
SIMILARITY = Scale("similarity", -1, 2, ticks=numbered(LEVELS))
# The second chart shares the first one's labels.
UNLABELED = Scale("", -1, 2, ticks=tuple((level, "") for level in LEVELS))
ITEM, COUNT = Scale("item", 0, ALL_ITEMS + 1), Scale("k", 0, MOST_ITEMS)
STORED_COLOR, OTHERS_COLOR = 2, 1
# Bands reach this many deviations to either side, and are this opaque.
DEVIATIONS, BAND = 2, 0.2


class CrosstalkPanel(HandsOnPanel):
    name, title = "crosstalk", "Signal and crosstalk"
    help = (
        "Left, the similarity of each of 200 items to the sum of the first k; right, two deviations about the "
        "signal and about zero as k grows. Shaded bands are what theory predicts."
    )
    needs = (Superposition, Controls)

    def slider_keys(self, shot: Shot) -> tuple[str, ...]:
        return "items", "dimension"

    def places(self, shot: Shot) -> tuple[Chart, Chart]:
        """Against the item, and against k."""
        room = self.room(shot).adjusted(40, 22, -4, -16)
        width = (room.width() - 16) / 2
        left = QRectF(room.left(), room.top(), width, room.height())
        return Chart(left, ITEM, SIMILARITY), Chart(left.translated(width + 16, 0), COUNT, UNLABELED)

    def patches(self, shot: Shot) -> list[Patch]:
        def setting_k(chart: Chart) -> Patch:
            return Patch(chart.area, lambda point: Intervention("items", amount=_count_at(chart, point)))

        return [setting_k(chart) for chart in self.places(shot)]

    def paint(self, pen: Pen, shot: Shot) -> None:
        sums, count = shot.frame[Superposition], shot.frame[Controls].count
        (items, growth), row = self.places(shot), count - 1
        self.backdrop(pen, sums, lambda pen: self._paint_still(pen, items, growth, sums))
        stored, others = np.split(np.arange(ALL_ITEMS), [count])
        for which, mean, deviation, color in (
            (stored, 1, sums.expected_spread[row], pen.theme.factor(STORED_COLOR)),
            (others, 0, sums.expected_crosstalk[row], pen.theme.factor(OTHERS_COLOR)),
        ):
            _paint_items(pen, items, which + 1, sums.similarities[row, which], mean, deviation, color)
        x = growth.x(count)
        pen.line(x, growth.area.top(), x, growth.area.bottom(), pen.theme.accent, 2)
        self.paint_foot(
            pen,
            shot,
            f"Crosstalk {sums.crosstalk[row]:.3f}, √(k/2N) = {sums.expected_crosstalk[row]:.3f}.",
            f"Mistakes {sums.mistakes[row]}, in theory {sums.expected_mistakes[row]:.1f}.",
        )

    def _paint_still(self, pen: Pen, items: Chart, growth: Chart, sums: Superposition) -> None:
        stored, others = pen.theme.factor(STORED_COLOR), pen.theme.factor(OTHERS_COLOR)
        theory = Key("theory ±2σ", mixed(pen.theme.panel, pen.theme.text, BAND), "patch")
        Legend((Key("stored", stored), Key("others", others), theory), self.area.width()).paint(pen)
        for chart in (items, growth):
            chart.paint_compact_axes(pen)
            y = round(chart.y(THRESHOLD)) + 0.5
            pen.line(chart.area.left(), y, chart.area.right(), y, pen.theme.muted, dashed=True)
        xs = growth.x(COUNTS)
        with pen.within(growth.area):
            for mean, expected, measured, spread, color in (
                (1, sums.expected_spread, sums.signal, sums.signal_spread, stored),
                (0, sums.expected_crosstalk, 0, sums.crosstalk, others),
            ):
                outline = growth.y(mean + DEVIATIONS * np.concatenate([expected, -expected[::-1]]))
                pen.polygon(np.concatenate([xs, xs[::-1]]), outline, tint(color, BAND))
                for side in (-DEVIATIONS, DEVIATIONS):
                    pen.curve(xs, growth.y(measured + side * spread), color, 1.4)
            pen.curve(xs, growth.y(sums.signal), stored, 2)

    def readout(self, point: QPointF, shot: Shot) -> str:
        sums, (items, growth) = shot.frame[Superposition], self.places(shot)
        if items.area.contains(point):
            item, count = min(max(round(items.values_at(point)[0]), 1), ALL_ITEMS), shot.frame[Controls].count
            height = number(float(sums.similarities[count - 1, item - 1]), 3)
            return f"Item {item}, {'stored' if item <= count else 'not stored'}: similarity {height}"
        if growth.area.contains(point):
            index = _count_at(growth, point) - 1
            return (
                f"k = {index + 1}: signal {sums.signal[index]:.3f}, crosstalk {sums.crosstalk[index]:.3f}, "
                f"in theory {sums.expected_crosstalk[index]:.3f}. Mistakes are on the wrong side of {THRESHOLD}."
            )
        return ""

    def data(self, shot: Shot) -> dict[str, Array]:
        sums = shot.frame[Superposition]
        return {
            "k": COUNTS,
            "signal": sums.signal,
            "crosstalk": sums.crosstalk,
            "crosstalk in theory": sums.expected_crosstalk,
            "mistakes": sums.mistakes,
            "mistakes in theory": sums.expected_mistakes,
        }


def _count_at(chart: Chart, point: QPointF) -> int:
    return min(max(round(chart.values_at(point)[0]), 1), MOST_ITEMS)


def _paint_items(
    pen: Pen, chart: Chart, items: Array, similarities: Array, mean: float, deviation: float, color: str
) -> None:
    """A dot for each, over the band that theory predicts."""

    def heights(values: Array) -> Array:
        return chart.y(np.clip(values, chart.up.low, chart.up.high))

    top, bottom = heights(mean + deviation * np.array([DEVIATIONS, -DEVIATIONS])).tolist()
    band = QRectF(QPointF(chart.x(items[0] - 0.5), top), QPointF(chart.x(items[-1] + 0.5), bottom))
    pen.box(band, tint(color, BAND))
    pen.dots(chart.x(items), heights(similarities), min(1.2 + chart.area.width() / 300, 3), color)
