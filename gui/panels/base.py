"""The base of all panels. A panel is no widget: the same code paints the screen, a figure and a video."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import ClassVar

from PyQt6.QtCore import QPointF, QRectF

from ...core.arrays import Array
from ..backdrop import Backdrop
from ..pen import Pen
from ..shot import Request, Shot

PADDING = 10


@dataclass(frozen=True)
class Option:
    """A choice in the panel's header: side by side, or in a menu."""

    key: str
    choices: tuple[str, ...]
    in_menu: bool = False
    default: int = 0


@dataclass(frozen=True)
class Offer:
    """An entry of the context menu. With a `group`, it goes in a submenu of that name."""

    title: str
    request: Callable[[], Request]
    group: str = ""


class Panel:
    name: ClassVar[str]
    title: ClassVar[str]
    help: ClassVar[str]
    """One sentence that answers "what am I seeing?"."""
    needs: ClassVar[tuple[type, ...]] = ()
    """The readings without which it has nothing to show."""
    smallest: ClassVar[tuple[int, int]] = (160, 80)
    zoomable: ClassVar[bool] = True
    """Whether a double click fills the window with it."""

    def __init__(self) -> None:
        self.chosen: dict[str, str] = {}
        self.area = QRectF()
        """Where it was last painted. Pointer positions are in the same units."""
        self._backdrop = Backdrop()

    def draw(self, pen: Pen, width: float, height: float, shot: Shot) -> None:
        self.area = QRectF(0, 0, width, height)
        pen.box(self.area, pen.theme.panel)
        if not self.can_show(shot):
            pen.paragraph(self.area, "This system has nothing to show here.")
        elif width >= self.smallest[0] and height >= self.smallest[1]:
            self.paint(pen, shot)

    def can_show(self, shot: Shot) -> bool:
        return all(kind in shot.frame for kind in self.needs)

    def paint(self, pen: Pen, shot: Shot) -> None:
        raise NotImplementedError

    def data(self, shot: Shot) -> dict[str, Array]:
        """The numbers behind the picture."""
        raise NotImplementedError

    def options(self, shot: Shot) -> tuple[Option, ...]:
        return ()

    def readout(self, point: QPointF, shot: Shot) -> str:
        return ""

    def offers(self, point: QPointF, shot: Shot) -> list[Offer]:
        return []

    def press(self, point: QPointF, shot: Shot) -> Request | None:
        return None

    def drag(self, point: QPointF, shot: Shot) -> Request | None:
        return None

    def release(self, point: QPointF, shot: Shot, *, dragged: bool) -> Request | None:
        return None

    def choice(self, key: str, shot: Shot) -> str:
        option = next(option for option in self.options(shot) if option.key == key)
        return self.chosen[key] if self.chosen.get(key) in option.choices else option.choices[option.default]

    def backdrop(self, pen: Pen, key: Hashable, paint: Callable[[Pen], None]) -> None:
        """Paint the backdrop, which stays the same until `key` does, from a cached picture where possible."""
        self._backdrop.draw(pen, self.area, key, paint)
