"""The picture with what has been found in it, the scene rebuilt from that, and the residual."""

import contourpy
import numpy as np
from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QColor

from ....core.arrays import Array
from ....core.engine.displays import pooled
from ....core.systems.scene.composition import Composition
from ....core.systems.scene.readings import Outline, Overlays, Pictures
from ... import theme
from ...pen import Pen, picture_of, stencil_of
from ...shot import Request, Shot
from ..base import PADDING, Offer, Option, Panel
from .composer import Composer
from .tags import Tags

CAPTION, GAP = 18, 10
MOST_LABELS = 24


class ScenePanel(Panel):
    name, title = "scene", "Scene"
    help = (
        "The input, with the belief about position as a glow, the present guess as a dotted ghost and accepted "
        "objects outlined; beside it, the scene rebuilt from them and what is still unexplained."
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

    def paint(self, pen: Pen, shot: Shot) -> None:
        overlays, places = shot.frame[Overlays], self._places(shot)
        main = places[0]
        self.backdrop(pen, overlays.pictures, lambda pen: self._paint_settled(pen, overlays, places))
        zoom = main.width() / overlays.pictures.input.shape[1]
        ink = _ink_for(overlays.pictures)
        with pen.within(main, move=True):
            _paint_glow(pen, shot.eased(_glow), main, ink)
            if ghost := overlays.ghost:
                area = QRectF(
                    ghost.left * zoom, ghost.top * zoom, *(side * zoom for side in ghost.coverage.shape[::-1])
                )
                pen.image(
                    area,
                    stencil_of(ghost.coverage, QColor.fromRgbF(*ghost.color)),
                    smooth=True,
                    opacity=0.15 + 0.35 * ghost.confidence,
                )
                self._tags.paint(pen, ghost, "?", _paint_outline(pen, ghost, zoom, ink))
            if shot.truth and isinstance(shot.source, Composition):
                for placed in shot.source.objects:
                    size = shot.source.problem.shapes.size * 1.3 * placed.scale * zoom
                    box = QRectF(
                        (placed.x + 0.5) * zoom - size / 2, (placed.y + 0.5) * zoom - size / 2, size, size
                    )
                    pen.box(box, None, pen.theme.good, radius=4, width=1.5, dashed=True)
            self._composer.paint(pen, shot, zoom, ink)

    def _paint_settled(self, pen: Pen, overlays: Overlays, places: tuple[QRectF, ...]) -> None:
        pictures, main = overlays.pictures, places[0]
        rows, columns = (side * pictures.reduction for side in pictures.input.shape[:2])
        for name, area in zip(("input", "rebuilt", "residual"), places, strict=True):
            pixels = getattr(pictures, name)
            pen.image(area, picture_of(pixels), smooth=area.width() * pen.scale < pixels.shape[1])
            pen.box(area, None, pen.theme.line)
            caption = f"input, {columns} × {rows}" if area is main else name
            pen.text(area.center().x(), area.bottom() + CAPTION / 2 + 1, caption, align="center")
        with pen.within(main, move=True):
            zoom, ink = main.width() / pictures.input.shape[1], _ink_for(pictures)
            boxes = [_paint_outline(pen, outline, zoom, ink) for outline in overlays.accepted]
            self._tags = Tags(main, boxes)
            for outline, box in (
                zip(overlays.accepted, boxes, strict=True) if len(boxes) <= MOST_LABELS else ()
            ):
                self._tags.taken += self._tags.paint(pen, outline, f" {outline.confidence:.0%}", box)

    def _pixel(self, point: QPointF, shot: Shot) -> tuple[float, float]:
        main = self._places(shot)[0]
        zoom = main.width() / shot.frame[Overlays].pictures.input.shape[1]
        return (point.x() - main.left()) / zoom - 0.5, (point.y() - main.top()) / zoom - 0.5

    def press(self, point: QPointF, shot: Shot) -> None:
        if self._places(shot)[0].contains(point):
            self._composer.press(self._pixel(point, shot), shot)

    def drag(self, point: QPointF, shot: Shot) -> None:
        self._composer.drag(self._pixel(point, shot))

    def release(self, point: QPointF, shot: Shot, *, dragged: bool) -> Request | None:
        return self._composer.release(shot, dragged=dragged)

    def offers(self, point: QPointF, shot: Shot) -> list[Offer]:
        return self._composer.offers(self._pixel(point, shot), shot)

    def readout(self, point: QPointF, shot: Shot) -> str:
        pictures = shot.frame[Overlays].pictures
        for name, area in zip(("input", "rebuilt", "residual"), self._places(shot), strict=True):
            if area.contains(point):
                pixels = getattr(pictures, name)
                column = min(
                    int((point.x() - area.left()) / area.width() * pixels.shape[1]), pixels.shape[1] - 1
                )
                row = min(
                    int((point.y() - area.top()) / area.height() * pixels.shape[0]), pixels.shape[0] - 1
                )
                color = ", ".join(map(str, pixels[row, column].tolist()))
                return f"{name} at x = {column * pictures.reduction}, y = {row * pictures.reduction}: RGB {color}"
        return ""

    def data(self, shot: Shot) -> dict[str, Array]:
        pictures = shot.frame[Overlays].pictures
        return {"input": pictures.input, "rebuilt": pictures.rebuilt, "residual": pictures.residual}


def _ink_for(pictures: Pictures) -> str:
    """Overlays lie on the picture, so their color follows its background and not the theme."""
    return theme.LIGHT.text if sum(pictures.background) > 1.8 else "#ffffff"


def _glow(shot: Shot) -> Array:
    overlays = shot.frame[Overlays]
    glow = np.zeros(overlays.pictures.input.shape[:2], np.float32) if overlays.glow is None else overlays.glow
    return pooled(pooled(glow, 128), 128, axis=0)


def _paint_glow(pen: Pen, glow: Array, main: QRectF, ink: str) -> None:
    # Only the part that shows is scaled up, and a focused belief is a small part.
    rows, columns = (np.flatnonzero(glow.max(axis=axis) > 0.01) for axis in (1, 0))
    if len(rows):
        top, left = max(rows[0] - 1, 0), max(columns[0] - 1, 0)
        part = glow[top : rows[-1] + 2, left : columns[-1] + 2]
        across, down = main.width() / glow.shape[1], main.height() / glow.shape[0]
        area = QRectF(left * across, top * down, part.shape[1] * across, part.shape[0] * down)
        strength = 0.85 / (1 + 6 * float(glow.mean()))
        pen.image(
            area, stencil_of(np.sqrt(part) * strength, theme.mixed(ink, pen.theme.accent, 0.35)), smooth=True
        )


def _paint_outline(pen: Pen, outline: Outline, zoom: float, ink: str) -> QRectF:
    """Returns the box around it."""
    tracer = contourpy.contour_generator(z=outline.coverage, line_type="ChunkCombinedNan")
    points = np.asarray(tracer.lines(0.25 * float(outline.coverage.max()))[0][0])
    if points.ndim != 2:
        return QRectF(outline.left * zoom, outline.top * zoom, 0, 0)
    xs, ys = ((points + np.array([outline.left, outline.top]) + 0.5) * zoom).T
    if outline.settled:
        pen.curve(xs, ys, ink, min(0.6 + zoom / 4, 2))
    else:
        pen.dots(xs[np.isfinite(xs)], ys[np.isfinite(ys)], min(0.7 + zoom / 8, 1.6), ink)
    return QRectF(QPointF(np.nanmin(xs), np.nanmin(ys)), QPointF(np.nanmax(xs), np.nanmax(ys)))
