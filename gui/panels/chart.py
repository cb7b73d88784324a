"""A plot's rectangle, with a linear or logarithmic scale along each side."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from PyQt6.QtCore import QPointF, QRectF

from ...core.arrays import Array
from ...core.engine.ticks import number, round_ticks
from ..pen import Color, Pen, text_width
from ..theme import tint

SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
# A logarithmic scale that reaches this far is labeled in powers of ten.
LARGE = 1e5

Ticks = tuple[tuple[float, str], ...]
"""Values with their labels."""


def numbered(values: Sequence[float]) -> Ticks:
    return tuple((value, number(value)) for value in values)


def scientific(value: float) -> str:
    mantissa, exponent = f"{value:.1e}".split("e")
    power = "10" + str(int(exponent)).translate(SUPERSCRIPTS)
    return power if mantissa == "1.0" else f"{float(mantissa):g}×{power}"


@dataclass(frozen=True)
class Scale:
    title: str
    low: float
    high: float
    is_log: bool = False
    ticks: Ticks = ()
    """By default, round numbers."""

    @classmethod
    def around(cls, title: str, values: Array, *, is_log: bool, margin: float = 0.04) -> Self:
        low, high = np.log([values.min(), values.max()]) if is_log else (values.min(), values.max())
        reach = margin * (high - low) or 0.5
        undo = math.exp if is_log else float
        return cls(title, undo(low - reach), undo(high + reach), is_log)

    def share(self, values: Any) -> Any:
        """From 0 at the low end to 1 at the high one, for a number or an array."""
        if self.is_log:
            return np.log(values / self.low) / math.log(self.high / self.low)
        return (values - self.low) / (self.high - self.low)

    def value_at(self, share: float) -> float:
        """Beyond its ends, the end."""
        share = min(max(share, 0), 1)
        if self.is_log:
            return self.low * (self.high / self.low) ** share
        return self.low + share * (self.high - self.low)

    def marks(self, most: int) -> Ticks:
        if not self.ticks and not self.is_log:
            return numbered(round_ticks(self.low, self.high, max(most, 3)))
        ticks = self.ticks or self._log_ticks(most)
        return ticks[:: math.ceil(len(ticks) / max(most, 2)) or 1]

    def _log_ticks(self, most: int) -> Ticks:
        """As many to a decade as there is room for."""
        powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
        is_large = self.high >= LARGE
        # Labels such as 2×10⁶ are wide, so they are used only where whole powers would be too few.
        choices = ((1,),) if is_large and len(powers) >= 4 else ((1, 2, 5), (1, 3), (1,))
        for multiples in choices:
            values = [multiple * 10.0**power for power in powers for multiple in multiples]
            values = [value for value in values if self.low <= value <= self.high]
            if len(values) <= most:
                break
        return tuple((value, scientific(value) if is_large else f"{value:,.0f}") for value in values)


@dataclass(frozen=True)
class Chart:
    area: QRectF
    across: Scale
    up: Scale

    @classmethod
    def within(cls, panel: QRectF, across: Scale, up: Scale, top: float) -> Self:
        """With the margins that `paint_axes` needs."""
        area = panel.adjusted(58, top, -16, -38)
        area.setHeight(max(area.height(), 1))
        return cls(area, across, up)

    def x(self, values: Any) -> Any:
        return self.area.left() + self.area.width() * self.across.share(values)

    def y(self, values: Any) -> Any:
        return self.area.bottom() - self.area.height() * self.up.share(values)

    def values_at(self, point: QPointF) -> tuple[float, float]:
        """Of the nearest point inside."""
        across = (point.x() - self.area.left()) / max(self.area.width(), 1)
        up = (self.area.bottom() - point.y()) / max(self.area.height(), 1)
        return self.across.value_at(across), self.up.value_at(up)

    def paint_axes(self, pen: Pen) -> None:
        area, faint = self.area, tint(pen.theme.line, 0.6)
        for value, label in self.across.marks(int(area.width() / 52)):
            x = round(self.x(value)) + 0.5
            pen.line(x, area.top(), x, area.bottom(), faint)
            pen.text(x, area.bottom() + 11, label, align="center")
        self._paint_levels(pen, self.up.marks(int(area.height() / 26)), faint)
        pen.line(area.left(), area.bottom() + 0.5, area.right(), area.bottom() + 0.5, pen.theme.faint)
        pen.text(
            area.center().x(), area.bottom() + 27, self.across.title, align="center", room=area.width() + 30
        )
        pen.upright_text(area.left() - 46, area.center().y(), self.up.title, room=area.height() + 40)

    def paint_compact_axes(self, pen: Pen) -> None:
        """For a small chart: one row below it, with the title at its end, and 40 pixels to its left."""
        area, title, y = self.area, self.across.title, self.area.bottom() + 9
        self._paint_levels(pen, self.up.marks(int(area.height() / 14)), pen.theme.line)
        pen.upright_text(area.left() - 32, area.center().y(), self.up.title, room=area.height() + 16)
        pen.text(area.right(), y, title, align="right")
        for value, label in self.across.marks(min(int(area.width() / 30), 11)):
            if self.x(value) < area.right() - text_width(title) - 12:
                pen.text(self.x(value), y, label, align="center")

    def _paint_levels(self, pen: Pen, levels: Ticks, color: Color) -> None:
        for value, label in levels:
            y = round(self.y(value)) + 0.5
            pen.line(self.area.left(), y, self.area.right(), y, color)
            pen.text(self.area.left() - 6, y, label, align="right")
