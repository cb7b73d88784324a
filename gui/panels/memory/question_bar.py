"""The strip in which the memory is asked."""

from functools import partial
from typing import get_args

from PyQt6.QtWidgets import QLineEdit, QWidget

from ....core.errors import InputError
from ....core.systems.memory.answers import Formula
from ....core.systems.memory.questions import EXAMPLES, LONGEST, parse
from ....core.systems.memory.readings import WhereMaps
from ....core.systems.memory.settings import MemorySettings
from ....core.systems.memory.suggestions import suggestions
from ...keyboard import release_keyboard
from ...session import Session
from ...widgets import Choice, across, button, down, label, menu_entry, popup_menu


class QuestionBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._asked = ""
        self.question = QLineEdit()
        self.question.setAccessibleName("Question")
        self.question.setPlaceholderText(EXAMPLES[-1])
        self.question.setMaxLength(LONGEST + 1)
        self.question.returnPressed.connect(self._submit)
        self.examples = button("Examples", self._offer_examples, "Questions that suit this scene")
        self.formula = Choice("Formula", get_args(Formula))
        self.formula.setFixedWidth(112)
        self.formula.setToolTip(f"<p>{MemorySettings.model_fields['formula'].description}</p>")
        self.formula.textActivated.connect(lambda name: session.change({"formula": name}, mid_run=True))
        self.refusal = label(role="advice", wrap=True)
        self.refusal.hide()
        controls = (self.question, 1), button("Ask", self._submit), self.examples
        self.setLayout(
            down(
                across(label(" Question", "strong"), *controls, label("  Formula", "muted"), self.formula),
                self.refusal,
            )
        )
        session.player.moved.connect(self._follow_cursor)
        self._follow_cursor()

    def _submit(self) -> None:
        self._ask(self.question.text().strip())

    def _ask(self, text: str) -> None:
        try:
            parse(text)
        except InputError as error:
            self.refusal.setText(str(error))
            self.refusal.show()
            return
        self.refusal.hide()
        self.question.setText(text)
        # Space and the arrows go back to playing and stepping.
        release_keyboard()
        self._session.change({"question": text}, mid_run=True)

    def _offer_examples(self) -> None:
        menu, run = popup_menu(self), self._session.run
        for question in suggestions(run.frame[WhereMaps].peaks, run.experiment.source.problem):
            menu_entry(menu, question, partial(self._ask, question))
        menu.popup(self.examples.mapToGlobal(self.examples.rect().bottomLeft()))

    def _follow_cursor(self) -> None:
        settings = self._session.run.settings
        assert isinstance(settings, MemorySettings)
        if settings.question != self._asked:
            self._asked = settings.question
            self.question.setText(settings.question)
            self.refusal.hide()
        self.formula.setCurrentText(settings.formula)
