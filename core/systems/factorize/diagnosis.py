"""The verdict on a factorization, its evidence, and the likely cause of a failure."""

from typing import TYPE_CHECKING

from ...engine.readings import Outcome, Verdict
from ..resonator.tools import restraints_in_words
from .capacity import capacity, dimension_for
from .state import FactorizeState
from .verify import EXACT, FALSE_ALARM, Indices

if TYPE_CHECKING:
    from .system import Factorizer

# With noise no state repeats exactly, so winners that hold this long count as a fixed point.
STUCK_AFTER = 50


class Diagnosis:
    def __init__(self, system: "Factorizer", state: FactorizeState) -> None:
        self.state, self.settings = state, system.settings
        self.resonator, self.verifier = system.resonator, system.judge.verifier
        self.impossible = system.judge.auditor.proves_none(state.audit)
        self.threshold = self.verifier.chance(FALSE_ALARM)

    def outcome(self, position: str) -> Outcome:
        state = self.state
        verdict, headline = self._verdict()
        factors = [
            {"name": factor.name, "index": index, "label": factor.labels[index]}
            for factor, index in zip(self.resonator.factors, state.best, strict=True)
        ]
        details = {"similarity": round(state.best_similarity, 4), "factors": factors, "findings": []}
        if verdict == "cycle":
            details["period"] = state.period
        iterations = state.iteration if state.concluded_at is None else state.concluded_at
        return Outcome(
            verdict, headline, iterations, tuple(self._evidence()), self._advice(), details, position
        )

    def _verdict(self) -> tuple[Verdict, str]:
        state = self.state
        if state.solved:
            return "solved", f"Solved at iteration {state.concluded_at}: {self._named(state.best)}"
        if self.impossible:
            return "no-solution", "No solution: no combination gives this composite"
        if state.diverged:
            return "stuck", "Stuck: the estimates overflowed or vanished"
        if state.period > 1:
            return "cycle", f"In a cycle of period {state.period}"
        if state.period or min(belief.held for belief in state.network.beliefs) >= STUCK_AFTER:
            return "stuck", "Stuck at a fixed point that does not verify"
        if state.done:
            return "searching", f"Still searching after {state.iteration:,} iterations"
        return "searching", f"Searching {self.verifier.combinations:,} combinations"

    def _evidence(self) -> list[str]:
        state, audit = self.state, self.state.audit
        score, combinations = state.best_similarity, self.verifier.combinations
        if state.solved and score >= EXACT:
            evidence = ["Binding the decoded code vectors gives the composite, up to sign or phase."]
            if self.verifier.chance(0.01) > 1.2:
                evidence.append(f"With N = {self.verifier.dimension}, other combinations may give it too.")
            return evidence
        if state.solved:
            return [
                f"The decoded product has similarity {score:.2f} to the composite; "
                f"chance stays below {self.threshold:.2f}.",
                "No change of one or two factors comes close to it.",
            ]
        evidence = []
        if state.iteration:
            evidence.append(
                f"The closest product so far ({self._named(state.best)}) has similarity {score:.2f}."
            )
        evidence.append(
            f"A solution must exceed {self.threshold:.2f}."
            if self.threshold < 1
            else "At this N only an exact match can be trusted."
        )
        if state.period:
            rhythm = "stopped changing" if state.period == 1 else f"repeated every {state.period} iterations"
            evidence.append(f"By iteration {state.concluded_at} the state had {rhythm}.")
        if state.restarts:
            evidence.append(f"Fresh starts so far: {state.restarts}.")
        if audit and audit.solution_exists:
            evidence.append("An exhaustive check shows that a solution exists.")
        elif audit and audit.finished:
            evidence.append(
                f"All {combinations:,} combinations were checked; the best has similarity {audit.best:.2f}."
            )
        return evidence

    def _advice(self) -> str:
        state, settings, verifier = self.state, self.settings, self.verifier
        if state.solved:
            return ""
        if self.impossible:
            return (
                "The composite was probably made with other codebooks, or is drowned in noise; "
                "check that no codebook was regenerated after encoding."
            )
        if restraints := restraints_in_words(self.resonator, state.network.restraints):
            return f"{' and '.join(restraints)}, which may rule out the solution; try Restore all."
        if settings.normalization == "none":
            return "Without normalization the estimates grow or fade without bound; try normalization=phase."
        if rival := verifier.check(state.best).rival:
            return (
                f"The match is above chance, but {self._named(rival)} does about as well: the code vectors are "
                "too alike for this noise, or the true one is missing; try a larger N or less correlated codebooks."
            )
        if state.audit and state.audit.finished and not state.audit.solution_exists:
            return "Even the best combination is too close to chance to verify; try a larger N or less noise."
        return self._advice_on_load()

    def _advice_on_load(self) -> str:
        state, settings, verifier = self.state, self.settings, self.verifier
        search = (len(verifier.codebooks), settings, settings.max_iterations)
        bipolar = not verifier.is_phasor
        load = verifier.combinations / capacity(verifier.dimension, *search, bipolar=bipolar)
        other_rule = "" if settings.sparse and settings.fatigue else ", or rule=default"
        if settings.order == "at-once" and (state.period > 1 or (state.done and load < 1.5)):
            return "Updated all at once, the factors chase each other's old estimates; try order=in-turn."
        if load >= 1.5:
            return (
                f"This search space is about {float(f'{load:.2g}'):,g} times what N = {verifier.dimension} "
                "can hold under "
                f"this rule; try N ≥ {dimension_for(verifier.combinations, *search, bipolar=bipolar)}{other_rule}."
            )
        if state.period or state.restarts:
            return f"The search fell into a trap, as it can at small N; try another start, some noise{other_rule}."
        if state.done:
            return f"The load is within reach: the run was unlucky or the input noisy; try more iterations{other_rule}."
        return ""

    def _named(self, indices: Indices) -> str:
        pairs = zip(self.resonator.factors, indices, strict=True)
        return ", ".join(f"{factor.name} = {factor.labels[index]}" for factor, index in pairs)
