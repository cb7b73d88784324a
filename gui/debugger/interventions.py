"""The interventions that the running system accepts."""

from functools import partial

from PyQt6.QtWidgets import QGridLayout, QPushButton, QWidget

from ...core.engine.contract import Intervention, Tool
from ..session import Session
from ..settings_form import Number
from ..widgets import Choice, across, button, label
from .tab import Tab


class InterventionsTab(Tab):
    title = "Edit"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.factor, self.entry = Choice("Factor"), Choice("Entry")
        self.factor.activated.connect(self.rebuild)
        self.amount = Number(0, 100, whole=False)
        self.amount.setAccessibleName("Amount")
        self.amount.setSingleStep(0.05)
        self.amount.setValue(0.3)
        self.buttons: dict[str, QPushButton] = {}
        self._tools: tuple[Tool, ...] = ()
        holder = QWidget()
        self._grid = QGridLayout(holder)
        self._grid.setContentsMargins(0, 0, 0, 0)
        hint = (
            "An edit acts at the cursor. In the past it makes a branch, and the old history stays. "
            "To change a setting from here on, tick the box under the settings."
        )
        self.stack(
            across(label("Factor"), (self.factor, 1), label("Entry"), (self.entry, 1)),
            across(label("Amount"), (self.amount, 1)),
            holder,
            label(hint, "muted", wrap=True),
            None,
        )

    def rebuild(self) -> None:
        profile = self.session.run.system.profile
        self.factor.offer(factor.name for factor in profile.factors)
        self.entry.offer(profile.factors[self.factor.currentIndex()].labels if profile.factors else ())
        if profile.tools != self._tools:
            for old in self.buttons.values():
                old.hide()
                old.deleteLater()
            self._tools = profile.tools
            self.buttons = {
                tool.action: button(tool.title, partial(self._use, tool), tool.description)
                for tool in profile.tools
            }
            for place, made in enumerate(self.buttons.values()):
                self._grid.addWidget(made, *divmod(place, 3))

    def _use(self, tool: Tool) -> None:
        self.session.handle(
            Intervention(
                tool.action,
                self.factor.currentText() if "factor" in tool.needs else None,
                self.entry.currentIndex() if "index" in tool.needs else None,
                self.amount.value() if "amount" in tool.needs else None,
            )
        )
