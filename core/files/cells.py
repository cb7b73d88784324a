"""Splitting a text file into rows of cells, and reading the number in a cell."""

import csv
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..errors import InputError

SEPARATORS = ";\t|, "
SAMPLED_CHARACTERS, BLOCK = 50_000, 4096
# A whole vector in one cell, as Python, Julia and R print it. A shorter one, such as [0, 10], is a label.
LIST, SHORTEST_LIST = re.compile(r"(?:[\w.{}]*\(?\[|c\()([^\]]*?)(?:\](?:[^\]]*\))?|\)?)", re.DOTALL), 4
SPACED_COMPLEX = re.compile(r"(?<=[\d.]) *([+-]) *(?=[\d.,]+(?:[eE][+-]?\d+)?(?:i|j|im)\b)")
SPACE_IN_NUMBER = re.compile(r" (?<=[\d.+-] )")
WRAPPING = re.compile(r"^(np\.\w+|tensor)\((?P<number>.*)\)$|[\[\]']")
MISSING = re.compile(r"#?n/?a|null|missing|#[a-z/0]+[!?]", re.IGNORECASE)
DECIMAL_COMMA = re.compile(r",(?=\d)")
TRUTHS = {"true": 1.0, "false": 0.0}
# A cell may hold a whole vector, which is longer than the default allows.
csv.field_size_limit(2**30)


class Row(NamedTuple):
    line: int
    cells: list[str]


def number(cell: str) -> complex | None:
    """None for a word, and NaN for a missing value such as NA or #DIV/0!."""
    # To Python a bare "j" is a number, but here it is a label.
    if not re.search(r"\d", cell) or cell[0] == "#":
        is_missing = MISSING.fullmatch(cell) or cell.lower().lstrip("+-") in ("nan", "inf")
        return math.nan if is_missing else TRUTHS.get(cell.lower())
    # NumPy puts complex numbers in parentheses, and spreadsheets negative ones.
    sign = -1 if cell[0] == "(" and not re.search("[ijIJ]", cell) else 1
    try:
        return sign * complex(cell)
    except ValueError:
        text = WRAPPING.sub(r"\g<number>", unicodedata.normalize("NFKC", cell)).replace("−", "-")
        text = re.sub(r"\*?(im|i|I)(?=\)?$)", "j", _closed_up(text))
        try:
            return sign * complex(DECIMAL_COMMA.sub(".", text).replace("+-", "-"))
        except ValueError:
            return None


def numbers(cells: Sequence[str]) -> Array:
    """The `number` in each, or NaN. One odd cell slows down only its own block."""
    blocks = (cells[first : first + BLOCK] for first in range(0, len(cells), BLOCK))
    return np.concatenate([np.empty(0), *map(_numbers, blocks)])


def _numbers(cells: Sequence[str]) -> Array:
    if (values := _plain(cells)) is not None:
        return values
    return np.array(list(map(number, cells)), complex)


def _plain(cells: Sequence[str]) -> Array | None:
    """Ten times as fast as `number`, if Python reads them all once i is j and decimal commas are points."""
    with suppress(ValueError):
        return np.fromiter(map(float, cells), float, len(cells))
    text = DECIMAL_COMMA.sub(".", _closed_up("\n".join(cells))).replace("im", "j").replace("i", "j")
    try:
        values = np.array(list(map(complex, text.split("\n"))))
    except ValueError:
        return None
    if len(values) != len(cells):
        return None
    # Python takes a bare j for a number, and (5) for a positive one.
    has_negatives = text.count("(") > text.count("j)")
    for at in np.flatnonzero((abs(values.imag) == 1) | ((values.imag == 0) & has_negatives)).tolist():
        if (value := number(cells[at])) is None:
            return None
        values[at] = value
    return values


def _closed_up(text: str) -> str:
    """1 + 2im as 1+2im. Telling that there is none is many times quicker."""
    may_have = ("i" in text or "j" in text) and SPACE_IN_NUMBER.search(text)
    return SPACED_COMPLEX.sub(r"\1", text) if may_have else text


def counts_up(cells: Sequence[str]) -> bool:
    return any(all(cell == str(at) for at, cell in enumerate(cells, start)) for start in (0, 1))


def rows_of(text: str, separator: str) -> Iterator[Row]:
    """Without blank lines, and without the empty cells at the end of a line."""
    if separator == " ":
        text = _closed_up(text).replace("\t", " ")
    lines = (line.strip(" ") + "\n" for line in text.splitlines())
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    has_lists = "[" in text or "c(" in text
    for fields in reader:
        cells = list(map(str.strip, fields))
        if has_lists:
            cells = [item for cell in cells for item in _items(cell)]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(reader.line_num, cells)


def _items(cell: str) -> list[str]:
    found = LIST.fullmatch(cell) if "[" in cell or cell[:2] == "c(" else None
    items = re.findall(r"[^\s,;]+", _closed_up(found[1])) if found else []
    if items[3:-3] == ["..."]:
        raise InputError("a vector was shortened with '...' when it was written. Write it with .tolist().")
    return items if len(items) >= SHORTEST_LIST else [cell]


def separator_of(text: str) -> str:
    """The first that finds half as many numbers as the best, so that 5,227 is one number and not two."""
    sample = text[:SAMPLED_CHARACTERS]
    # These are two whole numbers after all: a line's number and its value, or two signs or bits.
    pairs = re.findall(r"^(-?\d+),(-?\d+)\s*$", sample, re.MULTILINE)
    if 2 * len(pairs) > sample.count("\n"):
        firsts, seconds = zip(*pairs, strict=True)
        if (len(pairs) > 2 and counts_up(firsts)) or {*seconds} <= {"0", "1", "-1"}:
            return ","
    counts = [
        sum(number(cell) is not None for row in rows_of(sample, separator) for cell in row.cells)
        for separator in SEPARATORS
    ]
    return next(mark for mark, count in zip(SEPARATORS, counts, strict=True) if 2 * count >= max(counts))
