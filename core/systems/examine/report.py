"""What is said about a user's problem and run: in the window's panels, and as JSON."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ...engine.readings import Outcome, Verdict
from ..factorize.capacity import capacity, dimension_for
from ..factorize.problem import Problem
from ..factorize.settings import FactorizeSettings
from .case import MOST_ANSWERS, Case, Finding, Review
from .explaining import NEGLIGIBLE, Part, Peeler, Peeling

# A smaller share of the power that is left unexplained gets no note.
WORTH_TELLING = 0.01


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
    load: Load
    replaying: bool = False
    """Whether the cursor is on one of their states."""


class Reporter:
    def __init__(self, settings: FactorizeSettings, problem: Problem, case: Case) -> None:
        self.problem, self.case = problem, case
        dimension, factors, budget = len(problem.composite), len(problem.codebooks), settings.max_iterations
        classic = settings.changed({"rule": "classic"})
        combinations = float(math.prod(map(len, problem.codebooks)))
        bipolar = problem.composite.dtype.kind != "c"
        limit = partial(capacity, dimension, factors, iterations=budget, bipolar=bipolar)
        self.load = Load(combinations, limit(classic), limit(settings), settings.rule)
        self.notes = case.notes
        if combinations > self.load.classic:
            text = (
                f"{combinations:,.0f} combinations are about {combinations / self.load.classic:,.1f} times what the "
                f"classic rule can search at N = {dimension:,}. It needs N ≥ "
                f"{dimension_for(combinations, factors, classic, budget, bipolar=bipolar):,}."
            )
            self.notes += (Finding("overload", "Beyond the classic capacity", text),)

    def with_parts(
        self, outcome: Outcome, peeler: Peeler, peeling: Peeling
    ) -> tuple[Outcome, tuple[Finding, ...]]:
        """The outcome of the first search, with all that explaining away has added."""
        if not peeling.parts:
            return outcome, ()
        ranked = self._ranked(peeler, peeling)
        explained, strongest = peeler.explained(peeling.parts), ranked[0][1]
        notes = [note for _, part in ranked for note in self._off_grid(part)]
        details = {
            **outcome.details,
            "similarity": round(peeler.verifier.check(strongest.indices).similarity, 4),
            "factors": [
                {"name": factor.name, "index": index, "label": factor.labels[index]}
                for factor, index in zip(self.problem.factors, strongest.indices, strict=True)
            ],
            "explained": round(explained, 4),
        }
        if len(ranked) > 1:
            details["products"] = [
                {
                    "indices": list(part.indices),
                    "labels": self._labels(part),
                    "weight": float(f"{weight:.4g}"),
                }
                for weight, part in ranked
            ]
            terms = " + ".join(f"{weight:.2g} ({', '.join(self._labels(part))})" for weight, part in ranked)
            notes.insert(0, Finding("sum", f"A sum of {len(ranked)} products", f"The composite is {terms}."))
            outcome = replace(outcome, headline=f"Solved: {len(ranked)} products, {explained:.0%} explained")
        if peeling.finished and 1 - explained > WORTH_TELLING:
            text = (
                f"{1 - explained:.0%} of the composite's power is in no product that was found. It may be noise, "
                "the trace of normalizing a sum, or a product of other code vectors."
            )
            notes.append(Finding("remainder", "Part of it is unexplained", text))
        return replace(outcome, details=details), tuple(notes)

    def _ranked(self, peeler: Peeler, peeling: Peeling) -> list[tuple[float, Part]]:
        """The products with their weights on the user's own scale, the strongest first."""
        weights = [abs(weight) * self.case.scale for weight in peeler.fitted(peeling.parts)[0].tolist()]
        ranked = sorted(zip(weights, peeling.parts, strict=True), key=lambda pair: -pair[0])
        # A product that only stood in for later ones is left with no weight.
        return [(weight, part) for weight, part in ranked if weight >= math.sqrt(NEGLIGIBLE) * ranked[0][0]]

    def _labels(self, part: Part) -> list[str]:
        return [
            factor.labels[index] for factor, index in zip(self.problem.factors, part.indices, strict=True)
        ]

    def _off_grid(self, part: Part) -> list[Finding]:
        notes = []
        for factor, index, offset in zip(self.problem.factors, part.indices, part.offsets, strict=True):
            if offset:
                at = index + offset
                where = f"between entries {math.floor(at)} and {math.ceil(at)}"
                if not 0 < at < len(factor.labels) - 1:
                    where = "before the first entry" if at < 0 else "beyond the last entry"
                text = f"{factor.name} lies {where}, at {at:.2f}, so no code vector matches it fully."
                notes.append(Finding("off-grid", f"{factor.name} lies between grid points", text))
        return notes

    def report(self, ours: Outcome, notes: tuple[Finding, ...] = (), *, replaying: bool = False) -> Report:
        evidence = ours.evidence[:1] if ours.verdict == "solved" else ours.evidence[-1:]
        text = " ".join((*evidence, ours.advice)).strip()
        if ours.verdict == "no-solution":
            notes += (self._doubt(),)
        return Report(ours.verdict, ours.headline, text, notes + self.notes, self.load, replaying)

    def _doubt(self) -> Finding:
        """One codebook too many or too few also leaves no solution."""
        uses = self.case.uses
        used = ", ".join(use.name for use in uses if use.role == "codebook")
        spare = ", ".join(
            [use.name for use in uses if use.role == "ignored" and "codebook" in use.could_be][:MOST_ANSWERS]
        )
        left_out = f", and not {spare}" if spare else ""
        text = f"The codebooks were taken to be {used}{left_out}. If that is wrong, set codebooks."
        return Finding("reading", "Check the reading", text)

    def _history(self, review: Review) -> dict[str, Any]:
        departure = None
        if review.departure:
            departure = {"iteration": review.departure[0], "factor": self.problem.names[review.departure[1]]}
        return {
            "iterations": len(review.agreement),
            "rule": review.rule,
            "ending": review.ending,
            "solved": review.solved,
            "departure": departure,
        }

    def outcome(self, ours: Outcome, report: Report) -> Outcome:
        """The verdict and the factors stay ours. The findings are about their code."""
        case, review = self.case, self.case.review
        details: dict[str, Any] = {
            **ours.details,
            "findings": [
                {"code": found.code, "text": f"{found.title}. {found.text}"} for found in case.findings
            ],
            "notes": [{"code": note.code, "text": note.text} for note in report.notes],
            "reading": {use.name: f"{use.role}: {use.reading}".strip(": ") for use in case.uses},
        }
        headline, advice = ours.headline, ours.advice or next((note.text for note in report.notes), "")
        if review:
            details["history"] = self._history(review)
        if review and report.replaying:
            theirs = case.findings[0].code if case.findings else "no fault found"
            headline = f"Problem: {ours.verdict.replace('-', ' ')}. Your run: {theirs}"
            advice = ours.advice or (case.findings[0].text if case.findings else f"Your run {review.ending}.")
        return replace(
            ours, headline=headline, advice=advice, details=details, has_faults=bool(case.findings)
        )
