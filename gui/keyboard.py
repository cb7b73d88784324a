"""Who gets a key. Space and the arrows move the run, unless Tab has reached a control that works by them."""

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QKeyEvent
from PyQt6.QtWidgets import QAbstractButton, QApplication, QComboBox, QSlider, QTabBar, QTableView

Key = Qt.Key
ENTER = (Key.Key_Return, Key.Key_Enter)
# None of the first four takes the keyboard from a click, so the mouse never changes what a key does.
OWN_KEYS = {
    QAbstractButton: {Key.Key_Space},
    QComboBox: {Key.Key_Space},
    QTabBar: {Key.Key_Left, Key.Key_Right},
    QSlider: {Key.Key_Left, Key.Key_Right, Key.Key_Home, Key.Key_End},
    QTableView: {Key.Key_PageUp, Key.Key_PageDown},
}


def belongs_to_control(event: QKeyEvent) -> bool:
    focused = QApplication.focusWidget()
    return any(isinstance(focused, kind) and event.key() in keys for kind, keys in OWN_KEYS.items())


def release_keyboard() -> None:
    """From any control that has it, back to the run."""
    if (focused := QApplication.focusWidget()) is not None:
        focused.clearFocus()
