"""The settings of a factorization: the problem to generate or how to read it, and how to search."""

from functools import partial
from typing import Any, Literal, Self

import numpy as np
from pydantic import field_validator, model_validator

from ...engine.settings import setting
from ...files.roles.settings import ReadingSettings
from ...resonator.generation import ProblemSettings
from ...resonator.problem import MOST_FACTORS
from ...resonator.settings import SearchSettings
from .numerals import as_whole, number_in, numbers_in
from .residues import require_coprime

_numbers = partial(setting, group="Numbers", scope="problem")


class FactorizeSettings(ProblemSettings, ReadingSettings, SearchSettings):
    # These two make a generated problem stand in for a user's.
    products: int = setting(
        1,
        "Products",
        "Make the composite a sum of this many products, to be explained away.",
        "Example",
        "problem",
        ge=1,
        le=8,
    )
    planted: Literal[
        "none", "sound", "missing-conjugate", "synchronous-update", "zero-ties", "no-normalization"
    ] = setting(
        "none",
        "Planted bug",
        "Examine the run of a classic loop with this bug. A conjugate matters only to phasors, and ties to ±1.",
        "Example",
        "problem",
    )

    arithmetic: Literal["none", "residues", "subset-sum"] = _numbers(
        "none",
        "Arithmetic",
        "Make the problem from your numbers: add them in residue form, or find some that add up to a target.",
    )
    numbers: str = _numbers(
        "271828, 314159, 141421",
        "Numbers",
        f"Whole numbers to add, as in 12 + 30 - 7, or 2 to {MOST_FACTORS} numbers to choose from.",
    )
    moduli: str = _numbers(
        "",
        "Moduli",
        "Coprime, such as 3,5,7. If empty: 101,103,107, or larger primes where the numbers need them.",
    )
    target: str = _numbers("413249", "Target", "The sum that the chosen numbers must have.")

    @field_validator("numbers", "moduli", mode="before")
    @classmethod
    def _joined(cls, given: Any) -> Any:
        """Python passes lists and arrays."""
        return given if isinstance(given, str) else " ".join(map(str, np.ravel(np.array(given, object))))

    @field_validator("numbers")
    @classmethod
    def _are_numbers(cls, text: str) -> str:
        if not numbers_in(text):
            raise ValueError("give some numbers, such as 12, 30, 7")
        return text

    @field_validator("moduli")
    @classmethod
    def _are_coprime(cls, text: str) -> str:
        if numbers := numbers_in(text):
            moduli, places = as_whole(numbers)
            require_coprime([] if places else moduli)
        return text

    @field_validator("target", mode="before")
    @classmethod
    def _is_a_number(cls, given: Any) -> str:
        number_in(str(given))
        return str(given)

    @model_validator(mode="after")
    def _suit_the_arithmetic(self) -> Self:
        if self.arithmetic == "residues" and as_whole(numbers_in(self.numbers, may_be_one=True))[1]:
            raise ValueError("Only whole numbers have a residue form")
        if (
            self.arithmetic == "subset-sum"
            and not 2 <= (count := len(numbers_in(self.numbers))) <= MOST_FACTORS
        ):
            raise ValueError(f"A subset sum takes 2 to {MOST_FACTORS} numbers, and there are {count}")
        return self
