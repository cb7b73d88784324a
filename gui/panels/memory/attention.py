"""The scene, with the attention window moving over it. Here the user asks by pointing, and composes."""

import math
from collections.abc import Hashable
from dataclasses import replace
from functools import partial

import numpy as np
from PyQt6.QtCore import QPointF, QRectF

from ....core.arrays import Array
from ....core.files.marks import PEN_WIDTH, Point
from ....core.systems.memory.classifier import BACKGROUND, CLASSES, CROP
from ....core.systems.memory.questions import HEADINGS, MOST_CONDITIONS, Condition, Question
from ....core.systems.memory.readings import Looks, Reply
from ....core.systems.memory.scene import DigitScene, Piece
from ... import theme
from ...pen import Pen, stencil_of
from ...plots.layers import stencil
from ...plots.plot import Plot
from ...shot import Request, Revise, Shot
from ...theme import tint
from ..base import PADDING, Offer, Option, Panel
from ..tiling import tiles
from .canvas import WHAT, WHERE, Canvas, asking, aspect_of
from .class_bars import LABELS

# Unseen ink is dimmed to this.
UNSEEN = 0.38
# The path of attention is drawn through this many of the latest glimpses.
PATH_LENGTH = 8
# Where a digit's window is narrower than this on the screen, tags would hide the digits.
TAGGED_FROM = 32
TAG_RADIUS = 8
ASK, ADD, DRAW = "Ask or move", "Add", "Draw"
HINTS = {
    ASK: "At {}, {} px. Click to ask what is there, drag to move a digit, or right-click for more.",
    ADD: "At {}, {} px. Click to add a digit.",
    DRAW: "At {}, {} px. Drag to draw.",
}


class AttentionPanel(Panel):
    name, title = "attention", "Scene"
    help = (
        "The window goes to the strongest ink that is still unseen; click to ask what is there, drag a digit "
        "to move it, or right-click one to ask what is beside it."
    )
    needs = (Looks, Reply)
    # Two quick dots or digits are no request to fill the window.
    can_fill = False

    def __init__(self) -> None:
        super().__init__()
        self._trail: list[Point] = []
        self._held: tuple[DigitScene, Piece] | None = None

    def options(self, shot: Shot) -> tuple[Option, ...]:
        tool, digit = Option("tool", (ASK, ADD, DRAW)), Option("digit", CLASSES[:BACKGROUND], in_menu=True)
        return (digit, tool) if self.chosen.get("tool") == ADD else (tool,)

    def canvas(self, shot: Shot) -> Canvas:
        problem = shot.frame[Looks].problem
        labels = 34 if len(problem.ink) * problem.scale < 1000 else 44
        room = self.area.adjusted(PADDING + labels, 4, -PADDING, -22)
        return Canvas.of(self, 0, shot, tiles(room, 1, aspect_of(problem))[0])

    def plots(self, shot: Shot) -> list[Plot]:
        return [self.canvas(shot).plot]

    def still(self, shot: Shot) -> Hashable:
        return shot.frame[Looks], shot.frame[Reply], shot.truth

    def paint_still(self, pen: Pen, shot: Shot) -> None:
        canvas, looks = self.canvas(shot), shot.frame[Looks]
        pen.box(canvas.area, pen.theme.window, pen.theme.line)
        canvas.plot.paint_axes(pen, compact=True)
        ink = (looks.problem.ink - np.float32(1 - UNSEEN) * looks.unseen) / 255
        seen = stencil(ink, pen.theme.text, canvas.extent(*ink.shape[::-1]), smooth=True)
        canvas.plot.show(pen, seen, lambda pen: _paint_seen(pen, canvas, shot))

    def paint(self, pen: Pen, shot: Shot) -> None:
        canvas = self.canvas(shot)
        with pen.within(canvas.area):
            if not shot.moment.state.done or shot.ease < 1:
                x, y, side = shot.eased(_window).tolist()
                window = QRectF(
                    *canvas.point(x - side / 2, y - side / 2),
                    side * canvas.magnification,
                    side * canvas.magnification,
                )
                color = pen.theme.factor(WHERE)
                pen.box(window, tint(color, 0.1), color, radius=5, width=2)
            if carried := self._carried(shot):
                left, top = canvas.point(carried.left - 0.5, carried.top - 0.5)
                area = QRectF(left, top, *(side * canvas.magnification for side in carried.patch.shape[::-1]))
                pen.image(area, stencil_of(carried.patch / 255, pen.theme.accent), smooth=True)
                pen.box(area, None, pen.theme.accent, radius=4, dashed=True)
            elif self.choice("tool", shot) == DRAW and self._trail:
                xs, ys = np.array([canvas.point(*pixel) for pixel in self._trail]).T
                pen.curve(xs, ys, pen.theme.text, PEN_WIDTH * canvas.magnification)

    def _carried(self, shot: Shot) -> Piece | None:
        """The piece under the pointer, where it would land."""
        if self._trail and self.choice("tool", shot) == ADD:
            return _scene(shot).specimen(int(self.choice("digit", shot)), *self._trail[-1])
        if self._held and len(self._trail) > 1:
            piece, (across, down) = self._held[1], np.subtract(self._trail[-1], self._trail[0]).tolist()
            return replace(piece, left=piece.left + round(across), top=piece.top + round(down))
        return None

    def drags(self, point: QPointF, shot: Shot) -> bool:
        canvas = self.canvas(shot)
        is_tool = self.choice("tool", shot) != ASK
        return canvas.area.contains(point) and (
            is_tool or _scene(shot).lifted(*canvas.pixel(point)) is not None
        )

    def press(self, point: QPointF, shot: Shot) -> None:
        canvas = self.canvas(shot)
        self._trail = [canvas.pixel(point)] if canvas.area.contains(point) else []
        moving = self._trail and self.choice("tool", shot) == ASK
        self._held = _scene(shot).lifted(*self._trail[0]) if moving else None

    def drag(self, point: QPointF, shot: Shot) -> None:
        if self._trail:
            self._trail.append(self.canvas(shot).pixel(point))

    def release(self, point: QPointF, shot: Shot, *, dragged: bool) -> Request | None:
        carried, trail, held = self._carried(shot), self._trail, self._held
        self._trail, self._held = [], None
        if carried:
            rest = held[0] if held else _scene(shot)
            return Revise("move a digit" if held else "add a digit", rest.with_piece(carried))
        if trail and self.choice("tool", shot) == DRAW:
            return Revise("draw", _scene(shot).with_stroke(trail))
        return asking(Question(point=self.canvas(shot).users_pixel(point))) if trail and not dragged else None

    def offers(self, point: QPointF, shot: Shot) -> list[Offer]:
        x, y = self.canvas(shot).pixel(point)
        near = [g for g in shot.frame[Looks].glimpses if max(abs(g.x - x), abs(g.y - y)) <= g.side / 2]
        digits = [glimpse.label for glimpse in near if glimpse.is_digit]
        offers = _questions_about(digits[0], shot.frame[Reply].answer.question) if digits else []
        scene = _scene(shot)
        if lifted := scene.lifted(x, y):
            offers.append(Offer("Delete", partial(Revise, "delete a digit", lifted[0])))
        return [*offers, Offer("Clear the scene", lambda: Revise("clear the scene", scene.cleared()))]

    def readout(self, point: QPointF, shot: Shot) -> str:
        canvas = self.canvas(shot)
        if not canvas.area.contains(point):
            return ""
        return HINTS[self.choice("tool", shot)].format(*canvas.users_pixel(point))

    def data(self, shot: Shot) -> dict[str, Array]:
        looks = shot.frame[Looks]
        return {
            "class": np.array([CLASSES[glimpse.label] for glimpse in looks.glimpses], str),
            "x": np.array([looks.problem.original(glimpse.x) for glimpse in looks.glimpses]),
            "y": np.array([looks.problem.original(glimpse.y) for glimpse in looks.glimpses]),
        }


def _scene(shot: Shot) -> DigitScene:
    assert isinstance(shot.source, DigitScene)
    return shot.source


def _window(shot: Shot) -> Array:
    """Its x, y and side. It waits in the middle for the first glimpse."""
    looks = shot.frame[Looks]
    if not looks.glimpses:
        return np.array([looks.unseen.shape[1] / 2, looks.unseen.shape[0] / 2, CROP])
    return np.array([looks.glimpses[-1].x, looks.glimpses[-1].y, looks.glimpses[-1].side])


def _questions_about(digit: int, asked: Question) -> list[Offer]:
    conditions = [Condition(heading, digit) for heading in HEADINGS.values()]
    questions = [Question(digit), *(Question(conditions=(one,)) for one in conditions)]
    offers = [Offer(question.words, partial(asking, question)) for question in questions]
    if 0 < len(asked.conditions) < MOST_CONDITIONS:
        for one in conditions:
            longer = replace(asked, conditions=(*asked.conditions, one))
            offers.append(Offer(f"… and {one.words}", partial(asking, longer), "Add to the question"))
    return offers


def _paint_seen(pen: Pen, canvas: Canvas, shot: Shot) -> None:
    looks, area = shot.frame[Looks], canvas.area
    if looks.glimpses:
        xs, ys = np.array([canvas.point(glimpse.x, glimpse.y) for glimpse in looks.glimpses[-PATH_LENGTH:]]).T
        pen.curve(xs, ys, tint(pen.theme.factor(WHERE), 0.35))
    if not looks.problem.ink.any():
        pen.paragraph(area.adjusted(10, 0, -10, 0), "Add or draw digits here, or open a picture.")
    for found in shot.frame[Reply].answer.places:
        canvas.paint_ring(pen, found.x, found.y, pen.theme.good)
    if canvas.magnification * CROP > TAGGED_FROM:
        for glimpse in looks.glimpses:
            color = pen.theme.factor(WHAT) if glimpse.is_digit else pen.theme.muted
            _paint_tag(pen, canvas, (glimpse.x, glimpse.y), -glimpse.side, LABELS[glimpse.label], color)
    for piece in _scene(shot).pieces if shot.truth else ():
        _paint_tag(pen, canvas, piece.center, CROP, piece.label or LABELS[BACKGROUND], pen.theme.good)


def _paint_tag(pen: Pen, canvas: Canvas, middle: Point, side: float, text: str, color: str) -> None:
    """Just off the ink in a window of this side: at its lower right or, with a negative side, its upper left."""
    reach = 0.25 * side * canvas.magnification + math.copysign(0.8 * TAG_RADIUS, side)
    room = canvas.plot.whole.adjusted(TAG_RADIUS, TAG_RADIUS, -TAG_RADIUS, -TAG_RADIUS)
    x, y = canvas.point(*middle)
    x, y = min(max(x + reach, room.left()), room.right()), min(max(y + reach, room.top()), room.bottom())
    pen.circle(x, y, TAG_RADIUS, color)
    pen.text(x, y, text, pen.theme.panel, align="center", size=theme.SMALL + 1 - len(text), bold=True)
