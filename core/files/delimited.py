"""One table of numbers in a CSV or text file, as NumPy, MATLAB, pandas, R and spreadsheets write it."""

import csv
import math
import re
import unicodedata
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import webencodings

from ..arrays import Array
from .contents import Entry

SUFFIXES = (".csv", ".tsv", ".txt", ".dat")
# The comma comes last, because with any of the others it may be a decimal comma.
DELIMITERS = ";\t| ,"
# Enough to tell the layout of a table, however large it is.
SAMPLED_LINES, SAMPLED_CHARACTERS, SAMPLED_CELLS = 40, 2000, 64
SPACED_COMPLEX = re.compile(r"(?<=[\d.]) *([+-]) *(?=[\d.,]+(?:[eE][+-]?\d+)?[ij]\b)")
AS_PYTHON = str.maketrans({",": ".", "i": "j", "I": "j", "*": None, "[": None, "]": None, "'": None})
# A spreadsheet's #N/A or #DIV/0! is a bad cell, and no comment.
COMMENT = re.compile(r"%|#(?!N/A|[A-Z/0]+[!?]$)")
TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)
TRUTHS = {"true": 1, "false": 0}
# A file in which a smaller share of the cells are numbers is a list of labels, or prose.
LEAST_NUMERIC = 1 / 3
PART_TITLE = re.compile(r"(?<![a-z])(?:(?P<real>re|real)|(?P<imag>im|imag|imaginary))(?![a-z])")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def is_comment(self) -> bool:
        return bool(COMMENT.match(self.cells[0]))


def read_table(path: Path) -> list[Entry]:
    """The numbers, named after the file, and any labels beside them. A file of words gives only its words."""
    lines = _lines(path)
    rows = _rows(lines, _delimiter(lines))
    if not rows:
        return [Entry(path.stem, np.empty(0))]
    samples = [row.cells[:SAMPLED_CELLS] for row in rows]
    counts = [sum(_number(cell) is not None for cell in cells) for cells in samples]
    if sum(counts) < LEAST_NUMERIC * sum(map(len, samples)):
        return [Entry(path.stem, np.array(_words(lines)))]
    header, table = _table(rows, counts)
    return _entries(path.stem, header, table) if table else []


def text_of(path: Path) -> str:
    """UTF-8, or the UTF-16 that a spreadsheet's Unicode Text and PowerShell's > write."""
    return webencodings.decode(path.read_bytes(), "utf-8")[0]


def _lines(path: Path) -> list[str]:
    text = unicodedata.normalize("NFKC", text_of(path)).replace("−", "-")
    return SPACED_COMPLEX.sub(r"\1", text).replace("+-", "-").splitlines()


def _words(lines: list[str]) -> list[str]:
    """All of a single line, or else the last of each."""
    rows = _rows(lines, ",")
    return rows[0].cells if len(rows) == 1 else [row.cells[-1] for row in rows]


def _table(rows: list[Row], counts: list[int]) -> tuple[list[str], list[Row]]:
    """The header and the data, without titles, comments and footers. `counts` are each row's numbers."""
    # The count that accounts for most of the numbers.
    typical = max(Counter(counts).items(), key=math.prod)[0]
    body = [at for at, row in enumerate(rows) if 2 * counts[at] > typical and not row.is_comment]
    if not body:
        return [], []
    header = rows[body[0] - 1].cells if body[0] else []
    table = [row for row in rows[body[0] : body[-1] + 1] if row.cells != header and not row.is_comment]
    if _ends_in_totals(table):
        table.pop()
    if len(table) > 1 and _is_counting_header(table[0].cells):
        return table[0].cells, table[1:]
    return header, table


def _ends_in_totals(table: list[Row]) -> bool:
    """A code vector may be labeled "total" too, so the last column must also add up."""
    if len(table) < 2 or not TOTAL.fullmatch(table[-1].cells[0]):
        return False
    *terms, total = (_number(row.cells[-1]) or 0 for row in table)
    return abs(sum(terms) - total) <= 0.01 * len(terms)


def _number(cell: str) -> complex | None:
    # To Python a bare "j" is a number, but here it is a label.
    if cell[-1:] in "ijIJ" and not any(map(str.isdigit, cell)):
        return None
    # NumPy puts complex numbers in parentheses, and spreadsheets negative ones.
    if cell[:1] == "(" and cell[-1] == ")" and cell[-2] not in "ijIJ":
        return _number(f"-{cell[1:-1]}")
    try:
        return complex(cell)
    except ValueError:
        try:
            return complex(cell.translate(AS_PYTHON))
        except ValueError:
            return TRUTHS.get(cell.lower())


def _rows(lines: list[str], delimiter: str) -> list[Row]:
    rows = []
    for number, line in enumerate(lines, 1):
        if delimiter == " ":
            line = line.replace("\t", " ").strip()
        if '"' in line:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        else:
            cells = line.split(None if delimiter == " " else delimiter)
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(number, cells))
    return rows


def _delimiter(lines: list[str]) -> str:
    """The one under which the largest share of the text reads as numbers."""
    filled = [line for line in lines if line.strip()]
    sample = [line[:SAMPLED_CHARACTERS] for line in filled[:: 1 + len(filled) // SAMPLED_LINES]]
    # "0,1" and "17,1" are two small whole numbers, where "5,227571" is one with a decimal comma.
    if 2 * sum(bool(re.fullmatch(r"\s*-?\d+,-?\d\s*", line)) for line in sample) > len(sample):
        return ","

    def share(delimiter: str) -> float:
        rows = _rows(sample, delimiter)
        shares = [np.mean([_number(cell) is not None for cell in row.cells if cell]) for row in rows]
        return sum(shares) / max(len(rows), 1)

    shares = {delimiter: share(delimiter) for delimiter in DELIMITERS}
    # Titles and labels cost the right delimiter a little, so a near tie goes to the earlier one.
    return next(delimiter for delimiter in DELIMITERS if shares[delimiter] >= 0.9 * max(shares.values()))


def _counts_up(cells: list[str], least: int = 3) -> bool:
    return len(cells) >= least and any(
        all(cell == str(number) for number, cell in enumerate(cells, first)) for first in (0, 1)
    )


def _is_counting_header(cells: list[str]) -> bool:
    """pandas numbers the columns, after an empty or named corner if it also writes its index."""
    return _counts_up(cells) or (_number(cells[0]) is None and _counts_up(cells[1:], 3 if cells[0] else 1))


def _entries(name: str, header: list[str], table: list[Row]) -> list[Entry]:
    width = Counter(len(row.cells) for row in table).most_common(1)[0][0]
    faults = [
        f"line {line} has {len(cells)} values, where the others have {width}"
        for line, cells in table
        if len(cells) != width
    ]
    table = [Row(line, (cells + [""] * width)[:width]) for line, cells in table]
    # A header without a title for the first column vouches for even a short index.
    kept, labels = _numeric_columns(table, is_vouched=header[:1] == [""] or len(header) == width - 1)

    values = np.empty((len(table), len(kept)), complex)
    for row, (line, cells) in zip(values, table, strict=True):
        numbers = [_number(cells[at]) for at in kept]
        row[:] = [np.nan if number is None else number for number in numbers]
        if not np.isfinite(row).all():
            at = kept[int(np.isfinite(row).argmin())]
            found = f"holds '{cells[at][:30]}', which is not a finite number" if cells[at] else "is empty"
            faults.append(f"line {line}, column {at + 1} {found}")

    titles = _titles(header, kept, width)
    values = _joined(values if values.imag.any() else values.real, titles)
    entries = [Entry(name, values.squeeze(), faults[0] if faults else "")]
    for texts in (labels, titles):
        if len(texts) > 1 and not _counts_up(texts, 2):
            entries.append(Entry(f"{name} labels", np.array(texts)))
    return entries


def _numeric_columns(table: list[Row], *, is_vouched: bool) -> tuple[list[int], list[str]]:
    """Those that are left without an index and without words on either side; and the first column of words."""
    kept, labels = list(range(len(table[0].cells))), list[str]()
    for edge in (0, -1):
        while len(kept) > 1:
            column = [row.cells[kept[edge]] for row in table]
            is_words = 2 * sum(_number(cell) is None for cell in column) > len(column)
            is_index = kept[edge] == 0 and _counts_up(column, 1 if is_vouched else 3)
            if not (is_words or is_index):
                break
            if is_words and any(column) and not labels:
                labels = column
            kept.pop(edge)
    return kept, labels


def _titles(header: list[str], kept: list[int], width: int) -> list[str]:
    """Of the kept columns. They are counted from the right, because the corner above an index may be missing."""
    titles = [cell for cell in (header[0].lstrip("#% "), *header[1:]) if cell] if header else []
    if kept[-1] == width - 1:
        return titles[-len(kept) :]
    return titles[len(titles) - width + kept[0] :][: len(kept)]


def _joined(values: Array, titles: list[str]) -> Array:
    """Columns that are titled as real and imaginary parts, in turn, become complex."""
    parts = [found and found.lastgroup for found in (PART_TITLE.search(title.lower()) for title in titles)]
    if len(parts) == values.shape[1] and parts == ["real", "imag"] * (len(parts) // 2):
        return values[:, ::2] + 1j * values[:, 1::2]
    return values
