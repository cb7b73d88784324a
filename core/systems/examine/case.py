"""All that is known of a user's problem before any search: how it was read, its codebooks, and their run."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ...arrays import Array
from ...errors import InputError
from ...files.contents import Contents

Role = Literal["composite", "codebook", "history", "labels", "ignored"]
MOST_ANSWERS = 6


@dataclass(frozen=True)
class Finding:
    code: str
    title: str
    text: str
    iteration: int | None = None
    """Where in their run it first shows."""


@dataclass(frozen=True)
class Question:
    """What a file leaves open, and the values of the setting `key` that would settle it."""

    text: str
    key: str
    answers: tuple[str, ...]

    @property
    def message(self) -> str:
        options = [shlex.quote(f"{self.key}={answer}") for answer in self.answers[:MOST_ANSWERS] or ("NAME",)]
        return f"{self.text} Choose with --set {' or '.join(options)}."


class Ambiguous(InputError):
    """Raised instead of a guess. The window asks its question, and a command fails with it."""

    def __init__(self, text: str, key: str, answers: Sequence[str] = ()) -> None:
        self.question = Question(text, key, tuple(answers))
        super().__init__(self.question.message)


@dataclass(frozen=True)
class Use:
    """What was made of one array."""

    name: str
    shape: str
    role: Role
    reading: str = ""
    could_be: tuple[str, ...] = ()
    """The roles that its shape allows."""
    factor: int | None = None


@dataclass(frozen=True)
class Likeness:
    """How alike the code vectors of one codebook are."""

    matrix: Array
    """|cosine| of every pair. In a large codebook a cell holds the largest of several."""
    compared: int
    """How many code vectors the matrix covers."""
    typical: float
    """The root mean square over different code vectors."""
    chance: float
    duplicates: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class History:
    """Their estimates, with the factors in the order of the codebooks."""

    estimates: Array
    """(T, F, N) in the problem's type, each scaled to a largest magnitude of 1."""
    peaks: Array
    """(T, F): the largest magnitudes before that."""
    sequence: tuple[int, ...]
    """The factors in the order that their array had."""
    were_bits: bool = False
    broken: str = ""
    """Where NaN or infinity began, and the history was cut."""


@dataclass(frozen=True)
class Review:
    """What their run did, and what is wrong with it."""

    rule: str
    ending: str
    solved: bool
    findings: tuple[Finding, ...]
    agreement: Array
    """(T − 1, F): how well each update matches a correct rule's update of the same state, from 0 to 1."""
    departs: Array
    """(T − 1, F): where it is not the correct one, which a zero or a missing g also makes it."""
    departure: tuple[int, int] | None
    """The first such iteration and factor."""


@dataclass(frozen=True)
class Case:
    contents: Contents
    uses: tuple[Use, ...]
    question: Question | None = None
    """While there is one, there is no problem to run."""
    values: str = ""
    """The value of the setting `values` that is in force."""
    scale: float = 1.0
    """The composite's root mean square as it was given."""
    likenesses: tuple[Likeness, ...] = ()
    notes: tuple[Finding, ...] = ()
    """On the problem."""
    findings: tuple[Finding, ...] = ()
    """The faults of their code."""
    history: History | None = None
    review: Review | None = None

    def corrected(self, name: str, role: str) -> dict[str, str]:
        """The changes of settings that give an array this role, or with "ignored" take its role away."""
        books = [use.name for use in self.uses if use.role == "codebook"]
        was = next(use.role for use in self.uses if use.name == name)
        changes = {"history": "none"} if was == "history" else {}
        if was == "codebook":
            changes["codebooks"] = ",".join(book for book in books if book != name)
        if role == "codebook":
            changes["codebooks"] = ",".join([*books, name])
        elif role != "ignored":
            changes[role] = name
        return changes
