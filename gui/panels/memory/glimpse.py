"""The latest glimpse: what the window holds, and what the classifier makes of it."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF

from ....core.arrays import Array
from ....core.systems.memory.classifier import CLASSES
from ....core.systems.memory.readings import Looks
from ...pen import Pen, stencil_of
from ...shot import Shot
from ..base import PADDING, Panel
from .canvas import WHAT, WHERE
from .class_bars import LABELS, class_readout, paint_class_bars

CAPTION = 22


class GlimpsePanel(Panel):
    name, title = "glimpse", "Glimpse"
    help = "What the window holds, and how likely the classifier finds each digit and background (bg)."
    needs = (Looks,)

    def _places(self) -> tuple[QRectF, QRectF]:
        """The crop and the bars."""
        room = self.area.adjusted(PADDING + 2, 2, -PADDING - 2, -CAPTION - 2)
        side = min(room.height(), 0.32 * room.width())
        height = min(room.height(), 1.5 * side)
        crop = QRectF(room.left(), room.center().y() - side / 2, side, side)
        bars = QRectF(crop.right() + 14, room.center().y() - height / 2, room.width() - side - 14, height)
        return crop, bars

    def paint(self, pen: Pen, shot: Shot) -> None:
        looks, (crop, bars) = shot.frame[Looks], self._places()
        latest, y = looks.glimpses[-1] if looks.glimpses else None, bars.bottom() + CAPTION / 2
        pen.box(crop, pen.theme.window)
        if latest:
            pen.image(crop, stencil_of(latest.crop / 255, pen.theme.text))
            place = f"at {looks.problem.original(latest.x):.0f}, {looks.problem.original(latest.y):.0f}"
            pen.text(crop.center().x(), y, place, align="center", size=12)
        pen.box(crop, None, pen.theme.factor(WHERE), radius=3, width=1.5)
        paint_class_bars(
            pen, bars, shot.eased(_probabilities), pen.theme.factor(WHAT), latest.label if latest else None
        )
        caption = f"p({LABELS[latest.label]}) = {latest.probabilities.max():.2f}" if latest else "probability"
        pen.text(bars.center().x() + 11, y, caption, align="center", size=12, room=bars.width())

    def readout(self, point: QPointF, shot: Shot) -> str:
        return class_readout(self._places()[1], point, _probabilities(shot), "probability")

    def data(self, shot: Shot) -> dict[str, Array]:
        glimpses = shot.frame[Looks].glimpses
        crop = {"crop": glimpses[-1].crop} if glimpses else {}
        return {"class": np.array(CLASSES), "probability": _probabilities(shot), **crop}


def _probabilities(shot: Shot) -> Array:
    glimpses = shot.frame[Looks].glimpses
    return glimpses[-1].probabilities if glimpses else np.zeros(len(CLASSES), np.float32)
