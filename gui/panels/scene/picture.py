"""The picture with what has been found in it, the scene rebuilt from that, and the residual."""

from collections.abc import Hashable

import numpy as np
from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QColor

from ....core.arrays import Array
from ....core.systems.scene.composition import Composition
from ....core.systems.scene.encoders import MAP_CELLS
from ....core.systems.scene.painting import Window
from ....core.systems.scene.readings import Outline, Overlays, Pictures
from ... import theme
from ...pen import Pen
from ...plots.contours import contours
from ...plots.layers import Picture, stencil
from ...plots.plot import Plot
from ...shot import Request, Shot
from ..base import PADDING, Offer, Option, Panel
from .composer import Composer
from .tags import Tags

NAMES = ("input", "rebuilt", "residual")
CAPTION, GAP = 18, 10
MOST_LABELS, MOST_NOTES = 24, 3


class ScenePanel(Panel):
    name, title = "scene", "Scene"
    help = (
        "The input, with the belief about position as a glow, the present guess as a dotted ghost and accepted "
        "objects outlined, and at the end a red box around what is no shape; beside it, the scene rebuilt from the "
        "objects and what is still unexplained."
    )
    needs = (Overlays,)

    def __init__(self) -> None:
        super().__init__()
        self._composer = Composer(self)
        self._tags = Tags(QRectF(), [])
        """Those of the accepted objects, which the ghost's must avoid."""

    def options(self, shot: Shot) -> tuple[Option, ...]:
        return self._composer.options(shot)

    def _places(self, shot: Shot) -> tuple[QRectF, QRectF, QRectF]:
        """The input, with the two smaller pictures beside it or below it, whichever makes it larger."""
        rows, columns = shot.frame[Overlays].pictures.input.shape[:2]
        room = self.area.adjusted(PADDING, 2, -PADDING, -4)
        beside = min((room.width() - GAP) / 1.5 / columns, (room.height() - CAPTION) / rows)
        below = min(room.width() / columns, (room.height() - 2 * CAPTION - 4) / 1.5 / rows)
        zoom = max(beside, below, 1e-3)
        width, height = columns * zoom, rows * zoom
        if beside >= below:
            small = max(height - CAPTION - 4, 2) / 2 / height
            main = QRectF(
                room.center().x() - (width * (1 + small) + GAP) / 2,
                room.center().y() - (height + CAPTION) / 2,
                width,
                height,
            )
            first = QRectF(main.right() + GAP, main.top(), width * small, height * small)
            return main, first, first.translated(0, height * (1 - small))
        small = max(width - GAP, 2) / 2 / width
        main = QRectF(
            room.center().x() - width / 2,
            room.center().y() - (height * (1 + small) + 2 * CAPTION + 4) / 2,
            width,
            height,
        )
        first = QRectF(main.left(), main.bottom() + CAPTION + 4, width * small, height * small)
        return main, first, first.translated(width * (1 - small), 0)

    def plots(self, shot: Shot) -> list[Plot]:
        shape = shot.frame[Overlays].pictures.input.shape
        return [
            self.picture_plot(name, shot, area, shape)
            for name, area in zip(NAMES, self._places(shot), strict=True)
        ]

    def still(self, shot: Shot) -> Hashable:
        return shot.frame[Overlays].pictures, shot.frame[Overlays].unexplained

    def paint_still(self, pen: Pen, shot: Shot) -> None:
        overlays, plots = shot.frame[Overlays], self.plots(shot)
        pictures, main = overlays.pictures, plots[0]
        rows, columns = (side * pictures.reduction for side in pictures.input.shape[:2])
        for name, plot in zip(NAMES, plots, strict=True):
            pixels, area = getattr(pictures, name), plot.area
            plot.show(pen, Picture(pixels, smooth=plot.whole.width() * pen.scale < pixels.shape[1]))
            pen.box(area, None, pen.theme.line)
            caption = f"input, {columns} × {rows}" if plot is main else name
            caption = "ink left" if name == "residual" and pictures.is_lifted else caption
            pen.text(area.center().x(), area.bottom() + CAPTION / 2 + 1, caption, align="center")
        with pen.within(main.area):
            boxes = [_paint_outline(pen, main, outline, _ink_for(pictures)) for outline in overlays.accepted]
            self._tags = Tags(main.area, boxes)
            for outline, box in (
                zip(overlays.accepted, boxes, strict=True) if len(boxes) <= MOST_LABELS else ()
            ):
                self._tags.taken += self._tags.paint(pen, outline, f" {outline.confidence:.0%}", box)
                if outline.overruled:
                    note = f"pixels overruled {outline.overruled}"
                    self._tags.taken += self._tags.note(pen, note, pen.theme.warning, box)
            for number, left in enumerate(overlays.unexplained):
                pen.box(box := _rect(main, left), None, pen.theme.bad, radius=3, width=1.5, dashed=True)
                if number < MOST_NOTES:
                    self._tags.taken += self._tags.note(pen, "unexplained", pen.theme.bad, box)

    def paint(self, pen: Pen, shot: Shot) -> None:
        overlays, main = shot.frame[Overlays], self.plots(shot)[0]
        ink, ghost, faint = _ink_for(overlays.pictures), overlays.ghost, None
        if ghost:
            (height, width), left, top = ghost.coverage.shape, ghost.left - 0.5, ghost.top - 0.5
            extent, color = (left, top, left + width, top + height), QColor.fromRgbF(*ghost.color)
            faint = stencil(
                ghost.coverage, color, extent, smooth=True, opacity=0.15 + 0.35 * ghost.confidence
            )
        glow = _glow_picture(shot.eased(_glow), main, theme.mixed(ink, pen.theme.accent, 0.35))
        main.show(pen, glow, faint, lambda pen: self._paint_marks(pen, shot, main, ink))

    def _paint_marks(self, pen: Pen, shot: Shot, main: Plot, ink: str) -> None:
        if window := shot.frame[Overlays].window:
            pen.box(_rect(main, window), None, theme.tint(ink, 0.6), radius=3)
        if ghost := shot.frame[Overlays].ghost:
            self._tags.paint(pen, ghost, "?", _paint_outline(pen, main, ghost, ink))
        if shot.truth and isinstance(shot.source, Composition):
            for placed in shot.source.objects:
                half = shot.source.problem.shapes.size * 0.65 * placed.scale
                box = main.rect(placed.x - half, placed.y - half, placed.x + half, placed.y + half)
                pen.box(box, None, pen.theme.good, radius=4, width=1.5, dashed=True)
        self._composer.paint(pen, shot, main, ink)

    def drags(self, point: QPointF, shot: Shot) -> bool:
        main = self.plots(shot)[0]
        return main.area.contains(point) and self._composer.takes(main.values_at(point), shot)

    def press(self, point: QPointF, shot: Shot) -> None:
        if self.drags(point, shot):
            self._composer.press(self.plots(shot)[0].values_at(point), shot)

    def drag(self, point: QPointF, shot: Shot) -> None:
        self._composer.drag(self.plots(shot)[0].values_at(point))

    def release(self, point: QPointF, shot: Shot, *, dragged: bool) -> Request | None:
        return self._composer.release(shot, dragged=dragged)

    def offers(self, point: QPointF, shot: Shot) -> list[Offer]:
        return self._composer.offers(self.plots(shot)[0].values_at(point), shot)

    def readout(self, point: QPointF, shot: Shot) -> str:
        pictures = shot.frame[Overlays].pictures
        for name, plot in zip(NAMES, self.plots(shot), strict=True):
            if plot.area.contains(point):
                column, row = plot.cell_at(point)
                color = ", ".join(map(str, getattr(pictures, name)[row, column].tolist()))
                return f"{name} at x = {column * pictures.reduction}, y = {row * pictures.reduction}: RGB {color}"
        return ""

    def data(self, shot: Shot) -> dict[str, Array]:
        pictures = shot.frame[Overlays].pictures
        return {"input": pictures.input, "rebuilt": pictures.rebuilt, "residual": pictures.residual}


def _rect(plot: Plot, window: Window) -> QRectF:
    left, top = window.left - 0.5, window.top - 0.5
    return plot.rect(left, top, left + window.width, top + window.height)


def _ink_for(pictures: Pictures) -> str:
    """Overlays lie on the picture, so their color follows its background and not the theme."""
    return theme.LIGHT.text if sum(pictures.background) > 1.8 else "#ffffff"


def _glow(shot: Shot) -> Array:
    overlays = shot.frame[Overlays]
    cells = np.minimum(overlays.pictures.input.shape[:2], MAP_CELLS)
    return np.zeros(cells, np.float32) if overlays.glow is None else overlays.glow


def _glow_picture(glow: Array, main: Plot, color: str) -> Picture | None:
    # Only the part that shows is scaled up, and a focused belief is a small part.
    rows, columns = (np.flatnonzero(glow.max(axis=axis) > 0.01) for axis in (1, 0))
    if not len(rows):
        return None
    top, left = max(rows[0] - 1, 0), max(columns[0] - 1, 0)
    part = glow[top : rows[-1] + 2, left : columns[-1] + 2]
    cell = (main.across.high + 0.5) / glow.shape[1], (main.up.high + 0.5) / glow.shape[0]
    extent = np.array([(left, top), (left + part.shape[1], top + part.shape[0])]) * cell - 0.5
    strength = 0.85 / (1 + 6 * float(glow.mean()))
    return stencil(np.sqrt(part) * strength, color, tuple(extent.ravel().tolist()), smooth=True)


def _paint_outline(pen: Pen, plot: Plot, outline: Outline, ink: str) -> QRectF:
    """Returns the box around it."""
    points = contours(outline.coverage, [0.25 * float(outline.coverage.max())])
    if not len(points):
        return plot.rect(outline.left, outline.top, outline.left, outline.top)
    xs, ys, pixel = (
        plot.x(points[:, 0] + outline.left),
        plot.y(points[:, 1] + outline.top),
        plot.x(1) - plot.x(0),
    )
    if outline.settled:
        pen.curve(xs, ys, ink, min(0.6 + pixel / 4, 2))
    else:
        pen.dots(xs[np.isfinite(xs)], ys[np.isfinite(ys)], min(0.7 + pixel / 8, 1.6), ink)
    return QRectF(QPointF(np.nanmin(xs), np.nanmin(ys)), QPointF(np.nanmax(xs), np.nanmax(ys)))
