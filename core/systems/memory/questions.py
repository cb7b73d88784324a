"""Questions in plain English, and what they ask."""

import re
import unicodedata
from dataclasses import dataclass

from ...errors import InputError

EXAMPLES = (
    "Where is the 5?",
    "What is in the center?",
    "What is at 40, 80?",
    "What is below a 2 and to the left of a 1?",
)
LONGEST, MOST_CONDITIONS = 300, 4
HEADINGS = {"above": -1j, "below": 1j, "left": -1 + 0j, "right": 1 + 0j}
"""As x + iy, with y running down."""

_NUMERALS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_SYNONYMS = {
    **{word + plural: str(digit) for digit, word in enumerate(_NUMERALS) for plural in ("", "s", "es")},
    **{f"{digit}s": str(digit) for digit in range(10)},
    **dict.fromkeys(("under", "underneath", "beneath", "south"), "below"),
    **dict.fromkeys(("over", "north"), "above"),
    **dict.fromkeys(("centre", "middle"), "center"),
    **{"west": "left", "east": "right", "upper": "top", "lower": "bottom"},
    **{"which": "what", "whats": "what", "wheres": "where", "find": "where", "locate": "where"},
}
_FILLER = re.compile(
    r"is|are|s|the|a|an|any|all|of|to|at|in|on|and|but|both|also|there|that|it|lies|sits|located|digits?|"
    r"numbers?|objects?|position|location|point|pixel|side|corner|picture|image|scene|please"
)
_NUMBER = r"-?\d+(?:\.\d+)?"
_DIRECTIONS = {**HEADINGS, "top": HEADINGS["above"], "bottom": HEADINGS["below"]}
_RELATION = re.compile(rf"((?:(?:{'|'.join(_DIRECTIONS)}) )+)((?:\d )+)")
# In "on the left and below a 2", left is a side of the scene and no direction from the 2.
_EARLY_ZONE = re.compile(
    r"\b(?:in|on|at) the(?:[ -](?:top|upper|bottom|lower|left|right|side|corner))+"
    r"(?=\s*,| (?:and|but|that|to|above|over|below|under|underneath|beneath)\b)"
)
_ZONE = re.compile(r"(?:(top|bottom) )?(?:(left|right) )?")


@dataclass(frozen=True)
class Condition:
    """A direction from a digit or, with no landmark, a side or corner of the scene."""

    heading: complex
    landmark: int | None = None

    @property
    def directions(self) -> list[str]:
        return [name for name, unit in HEADINGS.items() if (self.heading * unit.conjugate()).real > 0]

    @property
    def words(self) -> str:
        if self.landmark is None:
            return "at the " + " ".join(self.directions).replace("above", "top").replace("below", "bottom")
        phrases = (name if HEADINGS[name].imag else f"to the {name} of" for name in self.directions)
        return f"{' and '.join(phrases)} {'an' if self.landmark == 8 else 'a'} {self.landmark}"


@dataclass(frozen=True)
class Question:
    digit: int | None = None
    """The digit whose places are wanted. With None, the question is which digit is somewhere."""
    point: tuple[float, float] | None = None
    center: bool = False
    conditions: tuple[Condition, ...] = ()

    @property
    def words(self) -> str:
        """The question as it was understood."""
        parts = ["What is" if self.digit is None else f"Where is the {self.digit}"]
        if self.center or self.point:
            parts.append("at {:g}, {:g}".format(*self.point) if self.point else "in the center")
        if self.conditions:
            parts.append(" and ".join(condition.words for condition in self.conditions))
        return " ".join(parts) + "?"


def parse(text: str) -> Question:
    """Every word must be accounted for, so that "not below a 2" is refused instead of being misread."""
    question = _understood(text) if len(text) <= LONGEST else None
    if question is None:
        raise InputError("The question is not understood. Ask like this: " + "  ".join(EXAMPLES))
    if len(question.conditions) > MOST_CONDITIONS:
        raise InputError(f"A question may have at most {MOST_CONDITIONS} conditions.")
    return question


def _understood(text: str) -> Question | None:
    plain = unicodedata.normalize("NFKC", text).lower().replace("−", "-")
    plain = " ".join(plain.split())
    plain = " ".join([_EARLY_ZONE.sub("", plain), *_EARLY_ZONE.findall(plain)])
    tokens = (_SYNONYMS.get(token, token) for token in re.findall(rf"\ds\b|{_NUMBER}|[^\W\d_]+", plain))
    words = "".join(f"{token} " for token in tokens if not _FILLER.fullmatch(token))
    if re.match(r"\s*(is|are) there", plain):
        words = f"where {words}"
    if found := re.fullmatch(r"where (\d) (.*)", words):
        conditions = _conditions(found[2])
        return None if conditions is None else Question(int(found[1]), conditions=conditions)
    words = words.removeprefix("what ")
    if words == "center ":
        return Question(center=True)
    if found := re.fullmatch(rf"(?:x )?({_NUMBER}) (?:y )?({_NUMBER}) ", words):
        return Question(point=(float(found[1]), float(found[2])))
    conditions = _conditions(words)
    return Question(conditions=conditions) if conditions else None


def _conditions(words: str) -> tuple[Condition, ...] | None:
    conditions: list[Condition] = []
    for directions, landmarks in _RELATION.findall(words):
        for landmark in map(int, landmarks.split()):
            for direction in directions.split():
                conditions = _joined(conditions, Condition(_DIRECTIONS[direction], landmark))
    zone = _ZONE.fullmatch(_RELATION.sub("", words))
    if not zone:
        return None
    if heading := sum(_DIRECTIONS[side] for side in zone.groups() if side):
        conditions.append(Condition(heading))
    return tuple(conditions)


def _joined(conditions: list[Condition], new: Condition) -> list[Condition]:
    """Two directions from one digit become one diagonal cone, because their own cones share only an edge."""
    for index, old in enumerate(conditions):
        agreement = (old.heading * new.heading.conjugate()).real
        if old.landmark == new.landmark and agreement >= 0:
            diagonal = old if agreement else Condition(old.heading + new.heading, new.landmark)
            return [*conditions[:index], diagonal, *conditions[index + 1 :]]
    return [*conditions, new]
