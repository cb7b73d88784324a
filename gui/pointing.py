"""Pointing at panels, with the mouse or with the keyboard. Panels cannot tell the two apart."""

from dataclasses import dataclass

from PyQt6.QtCore import QEvent, QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent
from PyQt6.QtWidgets import QApplication, QWidget

from .keyboard import ENTER, Key, release_keyboard
from .panels.base import Panel
from .pen import Pen
from .shot import Request, Shot

DRAG_THRESHOLD = 4
DIRECTIONS: dict[int, QPointF] = {
    Key.Key_Left: QPointF(-1, 0),
    Key.Key_Right: QPointF(1, 0),
    Key.Key_Up: QPointF(0, -1),
    Key.Key_Down: QPointF(0, 1),
}
STRIDE = 10
STRIDES = {Qt.KeyboardModifier.ShiftModifier: 1, Qt.KeyboardModifier.ControlModifier: 60}
AIMING_KEYS = {*DIRECTIONS, *ENTER, Key.Key_Space, Key.Key_M, Key.Key_Menu, Key.Key_Escape}
AIMING_HELP = "Arrows aim (Shift: fine, Ctrl: far) · Enter clicks · Space holds · M: menu · Esc ends"


@dataclass(eq=False)
class Gesture:
    """One press on a panel, until it is let go. Its requests replace each other."""

    panel: Panel
    start: QPointF
    is_drag: bool = False

    def press(self, shot: Shot) -> Request | None:
        return self.panel.press(self.start, shot) if self.panel.can_show(shot) else None

    def move(self, point: QPointF, shot: Shot) -> Request | None:
        self.is_drag |= (point - self.start).manhattanLength() > DRAG_THRESHOLD
        return self.panel.drag(point, shot) if self.is_drag and self.panel.can_show(shot) else None

    def release(self, point: QPointF, shot: Shot) -> Request | None:
        return self.panel.release(point, shot, dragged=self.is_drag) if self.panel.can_show(shot) else None


class Pointable(QWidget):
    """A widget that shows panels. While the keyboard aims at it, a crosshair stands in for the mouse."""

    hinted = pyqtSignal(str)

    def __init__(self) -> None:
        super().__init__()
        self.crosshair: QPointF | None = None
        self.gesture: Gesture | None = None
        self._resting: QPointF | None = None
        """Where the crosshair was last, and will appear again."""
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def pointer_pressed(self, point: QPointF) -> None:
        raise NotImplementedError

    def pointer_moved(self, point: QPointF) -> None:
        raise NotImplementedError

    def pointer_released(self, point: QPointF) -> None:
        raise NotImplementedError

    def pointer_left(self) -> None:
        raise NotImplementedError

    def open_menu(self, point: QPointF) -> None:
        raise NotImplementedError

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event and event.button() == Qt.MouseButton.LeftButton:
            release_keyboard()
            self.pointer_pressed(event.position())

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event and self.crosshair is None:
            self.pointer_moved(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        if event and event.button() == Qt.MouseButton.LeftButton:
            self.pointer_released(event.position())

    def leaveEvent(self, event: QEvent | None) -> None:
        self.pointer_left()

    def begin_aiming(self) -> None:
        if (window := self.window()) is not None:
            window.activateWindow()
        self.setFocus()
        self._aim_at(QPointF(self.rect().center()) if self._resting is None else self._resting)
        self.hinted.emit(AIMING_HELP)

    def end_aiming(self) -> None:
        if self.crosshair is not None:
            self._resting, self.crosshair = self.crosshair, None
            self.pointer_released(self._resting)
            self.pointer_left()
            self.hinted.emit("")
            self.update()

    def _aim_at(self, point: QPointF) -> None:
        self.crosshair = QPointF(
            min(max(point.x(), 0), self.width() - 1), min(max(point.y(), 0), self.height() - 1)
        )
        self.pointer_moved(self.crosshair)
        self.update()

    def event(self, event: QEvent | None) -> bool:
        if isinstance(event, QKeyEvent) and self.crosshair is not None and event.key() in AIMING_KEYS:
            # This also accepts the ShortcutOverride that comes first, so the run does not step.
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self._obey(event, self.crosshair)
            return True
        return super().event(event)

    def _obey(self, event: QKeyEvent, point: QPointF) -> None:
        key = event.key()
        if key in DIRECTIONS:
            stride = next((far for held, far in STRIDES.items() if held in event.modifiers()), STRIDE)
            self._aim_at(point + DIRECTIONS[key] * stride)
        elif key == Key.Key_Escape:
            self.end_aiming()
        elif key in (Key.Key_M, Key.Key_Menu):
            self.open_menu(point)
        elif self.gesture:
            self.pointer_released(point)
        else:
            self.pointer_pressed(point)
            if key in ENTER:
                self.pointer_released(point)

    def focusNextPrevChild(self, next: bool) -> bool:
        """Tab carries the crosshair on to the next panel."""
        was_aiming, moved = self.crosshair is not None, super().focusNextPrevChild(next)
        window = self.window()
        if was_aiming and window and isinstance(reached := window.focusWidget(), Pointable):
            reached.begin_aiming()
        return moved

    def focusOutEvent(self, event: QFocusEvent | None) -> None:
        if event and event.reason() != Qt.FocusReason.PopupFocusReason:
            self.end_aiming()
        super().focusOutEvent(event)

    def paint_focus(self, pen: Pen) -> None:
        if self.hasFocus():
            pen.box(QRectF(self.rect()).adjusted(1, 1, -1, -1), None, pen.theme.accent, width=2)

    def paint_crosshair(self, pen: Pen) -> None:
        if self.crosshair is None:
            return
        x, y = self.crosshair.x(), self.crosshair.y()
        # On a dark rim, so that it shows on any picture.
        for color, width in ((pen.theme.window, 4.5), (pen.theme.warning, 2)):
            for way in DIRECTIONS.values():
                pen.line(x + 4 * way.x(), y + 4 * way.y(), x + 12 * way.x(), y + 12 * way.y(), color, width)
            if self.gesture:
                pen.circle(x, y, 8, None, color, width)


def is_aiming() -> bool:
    return isinstance(focused := QApplication.focusWidget(), Pointable) and focused.crosshair is not None
