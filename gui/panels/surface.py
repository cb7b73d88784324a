"""A height field seen in three dimensions, as shaded facets drawn from back to front."""

import math
from dataclasses import dataclass

import numpy as np
from PyQt6.QtCore import QRectF

from ...core.arrays import Array
from ...core.engine.displays import Axis, pooled
from ..pen import Pen, text_width
from ..theme import tint

MOST_VERTICES = 33
DEPTH = 0.62
LIGHT = np.array([-0.35, 0.45, 0.82])


@dataclass(frozen=True)
class Camera:
    turn: float = 0.7
    """At first the ends of both axes are about equally near, so that their heights can be compared."""
    tilt: float = 0.5

    def dragged(self, across: float, down: float) -> "Camera":
        return Camera(self.turn - across / 120, min(max(self.tilt + down / 160, 0.05), 1.45))


class Surface:
    """Over the unit square, with depths from 0 at the top to 1 at the floor."""

    def __init__(self, area: QRectF, camera: Camera) -> None:
        self._cos, self._sin = math.cos(camera.turn), math.sin(camera.turn)
        self._rise, self._drop = math.sin(camera.tilt), DEPTH * math.cos(camera.tilt)
        extent = abs(self._cos) + abs(self._sin)
        # Wider than deep where the panel is, since the two axes have no common unit.
        self._tall = area.height() / (extent * self._rise + self._drop)
        self._wide = min(area.width() / extent, 1.9 * self._tall)
        self._tall = min(self._tall, 1.2 * self._wide)
        self._center = area.center()

    def project(
        self, across: Array | float, down: Array | float, depth: Array | float
    ) -> tuple[Array, Array]:
        u, v = np.subtract(across, 0.5), np.subtract(down, 0.5)
        x = self._center.x() + self._wide * (u * self._cos - v * self._sin)
        y = self._center.y() + self._tall * (
            self._nearness(u, v) * self._rise + np.subtract(depth, 0.5) * self._drop
        )
        return x, y

    def _nearness(self, u: Array, v: Array) -> Array:
        return u * self._sin + v * self._cos

    def paint(self, pen: Pen, depths: Array, colors: Array) -> None:
        depths = pooled(pooled(depths, MOST_VERTICES), MOST_VERTICES, axis=0)
        depths = np.pad(depths, [(0, int(side == 1)) for side in depths.shape], mode="edge")
        rows, columns = depths.shape
        u, v = np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows))

        def corners(grid: Array) -> Array:
            return np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=-1).reshape(
                -1, 4
            )

        xs, ys = map(corners, self.project(u, v, depths))
        a, b, c, d = corners(depths).T
        slopes = (b + c - a - d) * (columns - 1) * DEPTH / 2, (c + d - a - b) * (rows - 1) * DEPTH / 2
        lit = (slopes[0] * LIGHT[0] + slopes[1] * LIGHT[1] + LIGHT[2]) / np.sqrt(
            slopes[0] ** 2 + slopes[1] ** 2 + 1
        )
        level = (0.5 * (a + b + c + d) / 4 + 0.5 * np.maximum(np.maximum(a, b), np.maximum(c, d))) * 255
        shaded = np.minimum(colors[level.astype(int)] * (0.85 + 0.22 * lit[:, None]), 255)
        order = np.argsort(self._nearness(u, v)[:-1, :-1], axis=None)
        pen.facets(np.stack([xs, ys], axis=-1)[order], shaded[order])

    def paint_frame(self, pen: Pen, across: Axis, down: Axis, levels: list[tuple[float, str]]) -> None:
        """The floor, its two near edges with their labels, and the scale of heights on the left post."""
        us, vs = np.array([0, 1, 1, 0, 0]), np.array([0, 0, 1, 1, 0])
        xs, floor = self.project(us, vs, 1)
        top = self.project(us, vs, 0)[1]
        pen.polygon(xs, floor, pen.theme.window)
        pen.curve(xs, floor, pen.theme.line)
        pen.segments(np.stack([xs, top, xs, floor], axis=1)[:4], tint(pen.theme.line, 0.8))
        post = int(xs.argmin())
        for depth, label in levels:
            pen.text(xs[post] - 5, top[post] + depth * (floor[post] - top[post]), label, align="right")
        pen.text(xs[post] - 5, top[post] - 15, "E", align="right", bold=True)
        for axis, is_across in ((across, True), (down, False)):
            if axis.factor is None:
                self._name_corner(pen, axis, is_across)
            else:
                self._label_edge(pen, axis, is_across, pen.theme.factor(axis.factor))

    def _name_corner(self, pen: Pen, axis: Axis, is_across: bool) -> None:
        """A blend is named where it leads. Along the near edge, its name would lie beside the other one's goal."""
        x, y = map(float, self.project(float(is_across), float(not is_across), 1))
        on_right = x > self._center.x()
        # Each keeps to its own half, on two lines if need be.
        edge, align = (x + 36, "right") if on_right else (x - 36, "left")
        fits = text_width(axis.title) < abs(edge - self._center.x()) - 4
        for line, words in enumerate([axis.title] if fits else axis.title.split(" ", 1)):
            pen.text(edge, y + 34 + 12 * line, words, align=align)
        pen.arrow(x, y + 25, x, y + 8, pen.theme.faint, 1)

    def _label_edge(self, pen: Pen, axis: Axis, is_across: bool, color: str) -> None:
        outward = math.copysign(1, self._cos if is_across else self._sin)
        side, edge = outward * (-self._sin if is_across else self._cos), 0.5 + outward / 2

        def beside(place: float, gap: float) -> tuple[float, float]:
            x, y = self.project(*((place, edge) if is_across else (edge, place)), 1)
            return float(x) + gap * side, float(y) + gap * (1 - 0.45 * abs(side))

        for place, label in (axis.ticks[0], axis.ticks[-1]):
            pen.text(
                *beside(min(max(place, 0.06), 0.94), 12), label, pen.theme.faint, align="center", room=60
            )
        align = "left" if side > 0.3 else "right" if side < -0.3 else "center"
        pen.text(*beside(0.5, 14), axis.title, color, align=align, bold=True)
