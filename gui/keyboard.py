"""Who gets a key. Space and the arrows move the run, unless Tab has reached a control that works by them."""

from PyQt6 import sip
from PyQt6.QtCore import QEvent, Qt, pyqtSlot
from PyQt6.QtGui import QKeyEvent
from PyQt6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QMainWindow,
    QSlider,
    QTabBar,
    QTableView,
    QWidget,
)

Key = Qt.Key
ENTER = (Key.Key_Return, Key.Key_Enter)
# None of the first four takes the keyboard from a click, so the mouse never changes what a key does.
OWN_KEYS = {
    QAbstractButton: {Key.Key_Space},
    QComboBox: {Key.Key_Space},
    QTabBar: {Key.Key_Left, Key.Key_Right},
    QSlider: {Key.Key_Left, Key.Key_Right, Key.Key_Home, Key.Key_End, Key.Key_PageUp, Key.Key_PageDown},
    QTableView: {Key.Key_PageUp, Key.Key_PageDown},
}


def release_keyboard() -> None:
    """From any control that has it, back to the run."""
    if (focused := QApplication.focusWidget()) is not None:
        focused.clearFocus()


class KeyboardWindow(QMainWindow):
    """The keyboard goes back to the run after Enter or Esc, and Tab then goes on from where it was."""

    def __init__(self) -> None:
        super().__init__()
        self.tab_from: QWidget | None = None
        """The control that last had the keyboard, or a side bar that has just been opened."""
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._note_focus)

    @pyqtSlot(QWidget, QWidget)
    def _note_focus(self, _before: QWidget | None, now: QWidget | None) -> None:
        if now is not None and now.window() is self and now.focusPolicy() != Qt.FocusPolicy.NoFocus:
            self.tab_from = now

    def event(self, event: QEvent | None) -> bool:
        if event and event.type() == QEvent.Type.WindowActivate and self.focusWidget() is None:
            # Or Qt would give the keyboard to the first button, and Space would press that.
            self.setFocus()
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            focused = self.focusWidget()
            if any(isinstance(focused, kind) and event.key() in keys for kind, keys in OWN_KEYS.items()):
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        if event and event.key() in ENTER and isinstance(focused := self.focusWidget(), QAbstractButton):
            focused.click()
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, next: bool) -> bool:
        focused, start = self.focusWidget(), self.tab_from
        if focused is not None and not (focused.isVisible() and focused.isEnabled()):
            # A control that vanishes hands the keyboard to the run, and not to whichever button comes next.
            self.setFocus()
            return True
        if start is not None and not sip.isdeleted(start) and start.isVisible():
            start.setFocus()
        return super().focusNextPrevChild(next)
