"""Axes and legends for the capacity lab's panels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PyQt6.QtCore import QRectF

from ...core.arrays import Array
from ...core.engine.ticks import number, round_ticks
from ..pen import Pen, text_width
from ..theme import tint

SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
LEGEND_ROW, MOST_LEGEND_ROWS = 17, 3
Ticks = Sequence[tuple[float, str]]


@dataclass(frozen=True)
class Scale:
    title: str
    low: float
    high: float
    is_log: bool = False
    ticks: tuple[tuple[float, str], ...] = ()
    """By default, round numbers."""

    @classmethod
    def around(cls, title: str, values: Array, *, is_log: bool, margin: float = 0.04) -> "Scale":
        low, high = np.log([values.min(), values.max()]) if is_log else (values.min(), values.max())
        reach = margin * (high - low) or 0.5
        undo = math.exp if is_log else float
        return cls(title, undo(low - reach), undo(high + reach), is_log)

    def share(self, values: Array | float) -> Array:
        if self.is_log:
            return np.log(np.divide(values, self.low)) / math.log(self.high / self.low)
        return np.subtract(values, self.low) / (self.high - self.low)

    def marks(self, most: int) -> Ticks:
        if self.ticks:
            return self.ticks[:: -(-len(self.ticks) // max(most, 2))]
        if not self.is_log:
            return [(tick, number(tick)) for tick in round_ticks(self.low, self.high, max(most, 3))]
        powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
        for multiples in ((1, 2, 5), (1, 3), (1,)):
            values = [m * 10.0**p for p in powers for m in multiples if self.low <= m * 10.0**p <= self.high]
            if len(values) <= most and (self.high < 1e5 or len(multiples) == 1 or len(powers) < 4):
                break
        values = values[:: -(-len(values) // max(most, 2)) or 1]
        return [(value, f"{value:,.0f}" if self.high < 1e5 else scientific(value)) for value in values]


def scientific(value: float) -> str:
    mantissa, exponent = f"{value:.1e}".split("e")
    power = "10" + str(int(exponent)).translate(SUPERSCRIPTS)
    return power if mantissa == "1.0" else f"{float(mantissa):g}×{power}"


@dataclass(frozen=True)
class Chart:
    area: QRectF
    across: Scale
    up: Scale

    @classmethod
    def within(cls, panel: QRectF, across: Scale, up: Scale, top: float) -> "Chart":
        area = panel.adjusted(58, top, -16, -38)
        area.setHeight(max(area.height(), 1))
        return cls(area, across, up)

    def x(self, values: Array | float) -> Array:
        return self.area.left() + self.area.width() * self.across.share(values)

    def y(self, values: Array | float) -> Array:
        return self.area.bottom() - self.area.height() * self.up.share(values)

    def paint_axes(self, pen: Pen) -> None:
        area, faint = self.area, tint(pen.theme.line, 0.6)
        for value, label in self.across.marks(int(area.width() / 52)):
            x = round(float(self.x(value))) + 0.5
            pen.line(x, area.top(), x, area.bottom(), faint)
            pen.text(x, area.bottom() + 11, label, align="center")
        for value, label in self.up.marks(int(area.height() / 26)):
            y = round(float(self.y(value))) + 0.5
            pen.line(area.left(), y, area.right(), y, faint)
            pen.text(area.left() - 6, y, label, align="right")
        pen.line(area.left(), area.bottom() + 0.5, area.right(), area.bottom() + 0.5, pen.theme.faint)
        pen.text(
            area.center().x(), area.bottom() + 27, self.across.title, align="center", room=area.width() + 30
        )
        pen.upright_text(12, area.center().y(), self.up.title, room=area.height() + 40)


@dataclass(frozen=True)
class Key:
    """An entry of a legend."""

    text: str
    color: str
    hollow: bool = False


def legend_places(keys: Sequence[Key], width: float) -> list[tuple[float, float]]:
    """Left to right, in as many rows as they need."""
    places, x, row = [], 14.0, 0
    for key in keys:
        wide = text_width(key.text) + 26
        if x > 14 and x + wide - 12 > width:
            x, row = 14.0, row + 1
        places.append((x, 10.0 + LEGEND_ROW * row))
        x += wide
    return places[: sum(y < LEGEND_ROW * MOST_LEGEND_ROWS for _, y in places)]


def legend_height(keys: Sequence[Key], width: float) -> float:
    return max((y for _, y in legend_places(keys, width)), default=-6) + 16


def paint_legend(pen: Pen, keys: Sequence[Key], width: float) -> None:
    for key, (x, y) in zip(keys, legend_places(keys, width), strict=False):
        pen.circle(x + 4, y, 3.5, None if key.hollow else key.color, key.color, 1.4)
        pen.text(x + 13, y, key.text, pen.theme.text, room=width - x - 16)
