"""The line at the bottom: a readout, a message or the preset's lesson, and the progress of long work."""

from PyQt6.QtCore import QTimer
from PyQt6.QtWidgets import QProgressBar, QWidget

from . import theme
from .tasks import Tasks
from .widgets import Readout, across, button, label

MESSAGE_MS = 8000


class StatusLine(QWidget):
    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks = tasks
        self._standing = self._hover = self._message = ""
        self._is_error = False
        self.readout, self.progress = Readout("Status", size=12), QProgressBar()
        self.progress.setTextVisible(False)
        self.progress.setFixedWidth(160)
        self.cancel = button("Cancel", self.cancel_work)
        self.setFixedHeight(28)
        self._keys = label(role="hint")
        self._keys.hide()
        layout = across((self.readout, 1), self._keys, self.progress, self.cancel)
        layout.setContentsMargins(8, 0, 4, 0)
        self.setLayout(layout)
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(lambda: self.say(""))
        tasks.changed.connect(self.refresh)
        self.refresh()

    def cancel_work(self) -> None:
        self._tasks.cancel()
        self.say("Cancelled.")

    def stand(self, text: str) -> None:
        """What shows when there is nothing else to say."""
        if text != self._standing and not self._is_error:
            self._message = ""
        self._standing = text
        self.refresh()

    def hover(self, text: str) -> None:
        self._hover = text
        self.refresh()

    def hint(self, text: str) -> None:
        """Which keys work now. It stands beside the readout."""
        self._keys.setText(text)
        self._keys.setVisible(bool(text))

    def say(self, text: str, *, is_error: bool = False) -> None:
        self._message, self._is_error = text, is_error
        if text:
            self._hover = ""
            self._timer.start(MESSAGE_MS)
        self.refresh()

    def refresh(self) -> None:
        task, colors = next(iter(self._tasks.running.values()), None), theme.current()
        self.progress.setVisible(task is not None)
        self.cancel.setVisible(task is not None)
        if task:
            self.progress.setMaximum(0 if task.share is None else 1000)
            self.progress.setValue(int(1000 * (task.share or 0)))
            self.readout.show_text(f"{task.title}…", colors.text)
        elif self._message and (self._is_error or not self._hover):
            self.readout.show_text(self._message, colors.bad if self._is_error else colors.text)
        else:
            self.readout.show_text(
                self._hover or self._standing, colors.text if self._hover else colors.muted
            )
