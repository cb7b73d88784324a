"""The energy landscape, as a map or a surface, with the state's path on it."""

from weakref import WeakKeyDictionary

import contourpy
import numpy as np
from PyQt6.QtCore import QPointF, QRectF

from ...core.arrays import Array
from ...core.engine.displays import Axis, Landscape, Landscapes, pooled
from ...core.engine.frame import Frame
from ...core.engine.ticks import number
from .. import theme
from ..pen import Pen, picture_of
from ..shot import Shot
from ..theme import tint
from .base import Option, Panel
from .surface import Camera, Surface

# Depth is √−E, like the bars' heights, so that shallow ripples and the final well share one fixed scale.
LEVELS = [(float(np.sqrt(-energy)), number(energy)) for energy in (0, -0.1, -0.5, -1)]
CONTOURS = (0.35, 0.5, 0.65, 0.8, 0.92)
MOST_CONTOUR_POINTS = 1500


class LandscapePanel(Panel):
    name, title = "landscape", "Energy landscape"
    help = (
        "Energy over two factors' entries with the others held (Slice), or as all estimates blend toward the "
        "best guess and its rival (Mixture); the dot is the state, and dragging turns the surface."
    )
    needs = (Landscapes,)

    def __init__(self, **chosen: str) -> None:
        super().__init__()
        self.chosen = chosen
        self._camera, self._grip = Camera(), QPointF()
        self._computed: WeakKeyDictionary[Frame, tuple[tuple[int, ...], Landscape]] = WeakKeyDictionary()

    def options(self, shot: Shot) -> tuple[Option, ...]:
        options = (Option("over", ("Slice", "Mixture")), Option("style", ("Map", "Surface")))
        if self.chosen.get("over") == "Mixture":
            return options
        return (Option("pair", tuple(_pairs(shot)), in_menu=True), *options)

    def landscape(self, shot: Shot) -> Landscape:
        pair = _pairs(shot)[self.choice("pair", shot)] if self.choice("over", shot) == "Slice" else ()
        if shot.frame not in self._computed or self._computed[shot.frame][0] != pair:
            landscapes = shot.frame[Landscapes]
            with np.errstate(all="ignore"):
                self._computed[shot.frame] = (
                    pair,
                    landscapes.slice(shot.past, *pair) if pair else landscapes.mixture(shot.past),
                )
        return self._computed[shot.frame][1]

    def paint(self, pen: Pen, shot: Shot) -> None:
        landscape = self.landscape(shot)
        depths = shot.eased(lambda s: depth_of(self.landscape(s).heights))
        path = np.vstack([landscape.path[:-1], shot.eased(lambda s: self.landscape(s).path[-1])])
        if self.choice("style", shot) == "Map":
            xs, ys = self._paint_map(pen, shot, landscape, depths, path)
        else:
            xs, ys = self._paint_surface(pen, shot, landscape, depths, path)
        ink, rim = ("#ffffff", "#000000") if pen.theme is theme.DARK else (pen.theme.text, "#ffffff")
        pen.curve(xs, ys, tint(ink, 0.75), 1.4)
        pen.dots(xs[:-1], ys[:-1], 2, ink)
        pen.circle(xs[-1], ys[-1], 7, None, tint(rim, 0.6), 4)
        pen.circle(xs[-1], ys[-1], 7, None, ink, 2)

    def _map_area(self, shot: Shot) -> QRectF:
        room = self.area.adjusted(50, 8, -64, -38)
        rows, columns = self.landscape(shot).heights.shape
        # Two axes of places share a unit, so their cells are square.
        aspect = (
            columns / rows
            if self.landscape(shot).smooth
            else min(max(room.width() / max(room.height(), 1), 1), 1.5)
        )
        width = max(round(min(room.width(), room.height() * aspect)), 1)
        height = max(round(width / aspect), 1)
        return QRectF(
            round(room.center().x() - width / 2), round(room.center().y() - height / 2), width, height
        )

    def _paint_map(
        self, pen: Pen, shot: Shot, landscape: Landscape, depths: Array, path: Array
    ) -> tuple[Array, Array]:
        area = self._map_area(shot)
        axes = landscape.across, landscape.down
        self.backdrop(
            pen, (area.width(), area.height(), axes), lambda pen: _paint_map_frame(pen, area, *axes)
        )
        depths = pooled(pooled(depths, int(area.width() / 2) + 1), int(area.height() / 2) + 1, axis=0)
        pen.image(
            area,
            picture_of((depths * 255).astype(np.uint8), theme.magnitudes(pen.theme)),
            smooth=landscape.smooth,
        )
        if landscape.smooth and min(depths.shape) > 1:
            rows, columns = depths.shape
            across, down = (
                area.left() + area.width() * (np.arange(columns) + 0.5) / columns,
                area.top() + area.height() * (np.arange(rows) + 0.5) / rows,
            )
            tracer = contourpy.contour_generator(across, down, depths, line_type="ChunkCombinedNan")
            for level in CONTOURS:
                points = np.asarray(tracer.lines(level)[0][0])
                if points.ndim == 2 and len(points) < MOST_CONTOUR_POINTS:
                    pen.curve(points[:, 0], points[:, 1], tint(pen.theme.text, 0.3))
        return area.left() + area.width() * path[:, 0], area.top() + area.height() * path[:, 1]

    def _paint_surface(
        self, pen: Pen, shot: Shot, landscape: Landscape, depths: Array, path: Array
    ) -> tuple[Array, Array]:
        surface = Surface(self.area.adjusted(44, 10, -44, -22), self._camera)
        axes = landscape.across, landscape.down
        self.backdrop(pen, (self._camera, axes), lambda pen: surface.paint_frame(pen, *axes, LEVELS))
        surface.paint(pen, depths, theme.magnitudes(pen.theme))
        cells = np.minimum(path * depths.shape[::-1], np.array(depths.shape[::-1]) - 1).astype(int)
        along = depths[cells[:, 1], cells[:, 0]]
        along[-1] = shot.eased(lambda s: depth_of(np.array(self.landscape(s).height_here)))
        return surface.project(path[:, 0], path[:, 1], along)

    def press(self, point: QPointF, shot: Shot) -> None:
        self._grip = point

    def drag(self, point: QPointF, shot: Shot) -> None:
        moved, self._grip = point - self._grip, point
        if self.choice("style", shot) == "Surface":
            self._camera = self._camera.dragged(moved.x(), moved.y())

    def readout(self, point: QPointF, shot: Shot) -> str:
        area, landscape = self._map_area(shot), self.landscape(shot)
        if self.choice("style", shot) == "Surface" or not area.contains(point):
            return f"At the dot, E = {number(landscape.height_here, 3)}"
        return landscape.describe(
            (point.x() - area.left()) / area.width(), (point.y() - area.top()) / area.height()
        )

    def data(self, shot: Shot) -> dict[str, Array]:
        landscape = self.landscape(shot)
        return {"energy": landscape.heights, "path": landscape.path}


def depth_of(energy: Array) -> Array:
    return np.sqrt(np.clip(-np.nan_to_num(energy), 0, 1))


def _pairs(shot: Shot) -> dict[str, tuple[int, ...]]:
    names = [factor.name for factor in shot.profile.factors]
    return {
        f"{first} × {second}": (i, j)
        for i, first in enumerate(names)
        for j, second in enumerate(names)
        if i < j
    }


def _paint_map_frame(pen: Pen, area: QRectF, across: Axis, down: Axis) -> None:
    for place, label in across.ticks:
        pen.text(
            area.left() + place * area.width(),
            area.bottom() + 10,
            label,
            align="center",
            room=area.width() / 5,
        )
    for place, label in down.ticks if area.height() > 90 else (down.ticks[0], down.ticks[-1]):
        pen.text(area.left() - 5, area.top() + place * area.height(), label, align="right", room=28)
    colors = [None if axis.factor is None else pen.theme.factor(axis.factor) for axis in (across, down)]
    pen.text(area.center().x(), area.bottom() + 26, across.title, colors[0], align="center")
    pen.upright_text(area.left() - 40, area.center().y(), down.title, colors[1], room=area.height() + 20)
    scale = QRectF(area.right() + 10, area.top(), 8, area.height())
    pen.image(
        scale, picture_of(np.arange(256, dtype=np.uint8)[:, None], theme.magnitudes(pen.theme)), smooth=True
    )
    for depth, label in LEVELS:
        pen.text(scale.right() + 5, scale.top() + 4 + depth * (scale.height() - 8), label)
    pen.text(scale.center().x(), scale.bottom() + 12, "E", align="center", bold=True)
