"""From a user's arrays to a problem, with the record of how they were read and what was found in them."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np

from ...arrays import Array
from ...diagnosis.findings import Finding
from ...diagnosis.review import review
from ...engine.contract import RandomKey
from ...errors import InputError
from ...files.contents import MOST_LISTED, Contents, Entry
from ...files.roles import values as meanings
from ...files.roles.assignment import Roles, assign
from ...files.roles.bindings import PRODUCT, Guess, likely_bindings, looks_like_vtb
from ...files.roles.books import require_no_lost_codebook
from ...files.roles.composite import are_columns
from ...files.roles.history import read_history
from ...files.roles.labels import factor_names, is_list_for, labels_for, words_of
from ...files.roles.orientation import Book
from ...files.roles.questions import Ambiguous
from ...files.roles.settings import ReadingSettings
from ...files.roles.uses import uses_of, uses_so_far
from ...resonator.bits import as_signs
from ...resonator.problem import Labels, default_names, rescaled
from ...resonator.searches import Searches
from ...resonator.settings import SearchSettings
from ...vectors.models.catalog import Binding, model
from .case import Case, FactorizeProblem, FactorizeSource

BRIEF_SEARCH = 60
BOUND_BY_AND = Finding(
    "zero-one-data",
    "Bits are multiplied as numbers",
    "The composite has as few ones as the AND of its factors has. Bind bits by XOR, or convert them with "
    "1 - 2 * bits before multiplying.",
)


def source_from(contents: Contents, choice: ReadingSettings) -> FactorizeSource:
    """Where the arrays can be read in several ways, the problem is empty and its case holds the question."""
    try:
        return FactorizeSource(_problem(contents, choice))
    except Ambiguous as open_point:
        if open_point.question.key == "stacking":
            for answer in open_point.question.answers:
                source = source_from(contents, choice.changed({"stacking": answer}))
                if source.problem.codebooks and _finds_a_product(source.problem):
                    return source
        case = Case(contents, uses_so_far(contents, choice), open_point.question)
        return FactorizeSource(FactorizeProblem(np.empty(0, np.float32), (), (), case=case))
    except InputError as error:
        # What could not be read may be the very thing that is missing.
        lost = [
            f"In {entry.name}, {entry.fault}"
            for entry in contents.entries
            if entry.fault and entry.fault not in str(error)
        ]
        is_all = lost and all(entry.is_unread for entry in contents.entries)
        causes = lost[:1] if is_all else [str(error), *lost[:1]]
        raise InputError(f"{contents.name}: {' '.join(causes)}") from None


class _Reading(NamedTuple):
    """The arrays under one binding, encoded and of the length of phasor vectors."""

    composite: Array
    codebooks: tuple[Array, ...]
    binding: Binding = "product"
    order: int = 0
    values: str = "numbers"
    scale: float = 1.0
    words: str = ""
    """What all the arrays hold, if that is one thing."""

    def problem(
        self, names: tuple[str, ...], labels: Labels = (), case: Case | None = None
    ) -> FactorizeProblem:
        return FactorizeProblem(self.composite, self.codebooks, names, labels, self.binding, self.order, case)

    def in_words(self, array: Array) -> str:
        return self.words or meanings.in_words(array, self.values)


def _of_signs(roles: Roles, choice: ReadingSettings) -> _Reading | None:
    """Arrays of exactly ±1 leave nothing to decide or to rescale, which is most of the cost of a short call."""
    entries = roles.composite, *(book.entry for book in roles.books)
    if choice.named_binding != "auto" or choice.values != "auto" or any(entry.fault for entry in entries):
        return None
    arrays = as_signs((roles.composite.values, *(book.rows for book in roles.books)))
    return _Reading(arrays[0], tuple(arrays[1:]), words="±1") if arrays else None


def _under(guess: Guess, roles: Roles, values: str) -> _Reading:
    composite, books = roles.composite.values, [book.rows for book in roles.books]
    binding, order = cast(Binding, guess.binding), guess.order
    if guess == PRODUCT:
        values = meanings.meaning(composite, books) if values == "auto" else values
        if values == "bits" and not any(map(meanings.are_bits, books)):
            raise InputError("Setting values=bits: no codebook holds only 0 and 1.")
        binding = "xor" if values == "bits" else binding
        composite = meanings.converted_composite(composite, books, values)
    else:
        values = "numbers"
    algebra = model(binding, order=order)
    composite, *books = (algebra.encode(meanings.converted(each, values)) for each in (composite, *books))
    kind = np.complex64 if any(map(np.iscomplexobj, (composite, *books))) else np.float32
    composite, size = rescaled(composite, roles.composite.name, kind)
    scaled = [rescaled(rows, book.name, kind) for rows, book in zip(books, roles.books, strict=True)]
    # Convolution multiplies spectra that lack the transform's factor of 1/√N.
    gain = math.sqrt(roles.composite.values.size) ** (len(books) - 1) if binding == "convolution" else 1
    scale = float(size / gain / math.prod(sizes.mean() for _, sizes in scaled))
    words = {"convolution": "convolution", "blocks": f"blocks of {order}", "modular": f"modulo {order}"}
    codebooks = tuple(rows for rows, _ in scaled)
    return _Reading(composite, codebooks, binding, order, values, scale, words.get(binding, ""))


def _settled(roles: Roles, choice: ReadingSettings) -> tuple[_Reading, tuple[Finding, ...]]:
    """Of several readings, the first under which a brief search finds a product; or the likeliest, with a doubt."""
    for entry in (roles.composite, *(book.entry for book in roles.books)):
        _require_finite(entry)
    composite, tried = roles.composite.values, []
    guesses = likely_bindings(composite, [book.rows for book in roles.books], choice)
    for guess in guesses:
        reading = _under(guess, roles, choice.values)
        if len(guesses) == 1 or _finds_a_product(reading.problem(default_names(len(roles.books)))):
            return reading, ()
        tried.append(reading)
    if looks_like_vtb(composite):
        raise InputError(
            "The composite has the singular values of a product of matrices, as vector-derived transformation binding "
            "(VTB) gives. VTB is not supported. If that is not how it was made, set binding."
        )
    first, second = (guess.binding for guess in guesses)
    text = (
        f"The values do not show how the vectors were bound, and a brief search found nothing under binding={first}, "
        f"which is used, nor under binding={second}. Set it if you know it. VTB and permutations are not supported."
    )
    return tried[0], (Finding("binding", "The binding is a guess", text),)


def _finds_a_product(problem: FactorizeProblem) -> bool:
    search = Searches(problem, SearchSettings.parse({})).on(problem.composite, BRIEF_SEARCH)
    return search.leap(search.start(problem.composite, RandomKey(0, 0)), RandomKey(0, 1), math.inf)[0].solved


def _problem(contents: Contents, choice: ReadingSettings) -> FactorizeProblem:
    roles = assign(contents, choice)
    signs = _of_signs(roles, choice)
    reading, doubts = (signs, ()) if signs else _settled(roles, choice)
    names = factor_names(roles.books, contents)
    labels = labels_for(roles.books, names, contents)
    labeling = {entry.name for entry in labels if entry}
    unused = [e for e in contents.entries if e.name not in labeling and not _lists(e, names)]
    if not choice.codebooks:
        require_no_lost_codebook(unused, [book.entry for book in roles.books])
    problem, values = reading.problem(names, tuple(map(words_of, labels))), reading.values

    is_plain = not signs and problem.binding == "product" and values == "numbers"
    bound_by_and = is_plain and meanings.multiplied_as_numbers(
        roles.composite.values, [book.rows for book in roles.books]
    )
    history = (
        read_history(roles.history, problem, values, roles.composite.values.size) if roles.history else None
    )
    reviewed = review(problem, history, values, bound_by_and) if history else None
    states = len(history.estimates) if history else 0
    case = Case(
        contents,
        uses_of(contents, roles, dict(zip(names, labels, strict=True)), reading.in_words, states),
        values=values,
        scale=reading.scale,
        notes=(*doubts, *_left_out(unused, roles.books, names)),
        findings=reviewed.findings if reviewed else (BOUND_BY_AND,) * bound_by_and,
        history=history,
        review=reviewed,
    )
    return reading.problem(names, problem.labels, case)


def _lists(entry: Entry, names: tuple[str, ...]) -> bool:
    return entry.values.shape == (len(names),) and tuple(entry.values.tolist()) == names


def composites_of(batch: Entry, problem: FactorizeProblem) -> list[tuple[Array, float]]:
    """Each vector of a batch, with its scale, read as the first was read into `problem`."""
    assert problem.case
    _require_finite(batch)
    given = np.atleast_2d(batch.values)
    given = (
        given.T
        if batch.values.ndim == 2 and are_columns(batch, list(problem.case.contents.entries))
        else given
    )
    if problem.binding in ("product", "xor"):
        rows = meanings.converted_composite(given, problem.codebooks, problem.case.values)
    else:
        rows = problem.algebra.encode(meanings.converted(given, "numbers"))
    if np.iscomplexobj(rows) and not np.iscomplexobj(problem.composite):
        raise InputError("Some composites are complex, but the first and the codebooks are real.")
    scaled, sizes = rescaled(rows, batch.name, problem.composite.dtype.type)
    return list(zip(scaled, (problem.case.scale * sizes / sizes[0]).tolist(), strict=True))


def _left_out(unused: list[Entry], books: Sequence[Book], names: Sequence[str]) -> Iterator[Finding]:
    if lost := [entry.name for entry in unused if entry.is_unread]:
        yield Finding(
            "left-out", "Not everything was read", f"Could not be read: {', '.join(lost[:MOST_LISTED])}."
        )
    for entry in unused:
        meant = [
            (book, name) for book, name in zip(books, names, strict=True) if is_list_for(entry, book, name)
        ]
        for book, name in meant:
            text = f"{entry.name} has {entry.values.size} labels for the {len(book.rows)} code vectors of {name}."
            yield Finding("left-out", "Labels that do not fit", f"{text} They are not used.")
        if not meant and entry.name.startswith("labels."):
            text = f"{entry.name} is named after none of the codebooks, {', '.join(names)}. It is not used."
            yield Finding("left-out", "Labels that do not fit", text)


def _require_finite(entry: Entry) -> None:
    if entry.fault:
        raise InputError(f"In {entry.name}, {entry.fault}.")
    # A finite sum of squares is the quickest proof.
    if entry.values.dtype.kind not in "fc" or np.isfinite(np.vdot(entry.values, entry.values)):
        return
    if not (finite := np.isfinite(entry.values)).all():
        place = np.unravel_index(finite.argmin(), finite.shape)
        what = "NaN" if np.isnan(entry.values[place]) else "infinity"
        raise InputError(f"{entry.name} holds {what}, first at index {[int(at) for at in place]}.")
