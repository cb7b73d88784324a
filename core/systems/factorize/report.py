"""What is said about a user's problem and run: in the window's panels, and as JSON."""

import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, starmap, zip_longest
from typing import Any

from ...arrays import evolve
from ...diagnosis.findings import Finding, Review
from ...diagnosis.survey import Likeness, notes_on
from ...engine.readings import Outcome, Verdict
from ...files.contents import NOT_READ
from ...files.roles.questions import MOST_ANSWERS
from ...resonator.capacity import MOST_ESTIMATED, capacity, dimension_for
from ...resonator.exhaustive import ExhaustiveCheck
from ...resonator.grids import Product
from ...resonator.problem import Problem
from ...resonator.rule import classic_rule
from ...resonator.settings import SearchSettings
from ...resonator.state import Census
from ...resonator.sums import SumExplainer
from ...resonator.verdict import factors_of
from ...resonator.verification import LEAD, NEGLIGIBLE
from ...vectors.algebra import similarity
from ...vectors.models.modular import Modular
from .case import Case

# A smaller share of the power that is left unexplained gets no note.
WORTH_TELLING = 0.01
# In entries. A point that is farther from its nearest entry lies outside the codebook.
NEAREST = 0.505
# Similarities of two products. The second is above the side lobes of a grid's kernel.
OVERLAPPING, NEAR_ON_A_GRID = 0.6, 0.3
EXACT_SUM = 1 - 1e-7


@dataclass(frozen=True)
class Load:
    """The number of combinations, and how many can be searched within the budget of iterations."""

    combinations: float
    classic: float
    ours: float
    rule: str
    """The name of ours."""


@dataclass(frozen=True)
class Report:
    """A reading: where our own search stands, and all that it and the survey have noted on the problem."""

    verdict: Verdict
    headline: str
    text: str
    notes: tuple[Finding, ...]
    load: Load | None
    likenesses: tuple[Likeness, ...]
    replaying: bool = False
    """Whether the cursor is on one of their states."""


def with_products(
    outcome: Outcome, explainer: SumExplainer, products: tuple[Product, ...], scale: float, *, has_ended: bool
) -> tuple[Outcome, tuple[Finding, ...]]:
    """The outcome of the first search, with all that explaining away has added. `scale` is the user's own."""
    if not products:
        return outcome, ()
    weights = [float(f"{abs(weight) * scale:.4g}") for weight in explainer.fit(products).weights.tolist()]
    ranked = sorted(zip(weights, products, strict=True), key=lambda pair: (-pair[0], pair[1].indices))
    # A product that only stood in for later ones is left with no weight.
    ranked = [
        (weight, product) for weight, product in ranked if weight >= math.sqrt(NEGLIGIBLE) * ranked[0][0]
    ]
    explained, strongest = explainer.explained(products), ranked[0][1]
    places = [_Place(explainer, product, weight / scale, explained) for weight, product in ranked]
    notes = [note for place in places for note in place.notes(has_ended)]
    details = {
        **outcome.details,
        "similarity": round(explainer.verifier.check(strongest.indices).similarity, 4),
        "factors": factors_of(explainer.whole, strongest.indices),
        **places[0].as_json(ranked[0][0], only=("weight", "positions")),
        "explained": round(explained, 4),
    }
    found = f"{len(ranked)} products, {explained:.0%} explained" if len(ranked) > 1 else places[0].named
    if len(ranked) > 1:
        details["products"] = [
            place.as_json(weight) for (weight, _), place in zip(ranked, places, strict=True)
        ]
        terms = " + ".join(
            f"{weight:.2g} ({place.brief})" for (weight, _), place in zip(ranked, places, strict=True)
        )
        notes.insert(0, Finding("sum", f"A sum of {len(ranked)} products", f"The composite is {terms}."))
        outcome = replace(outcome, headline=f"Solved: {found}")
    elif explained > 0.5:
        notes += _turn(explainer, complex(explainer.fit(products).weights[0]))
    overlapping = _overlap(explainer, [product for _, product in ranked]) if explained < EXACT_SUM else ()
    notes[:0] = overlapping
    if overlapping or not all(place.is_certain for place in places):
        verdict: Verdict = "partial" if has_ended else "searching"
        outcome = replace(
            outcome, verdict=verdict, headline=f"{'Partial' if has_ended else 'Locating'}: {found}"
        )
    if has_ended and 1 - explained > WORTH_TELLING:
        text = (
            f"{1 - explained:.0%} of the composite's power is in no product that was found. It may be noise, "
            "the trace of normalizing a sum, or a product of other code vectors."
        )
        notes.append(Finding("remainder", "Part of it is unexplained", text))
    return evolve(outcome, details=details), tuple(notes)


def _turn(explainer: SumExplainer, weight: complex) -> tuple[Finding, ...]:
    """The search is blind to the composite's overall sign or phase."""
    if weight == 1:
        return ()
    algebra = explainer.verifier.algebra
    if isinstance(algebra, Modular) and (shift := round(cmath.phase(weight) / math.tau * algebra.modulus)):
        text = (
            f"The composite is the sum of the code vectors that were found, plus {shift % algebra.modulus}."
        )
        return (Finding("opposite", "A constant was added", text),)
    text = "The product of the code vectors that were found is the opposite of the composite."
    return (Finding("opposite", "The sign is reversed", text),) * (weight.real < -0.99 * abs(weight))


def _overlap(explainer: SumExplainer, products: Sequence[Product]) -> tuple[Finding, ...]:
    """Products that are alike can stand in for others, so only an exact sum of them is trusted."""
    vectors = map(explainer.verifier.grids.vector, products) if len(products) > 1 else ()
    likeness = max(starmap(similarity, combinations(vectors, 2)), default=0)
    if likeness < (NEAR_ON_A_GRID if explainer.verifier.grids.steps else OVERLAPPING):
        return ()
    text = (
        f"Two of the products have similarity {likeness:.2f}. Other products near them may explain the composite "
        "as well, so their number and their entries are not certain."
    )
    return (Finding("overlap", "The products overlap", text),)


class _Place:
    """Where a product lies along the codebooks of fractional powers, and how well that is known."""

    def __init__(self, explainer: SumExplainer, product: Product, weight: float, explained: float) -> None:
        self.factors, self.product = explainer.whole.resonator.factors, product
        grids = explainer.verifier.grids
        self.spreads = grids.spreads(weight**2 / max(1 - explained, 1e-9)) if grids.steps else {}
        self.positions = [
            index + offset for index, offset in zip(product.indices, product.offsets, strict=True)
        ]
        self.is_certain = all(
            spread < 0.5 / LEAD and abs(product.offsets[at]) <= NEAREST for at, spread in self.spreads.items()
        )

    @property
    def named(self) -> str:
        return ", ".join(
            f"{factor.name} ≈ {self.positions[at]:.1f}" if at in self.spreads else f"{factor.name} = {label}"
            for at, (factor, label) in enumerate(zip(self.factors, self._labels, strict=True))
        )

    @property
    def brief(self) -> str:
        parts = zip(self._labels, self.positions, self.product.offsets, strict=True)
        return ", ".join(f"≈ {position:.1f}" if offset else label for label, position, offset in parts)

    @property
    def _labels(self) -> list[str]:
        return [factor.labels[at] for factor, at in zip(self.factors, self.product.indices, strict=True)]

    def as_json(self, weight: float, only: tuple[str, ...] = ()) -> dict[str, Any]:
        fields = {"indices": list(self.product.indices), "labels": self._labels, "weight": weight}
        if self.spreads:
            fields["positions"] = [round(float(at), 2) for at in self.positions]
        return {key: value for key, value in fields.items() if key in only or not only}

    def notes(self, has_ended: bool) -> Iterator[Finding]:
        for at, spread in self.spreads.items():
            name, position, last = self.factors[at].name, self.positions[at], len(self.factors[at].labels) - 1
            if self.product.offsets[at]:
                where = f"between entries {math.floor(position)} and {math.ceil(position)}"
                if not 0 < position < last:
                    where = "before the first entry" if position < 0 else f"beyond the last entry, {last}"
                text = f"{name} lies {where}, at {position:.2f}, so no code vector matches it fully."
                yield Finding("off-grid", f"{name} lies off the grid's points", text)
            if has_ended and spread >= 0.5 / LEAD:
                text = (
                    f"{name} lies at {position:.1f} ± {spread:.1g} entries. What is unexplained leaves the nearest "
                    "entry open."
                )
                yield Finding("uncertain", f"{name} is known only roughly", text)


def existence(exhaustive: ExhaustiveCheck, census: Census) -> tuple[Finding, ...]:
    """What the check beside the search has shown so far."""
    if census.solution_exists:
        return (Finding("exists", "A solution exists", "A separate check of the combinations met one."),)
    if exhaustive.proves_none(census):
        text = (
            f"A separate check of every combination finds none above chance (the best has {census.best:.2f}), "
            "so this search cannot succeed. Was a codebook regenerated after encoding?"
        )
        return (Finding("hopeless", "No solution exists", text),)
    return ()


class Reporter:
    def __init__(
        self, settings: SearchSettings, problem: Problem, case: Case, correlations: Sequence[float] | None
    ) -> None:
        self.problem, self.case = problem, case
        dimension, factors, budget = len(problem.composite), len(problem.codebooks), settings.max_iterations
        classic = classic_rule()
        combinations = float(math.prod(map(len, problem.codebooks)))
        bipolar, own_dimension = problem.algebra.degrees_of_freedom == 1, problem.algebra.own_dimension
        limit = partial(capacity, dimension, factors, iterations=budget, bipolar=bipolar)
        is_known = factors <= MOST_ESTIMATED
        self.load = Load(combinations, limit(classic), limit(settings), settings.rule) if is_known else None
        self.likenesses = tuple(starmap(Likeness, zip_longest(problem.codebooks, correlations or ())))
        self.notes = (*notes_on(problem, self.likenesses), *case.notes)
        if self.load and combinations > self.load.classic:
            text = (
                f"{combinations:,.0f} combinations are about {combinations / self.load.classic:,.1f} times what the "
                f"classic rule can search at N = {own_dimension(dimension):,}. It needs N ≥ "
                f"{own_dimension(dimension_for(combinations, factors, classic, budget, bipolar=bipolar)):,}."
            )
            self.notes += (Finding("overload", "Beyond the classic capacity", text),)

    def report(self, ours: Outcome, notes: tuple[Finding, ...] = (), *, replaying: bool = False) -> Report:
        evidence = ours.evidence[:1] if ours.verdict == "solved" else ours.evidence[-1:]
        text = " ".join((*evidence, ours.advice)).strip()
        if ours.verdict == "no-solution" or ours.details.get("chance", 0) > 0.01:
            notes += (self._doubt(),)
        return Report(
            ours.verdict, ours.headline, text, notes + self.notes, self.load, self.likenesses, replaying
        )

    def _doubt(self) -> Finding:
        """One codebook too many or too few also leaves no solution."""
        uses = self.case.uses
        used = ", ".join(use.name for use in uses if use.role == "codebook")
        spare = [use.name for use in uses if use.role == "ignored" and "codebook" in use.could_be]
        spare += [entry.name for entry in self.case.contents.entries if entry.note == NOT_READ]
        left_out = f", and not {', '.join(spare[:MOST_ANSWERS])}" if spare else ""
        text = (
            f"The codebooks were taken to be {used}{left_out}, with binding={self.problem.binding} and "
            f"values={self.case.values}. If that is wrong, set codebooks, binding or values. VTB and permutations "
            "are not supported."
        )
        return Finding("reading", "Check the reading", text)

    def _history(self, review: Review) -> dict[str, Any]:
        departure = None
        if review.departure:
            departure = {"iteration": review.departure[0], "factor": self.problem.names[review.departure[1]]}
        return {
            "iterations": len(self.case.history.estimates) - 1 if self.case.history else 0,
            "rule": review.rule,
            "ending": review.ending,
            "solved": review.solved,
            "checked": review.checked,
            "departure": departure,
        }

    def outcome(self, ours: Outcome, report: Report) -> Outcome:
        """The verdict and the factors stay ours. The findings are about their code."""
        case, review = self.case, self.case.review
        details: dict[str, Any] = {
            **ours.details,
            "findings": [
                {
                    "code": found.code,
                    "factors": [self.problem.names[factor] for factor in found.factors],
                    "iteration": found.iteration,
                    "text": f"{found.title}. {found.text}",
                }
                for found in case.findings
            ],
            "notes": [{"code": note.code, "text": note.text} for note in report.notes],
            "binding": self.problem.binding,
            "reading": {use.name: f"{use.role}: {use.reading}".strip(": ") for use in case.uses},
        }
        headline, advice = ours.headline, ours.advice or next((note.text for note in report.notes), "")
        if review:
            details["history"] = self._history(review)
        if review and report.replaying:
            theirs = (
                case.findings[0].code
                if case.findings
                else "cannot tell"
                if review.checked == "not"
                else "no fault found"
            )
            headline = f"Problem: {ours.verdict.replace('-', ' ')}. Your run: {theirs}"
            advice = ours.advice or (
                f"{case.findings[0].title}. {case.findings[0].text}"
                if case.findings
                else f"Your run {review.ending}."
            )
        return evolve(
            ours,
            headline=headline,
            advice=advice,
            details=details,
            has_faults=any(found.is_fault for found in case.findings),
        )
