"""One image taken apart: the posterior over s, the sparse α, and what is rebuilt from them."""

import math

import numpy as np
from PyQt6.QtCore import QPointF, QRectF

from ....core.arrays import Array
from ....core.engine.ticks import number
from ....core.systems.lie.coding import decibels
from ....core.systems.lie.operator import wrapped
from ....core.systems.lie.readings import Learned, Plain
from ... import theme
from ...pen import Pen, picture_of
from ...shot import Request, Shot
from ...theme import tint
from ..base import PADDING
from .bench import Bench, BenchPanel, redraw_all
from .pictures import BASELINE, POSE, SHAPES, fitted, in_a_row, paint_chosen, paint_ink, paint_inks, place_at

HEADING, FOOT, GAP, AXIS = 22, 20, 14, 20
MOST_THUMBNAILS = 40
# A shape that is drawn smaller than this under its bar is a speck.
SMALLEST_LABEL = 10
# The posterior would be a single dot, so its logarithm is drawn, down to where the match is this much worse.
DEPTH = 0.5
# Each cell's title, and its color.
TITLES = {
    "image": ("image I", None),
    "torus": ("log p(s | I)", POSE),
    "amounts": ("α", SHAPES),
    "rebuilt": ("T(s) Φ α", None),
    "plain": ("plain", BASELINE),
}


class InferencePanel(BenchPanel):
    name, title = "inference", "One image, taken apart"
    help = (
        "Click a held-out image: the posterior over s on its torus, whose opposite edges meet, says how it was "
        "transformed, and α says which shape it is. Drag on the torus to set s."
    )
    smallest, zoomable = (380, 130), False

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._on_torus = False

    def _places(self, shot: Shot) -> tuple[list[QRectF], dict[str, QRectF]]:
        """The thumbnails, and the cells below them."""
        learned, room = shot.frame[Learned], self.area.adjusted(PADDING, 2, -PADDING, -2)
        names = [name for name in TITLES if name != "plain" or Plain in shot.frame]
        thumb = min(max(room.height() * 0.16, 20), 52)
        count = min(int((room.width() + 4) / (thumb + 4)), MOST_THUMBNAILS, len(learned.examples))
        side = min(
            (room.width() - AXIS - GAP * (len(names) - 1)) / len(names),
            room.height() - thumb - HEADING - FOOT - 4,
        )
        top = room.center().y() - (thumb + 4 + HEADING + side + FOOT) / 2
        pitch = (room.width() - thumb) / max(count - 1, 1) if count < len(learned.examples) else thumb + 4
        first = fitted(QRectF(room.left(), top, thumb, thumb), learned.size)
        thumbnails = [first.translated(n * pitch, 0) for n in range(count)]
        stride = (room.width() - AXIS - side) / (len(names) - 1)
        return thumbnails, {
            name: QRectF(room.left() + n * stride + AXIS * (n > 0), top + thumb + 4 + HEADING, side, side)
            for n, name in enumerate(names)
        }

    def paint(self, pen: Pen, shot: Shot) -> None:
        plain = Plain in shot.frame and shot.frame[Plain]
        self.backdrop(
            pen, (shot.profile, plain, self.bench.image(shot)), lambda pen: self._paint_still(pen, shot)
        )
        cells, learned, inference = self._places(shot)[1], shot.frame[Learned], self.bench.inference(shot)
        _paint_picture(pen, cells["rebuilt"], inference.rebuilt, f"{decibels(inference.error):.1f} dB")
        self._paint_amounts(pen, cells["amounts"], inference.amounts, learned)

        torus, heights = cells["torus"], 1 + inference.log_posterior / (DEPTH * learned.sharpness)
        shades = (heights[::-1].clip(0, 1) * 255).astype(np.uint8)
        pen.image(torus, picture_of(shades, theme.magnitudes(pen.theme)), smooth=True)
        across, up = (wrapped(self.bench.s(shot)) / (2 * math.pi)).tolist()
        x, y = torus.center().x() + across * torus.width(), torus.center().y() - up * torus.height()
        pen.circle(x, y, 7, None, pen.theme.panel, 4)
        pen.circle(x, y, 7, None, pen.theme.factor(POSE), 2)

    def _paint_still(self, pen: Pen, shot: Shot) -> None:
        """All that does not change with every batch."""
        thumbnails, cells = self._places(shot)
        examples, picked = shot.frame[Learned].examples, self.bench.image(shot)
        paint_inks(pen, thumbnails, examples[: len(thumbnails)])
        if picked < len(thumbnails):
            paint_chosen(pen, thumbnails[picked], pen.theme.accent)
        for name, cell in cells.items():
            title, symbol = TITLES[name]
            color = pen.theme.text if symbol is None else pen.theme.factor(symbol)
            pen.text(
                cell.center().x(),
                cell.top() - 10,
                title,
                color,
                align="center",
                bold=True,
                room=cell.width() + GAP,
            )
        _paint_picture(pen, cells["image"], examples[picked], "held out")
        if Plain in shot.frame:
            rebuilt, error = shot.frame[Plain].rebuild(examples[picked])
            _paint_picture(pen, cells["plain"], rebuilt, f"{decibels(error):.1f} dB")
        _paint_torus_axes(pen, cells["torus"])
        bars = cells["amounts"]
        pen.box(bars, pen.theme.window)
        pen.line(bars.left(), bars.center().y(), bars.right(), bars.center().y(), tint(pen.theme.line, 0.7))
        pen.text(bars.left() - 3, bars.top() + 6, "1", align="right")

    def _paint_amounts(self, pen: Pen, area: QRectF, amounts: Array, learned: Learned) -> None:
        color, slot = pen.theme.factor(SHAPES), area.width() / len(amounts)
        heights = np.maximum(amounts.clip(0, 1) * area.height(), 1)
        lefts = area.left() + slot * np.arange(len(amounts))
        pen.boxes(lefts + 0.12 * slot, area.bottom() - heights, 0.76 * slot, heights, color)
        labels = QRectF(area.left(), area.bottom() + 2, area.width(), FOOT - 3)
        if slot >= SMALLEST_LABEL:
            paint_inks(pen, in_a_row(labels, len(amounts), learned.size, 0), learned.templates)
        else:
            pen.text(labels.center().x(), area.bottom() + 10, f"shape {amounts.argmax() + 1}", align="center")

    def press(self, point: QPointF, shot: Shot) -> Request | None:
        thumbnails, cells = self._places(shot)
        self._on_torus = cells["torus"].contains(point)
        if (index := place_at(point, thumbnails)) is None:
            return self.drag(point, shot)
        self.bench.pick_image(index)
        return redraw_all(shot)

    def drag(self, point: QPointF, shot: Shot) -> Request | None:
        if not self._on_torus:
            return None
        self.bench.set_s(self._s_at(point, shot), shot)
        return redraw_all(shot)

    def _s_at(self, point: QPointF, shot: Shot) -> Array:
        torus = self._places(shot)[1]["torus"]
        offset = point - torus.center()
        return wrapped(np.array([offset.x(), -offset.y()]) * (2 * math.pi / torus.width()))

    def readout(self, point: QPointF, shot: Shot) -> str:
        (thumbnails, cells), inference = self._places(shot), self.bench.inference(shot)
        if (index := place_at(point, thumbnails)) is not None:
            return f"held-out image {index + 1}"
        if cells["torus"].contains(point):
            here, best = (
                ", ".join(number(v, 2) for v in s.tolist()) for s in (self._s_at(point, shot), inference.s)
            )
            return f"s = ({here}); the most likely is ({best})"
        if (bars := cells["amounts"]).contains(point):
            index = int(min((point.x() - bars.left()) / bars.width(), 0.999) * len(inference.amounts))
            return f"shape {index + 1}: α = {inference.amounts[index]:.3f}"
        return ""

    def data(self, shot: Shot) -> dict[str, Array]:
        return {name: value for name, value in vars(self.bench.inference(shot)).items() if name != "error"}


def _paint_picture(pen: Pen, cell: QRectF, image: Array, note: str) -> None:
    paint_ink(pen, fitted(cell, image.shape), image)
    pen.text(cell.center().x(), cell.bottom() + 10, note, align="center")


def _paint_torus_axes(pen: Pen, area: QRectF) -> None:
    pen.text(area.left(), area.bottom() + 10, "−π")
    pen.text(area.center().x(), area.bottom() + 10, "s₁", align="center")
    pen.text(area.right(), area.bottom() + 10, "π", align="right")
    for y, text in ((area.bottom() - 6, "−π"), (area.center().y(), "s₂"), (area.top() + 6, "π")):
        pen.text(area.left() - 4, y, text, align="right")
