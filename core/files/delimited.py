"""One table of numbers in a CSV or text file, as NumPy, MATLAB, pandas, R, Julia and spreadsheets write it.

Every line from the first row of numbers to the last is a row, unless it is a comment. A column at either edge
holds labels if it is words or counts the rows. Other numbers there need two of three signs: a title such as
"label", values like labels, and being out of place, by their size or as one more than N. Any other cell must be
a number.
"""

import re
from collections import Counter
from dataclasses import replace
from itertools import chain, dropwhile, filterfalse, islice
from pathlib import Path

import numpy as np
import webencodings

from ..arrays import Array
from .cells import Row, counts_up, number, numbers, rows_of, separator_of
from .contents import LABEL_NAMES, MOST_LISTED, NO_ROWS, Entry

SUFFIXES = (".csv", ".tsv", ".txt", ".dat")
SAMPLED_CELLS = 64
LIKE_NUMBER = re.compile(r"[-+−(\[]*\.?\d")
LABEL_TITLE = re.compile(r"|names?|labels?|index|id|unnamed: 0", re.IGNORECASE)
EMPTY_CELLS = re.compile(r'[,;\t]{2,}|""')
PART_TITLE = re.compile(r"(?<![a-z])(?:(?P<real>re|real)|(?P<imag>im|imag|imaginary))(?![a-z])")


def text_of(path: Path) -> str:
    """UTF-8, or the UTF-16 that a spreadsheet's Unicode Text and PowerShell's > write."""
    return webencodings.decode(path.read_bytes(), "utf-8")[0]


def read_table(path: Path, length: int = 0) -> list[Entry]:
    """The numbers, named after the file, and their labels; or a file's words. `length` is N, if it is known."""
    text = text_of(path)
    rows = list(rows_of(text, separator_of(text)))
    # Each row votes for its length with its numbers, so titles and comments have no say.
    votes = Counter[int]()
    for _, cells in rows:
        if count := _attempts(cells[:SAMPLED_CELLS]):
            votes[len(cells)] += count
    width = max(votes, key=votes.__getitem__, default=0)
    is_list = LABEL_NAMES.search(path.stem.lower()) and (width <= 2 or len(rows) == 1)
    if is_list or 3 * votes.total() <= sum(sum(map(bool, cells[:SAMPLED_CELLS])) for _, cells in rows):
        # A header alone, or numbers in a form that is not understood, were meant to be a table.
        is_meant = len(rows) <= 1 or len(re.findall(r"\d+", text)) > 16
        fault = NO_ROWS if path.suffix.lower() in (".csv", ".tsv") else "there are only words"
        return [Entry(path.stem, np.array(_words(text), str), fault if is_meant and not is_list else "")]

    header, table = _table(rows, width, length)
    if not table:
        return [Entry(path.stem, np.empty(0), NO_ROWS)]
    entries = _entries(path.stem, header, table, width, length)
    if (
        gap := _empty_row(text, table[0].line - (len(header) > 2 and counts_up(header[1:])), table[-1].line)
    ) and not entries[0].fault:
        fault = f"line {gap} has only empty cells, as a row of NaN is written. Fill it in or delete it"
        entries[0] = replace(entries[0], fault=fault)
    used = {row.line for row in table}
    skipped = [str(row.line) for row in rows if row.line not in used and row.cells != header]
    note = f"skipped line {', '.join(skipped[:MOST_LISTED])}" + ", …" * (len(skipped) > MOST_LISTED)
    return [replace(entries[0], note=note) if skipped else entries[0], *entries[1:]]


def _empty_row(text: str, first: int, last: int) -> int:
    """The first line among the rows that has separators and nothing else. Skipping it would shift the indices."""
    lines = enumerate(text.splitlines()[first - 1 : last], first)
    return next((line for line, cells in lines if EMPTY_CELLS.fullmatch(cells)), 0)


def _attempts(cells: list[str]) -> int:
    """How many are numbers, or attempts at one."""
    others = list(filterfalse(LIKE_NUMBER.match, cells))
    return len(cells) - len(others) + (_count(others) if others else 0)


def _count(cells: list[str]) -> int:
    return sum(number(cell) is not None for cell in cells[:SAMPLED_CELLS])


def _words(text: str) -> list[str]:
    """One a line; or all of a single line; or of a table, the first column that is no index."""
    for separator in ";\t,\0":
        rows = [row.cells for row in rows_of(text, separator)]
        table = [cells for cells in rows if len(cells) > 1]
        if len(rows) == len(table) == 1:
            return rows[0]
        if 2 * len(table) > len(rows):
            indexed = [cells[1] for cells in table if number(cells[0]) is not None]
            return indexed or [cells[0] for cells in table]
    return [cells[0] for cells in rows]


def _is_full(cells: list[str], width: int) -> bool:
    """Whether it has the numbers of a row, and not the few that a title may have."""
    found = (cell for cell in cells[-width:][:SAMPLED_CELLS] if number(cell) is not None)
    return next(islice(found, 0 if len(cells) == width else 3, None), None) is not None


def _is_comment(cells: list[str], width: int) -> bool:
    """A label may begin with # or % too. Then a row of numbers follows it, and it is no number itself."""
    if not cells[0].startswith(("#", "%")) or number(cells[0]) is not None:
        return False
    bare = cells[0].lstrip("#% ")
    is_label = bare.isalnum() and " " not in cells[0]
    if not is_label and (number(bare) is not None if bare else len(cells) > width):
        return True
    return 2 * _count(cells[1:]) <= len(cells[1:SAMPLED_CELLS]) or not _is_full(cells, width)


def _table(rows: list[Row], width: int, length: int) -> tuple[list[str], list[Row]]:
    """The header and the rows, without titles, comments, footers and totals."""
    lines = [row for row in rows if not _is_comment(row.cells, width)]
    full = [row.line for row in lines if _is_full(row.cells, width)]
    if not full:
        return [], []
    # A row that was cut short, or ran on to the end from an open quote, is no footer.
    below = [row for row in lines if row.line > full[-1]]
    last = max([full[-1], *(line for line, cells in below if _count(cells) > 1 or "\n" in cells[-1])])
    above = [cells for line, cells in lines if line < full[0] and abs(len(cells) - width) <= 1]
    comments = [_uncommented(cells) for line, cells in rows if line < full[0]]
    # Rows of units or of group names may lie beside the titles, but those repeat themselves.
    fitting = above or [cells for cells in comments if len(cells) == width]
    header = max(reversed(fitting), key=lambda cells: (len(cells) == width, len(set(cells))), default=[])
    table = [row for row in lines if full[0] <= row.line <= last and row.cells != header]
    if _is_header(table, is_spare=len(table) - 1 == length != width):
        header, table = table[0].cells, table[1:]
    return header, table[:-1] if _ends_in_totals(table) else table


def _is_header(table: list[Row], *, is_spare: bool) -> bool:
    """Whether the first row of numbers is titles. pandas numbers the columns, after an empty corner."""
    first, below = table[0].cells, [row.cells for row in table[1:SAMPLED_CELLS]]
    titles = list(dropwhile(lambda cell: number(cell) is None, first))
    has_corner = not first[0] and all(cells[0] for cells in below)
    if counts_up(titles) and len(titles) > 2:
        return True
    others = [cell for cells in below for cell in cells[-len(titles) :][:SAMPLED_CELLS]]
    return _are_labels(titles) and (has_corner or is_spare or _stand_out(titles, others))


def _stand_out(cells: list[str], others: list[str]) -> bool:
    """Whether they reach far beyond the other values, as 10, 20, 30 do beside phases."""
    largest, usual = (max((abs(number(cell) or 0) for cell in some), default=0) for some in (cells, others))
    return len(others) > 16 and largest > 2 * usual > 0


def _uncommented(cells: list[str]) -> list[str]:
    return cells[1:] if cells[0] in ("#", "%") else [cells[0].removeprefix("# "), *cells[1:]]


def _ends_in_totals(table: list[Row]) -> bool:
    """A code vector may be labeled "total" too, so the columns must also add up."""
    if len(table) < 2 or not re.fullmatch(r"(grand )?totals?:?|sum", table[-1].cells[0].lower()):
        return False
    _, *columns = zip(*(row.cells[:SAMPLED_CELLS] for row in table), strict=False)
    sums = [(sum(number(cell) or 0 for cell in terms), number(total)) for *terms, total in columns]
    return all(total is None or abs(added - total) <= 0.01 * len(table) for added, total in sums)


def _are_labels(cells: list[str]) -> bool:
    """Whether they could be names and are unlike components: all different, and whole or in order."""
    if len(set(cells)) < len(cells):
        return False
    values = numbers(cells)
    finite = values[np.isfinite(values)].real.tolist()
    # A few components may be in order by chance, but are seldom round as well.
    is_telling = len(finite) > 7 or (len(finite) > 2 and all(round(value, 2) == value for value in finite))
    is_sorted = is_telling and sorted(finite) in (finite, finite[::-1])
    is_whole = all(value.is_integer() for value in finite) and not {*cells} <= {"1", "-1", "1.0", "-1.0"}
    return is_whole or is_sorted


def _entries(name: str, header: list[str], table: list[Row], width: int, length: int) -> list[Entry]:
    faults = [
        f"line {line} has {len(cells)} values, where the others have {width}"
        for line, cells in table
        if len(cells) != width
    ]
    width = max(width, len(header))
    rows = [cells + [""] * (width - len(cells)) if len(cells) < width else cells for _, cells in table]
    # R leaves out the title of the first column.
    header = [""] * (width - len(header)) + header if header else []
    kept, labels = list(range(width)), list[str]()
    for edge in (0, -1):
        while len(kept) > 1:
            column, title = [cells[kept[edge]] for cells in rows], header[kept[edge]] if header else ""
            is_titled = bool(header and LABEL_TITLE.fullmatch(title))
            is_index = counts_up(column) and (len(column) > 2 or is_titled)
            # Where the header numbers the components, a column without a number holds none.
            is_index |= number(title) is None and len(header) > 3 and counts_up(header[kept[0] + 1 :])
            # An empty column under a title of its own has lost its values.
            is_words = 2 * _count(column) < len(column[:SAMPLED_CELLS]) and (
                any(column) or is_titled or not header
            )
            others = [
                cells[at] for at in kept[:SAMPLED_CELLS] if at != kept[edge] for cells in rows[:SAMPLED_CELLS]
            ]
            is_spare = len(kept) - 1 == length != len(table) or _stand_out(column, others)
            if not (is_words or is_index or is_titled + is_spare + _are_labels(column) >= 2):
                break
            if any(column) and not counts_up(column) and (is_titled or not labels):
                labels = column
            kept.pop(edge)

    values = numbers(list(chain.from_iterable(cells[kept[0] : kept[-1] + 1] for cells in rows)))
    values = values.reshape(len(rows), len(kept))
    for row, at in np.argwhere(~np.isfinite(values))[:1]:
        cell = rows[row][kept[at]]
        found = f"holds '{cell[:30]}', which is not a finite number" if cell else "is empty"
        faults.append(f"line {table[row].line}, column {kept[at] + 1} {found}")
    titles = [header[at] for at in kept if header]
    values = _joined(values if np.nan_to_num(values.imag).any() else values.real, titles)
    texts = [words for words in (labels, titles) if len(words) > 1 and not counts_up(words)]
    return [
        Entry(name, values.squeeze(), faults[0] if faults else ""),
        *(Entry(f"{name} labels", np.array(words)) for words in texts),
    ]


def _joined(values: Array, titles: list[str]) -> Array:
    """Columns that are titled as real and imaginary parts, in turn, become complex."""
    parts = [found and found.lastgroup for found in (PART_TITLE.search(title.lower()) for title in titles)]
    if len(parts) == values.shape[1] and parts == ["real", "imag"] * (len(parts) // 2):
        return values[:, ::2] + 1j * values[:, 1::2]
    return values
