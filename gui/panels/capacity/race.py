"""A race: every rule's path over one landscape."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF

from ....core.arrays import Array
from ....core.engine.displays import Landscape
from ....core.engine.ticks import number
from ....core.systems.capacity.readings import Standings
from ...pen import Pen, text_width
from ...shot import Shot
from ...theme import tint
from ..base import Offer, Option
from ..landscape import LandscapePanel, depth_of
from .rules import colors_of, offers_to_open

# A path of more iterations than this is only a tangle.
TRAIL = 100
WIDEST_TAG = 160


class RacePanel(LandscapePanel):
    name, title = "race", "Race"
    help = (
        "Energy on the slice through the start and the places where the first and the last rule end; each dot "
        "is a rule's state, projected onto that slice."
    )
    needs = (Standings,)  # type: ignore[assignment]

    def options(self, shot: Shot) -> tuple[Option, ...]:
        return (Option("style", ("Map", "Surface"), default=1),)

    def landscape(self, shot: Shot) -> Landscape:
        return shot.frame[Standings].landscape()

    def paint(self, pen: Pen, shot: Shot) -> None:
        rules = shot.frame[Standings].rules
        colors, paths = colors_of(rules), self._paint_ground(pen, shot)
        for (xs, ys), color in zip(paths, colors, strict=True):
            pen.curve(xs, ys, tint(pen.theme.panel, 0.6), 4)
            pen.curve(xs, ys, color, 1.8)
        heads = [QPointF(*path[:, -1]) for path in paths]
        for head, color in zip(heads, colors, strict=True):
            pen.circle(head.x(), head.y(), 6.5, color, pen.theme.text, 1.5)
        for rule, tag, color in zip(rules, self._tags(rules, heads), colors, strict=True):
            middle = tag.center()
            pen.box(tag, tint(pen.theme.panel, 0.85), radius=5)
            pen.text(middle.x(), middle.y(), rule, color, align="center", bold=True, room=WIDEST_TAG)

    def _paint_ground(self, pen: Pen, shot: Shot) -> list[Array]:
        """Paint the map or the surface, and give each rule's path over it as (2, steps) xs and ys."""
        landscape, runners = self.landscape(shot), shot.frame[Standings].runners
        heads = shot.eased(lambda s: np.array([runner.places[-1] for runner in s.frame[Standings].runners]))
        paths = [
            np.vstack([runner.places[-TRAIL:-1], head]) for runner, head in zip(runners, heads, strict=True)
        ]
        # The landscape's own dot comes last, and is not drawn.
        joined = np.clip(np.vstack([*paths, landscape.path]), 0, 1)
        paint = self._paint_map if self.choice("style", shot) == "Map" else self._paint_surface
        on_screen = np.array(paint(pen, shot, landscape, depth_of(landscape.heights), joined))
        return np.split(on_screen, np.cumsum([len(path) for path in paths]), axis=1)[:-1]

    def _tags(self, rules: list[str], heads: list[QPointF]) -> list[QRectF]:
        """Room for each rule's name: above its dot, or as much lower as it takes to clear the others."""
        tags: list[QRectF] = []
        for rule, head in zip(rules, heads, strict=True):
            width = min(text_width(rule, bold=True), WIDEST_TAG) + 12
            left = min(max(head.x() - width / 2, 2), self.area.width() - width - 2)
            tag = QRectF(left, max(head.y() - 30, 2), width, 18)
            while any(tag.intersects(other) for other in tags):
                tag.translate(0, 20)
            tags.append(tag)
        return tags

    def readout(self, point: QPointF, shot: Shot) -> str:
        if self.choice("style", shot) == "Map" and self._map_area(shot).contains(point):
            return super().readout(point, shot)
        runners = shot.frame[Standings].runners
        return "; ".join(f"{runner.rule}: E = {number(float(runner.energies[-1]), 2)}" for runner in runners)

    def offers(self, point: QPointF, shot: Shot) -> list[Offer]:
        return offers_to_open(shot.frame[Standings])

    def data(self, shot: Shot) -> dict[str, Array]:
        paths = {f"path of {runner.rule}": runner.places for runner in shot.frame[Standings].runners}
        return {"energy": self.landscape(shot).heights, **paths}
