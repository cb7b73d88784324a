"""The names of the factors and of their code vectors."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...resonator.problem import default_names
from ..contents import LABEL_NAMES, Contents, Entry
from .orientation import Book

FILLER = re.compile(r"labels?|names?|code_?books?|domains?|[\W_]")


def factor_names(books: Sequence[Book], contents: Contents) -> tuple[str, ...]:
    """The arrays' own names. Members of a stack or list take those of a list of F words, or else x, y, z."""
    names = [book.name.removesuffix(".weight").rpartition(".")[2] or book.name for book in books]
    if all(name.endswith("]") for name in names):
        lists = [
            entry.values.tolist()
            for entry in _texts(contents)
            if entry.values.shape == (len(books),) and re.search("name|factor", entry.leaf)
        ]
        names = [name.strip() for name in lists[0]] if len(lists) == 1 else list(default_names(len(books)))
    return _distinct(names)


def labels_for(books: Sequence[Book], names: Sequence[str], contents: Contents) -> list[Entry | None]:
    """For each codebook the words that are named after it, or the only ones of its size."""
    if not (lists := _word_lists(contents, len(books))):
        return [None] * len(books)
    sizes = Counter(len(book.rows) for book in books)
    found: list[Entry | None] = []
    for book, name in zip(books, names, strict=True):
        size, stems = len(book.rows), {_stem(book.name), _stem(name)}
        named = [entry for title, entry in lists if _stem(title) in stems]
        fitting = [entry for entry in named if len(entry.values) == size]
        # A file of labels may begin with a heading.
        fitting += [Entry(e.name, e.values[1:]) for e in named if len(e.values) == size + 1]
        loose = [
            entry
            for _, entry in lists
            if len(entry.values) == size
            and not entry.name.endswith(" labels")
            and entry.values.tolist() != list(names)
            and any(text.name == entry.name for text in _texts(contents))
        ]
        if len(loose) == sizes[size] == 1:
            fitting += loose
        found.append(fitting[0] if fitting else None)
    return found


def is_list_for(entry: Entry, book: Book, name: str) -> bool:
    """Whether its name says that it labels this codebook. A table's own header is no such list."""
    is_list = (
        entry.values.ndim == 1
        and LABEL_NAMES.search(entry.name.lower())
        and not entry.name.endswith(" labels")
    )
    return bool(is_list) and _stem(entry.name) in {_stem(book.name), _stem(name)}


def words_of(labels: Entry | None) -> tuple[str, ...] | None:
    return _distinct([word.strip() for word in labels.values.tolist()]) if labels else None


def _word_lists(contents: Contents, factors: int) -> list[tuple[str, Entry]]:
    """Each with the title to match it by. Those in a table of words are titled like the members of a stack."""
    lists = []
    for entry in _texts(contents):
        if entry.values.ndim == 2:
            rows = entry.values if len(entry.values) == factors else entry.values.T
            lists += [(f"[{index}]", Entry(entry.name, row)) for index, row in enumerate(rows)]
        elif entry.values.ndim == 1:
            lists.append((entry.name, entry))
    for entry in contents.entries:
        # Numbers are labels only where their name says whose, as in X_labels.
        if (
            entry.values.dtype.kind in "iuf"
            and entry.values.ndim == 1
            and LABEL_NAMES.search(entry.name.lower())
            and _stem(entry.name)
        ):
            words = np.array([f"{value:.7g}" for value in entry.values.tolist()])
            lists.append((entry.name, Entry(entry.name, words)))
    return lists


def _texts(contents: Contents) -> list[Entry]:
    return [entry for entry in contents.entries if not entry.is_numeric]


def _stem(name: str) -> str:
    """What is left of `color_names` and of `colors` is the same."""
    return re.sub(r"(?<=..)s$", "", FILLER.sub("", name.lower().removesuffix(".weight")))


def _distinct(words: list[str]) -> tuple[str, ...]:
    if all(words) and len(set(words)) == len(words):
        return tuple(words)
    counts = Counter(words)
    return tuple(word if word and counts[word] == 1 else f"{word}#{at}" for at, word in enumerate(words))
