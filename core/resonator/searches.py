"""The searches over one problem's codebooks, under one choice of rule and engine."""

from functools import cached_property

from ..arrays import Array
from ..vectors.codebooks import DenseCodebook
from .backend import Algebraic, Backend
from .bits import IntegerStages
from .network import Resonator
from .problem import Problem
from .search import Search
from .settings import EngineChoice, SearchSettings
from .stages import FactorStages
from .stopping import Stopping
from .verification import Verifier
from .whitening import correlation, whitener


def backend_for(resonator: Resonator, settings: EngineChoice) -> Backend:
    if settings.engine == "algebraic":
        return Algebraic(resonator)
    # Most commands never need the neurons.
    from .spiking.backend import OnCodebookNeurons, OnDendrites

    return (OnDendrites if settings.has_dendrites else OnCodebookNeurons)(resonator, settings)


class Searches:
    """Whatever depends only on the codebooks is made once, for all composites and residuals."""

    def __init__(self, problem: Problem, settings: SearchSettings, verifier: Verifier | None = None) -> None:
        """A problem that knows more about its solutions brings its own `verifier`."""
        self.problem, self.settings = problem, settings
        self.correlations = list(map(correlation, problem.codebooks)) if settings.whitening else None
        self._whiteners = (
            list(map(whitener, problem.codebooks, self.correlations)) if self.correlations else None
        )
        self.backend = self._backend(FactorStages)
        self.verifier = verifier or Verifier(problem, with_bits=self._is_classic)

    @property
    def _is_classic(self) -> bool:
        stages = self.backend.resonator.stages
        return self.settings.engine == "algebraic" and all(each.is_classic for each in stages)

    @cached_property
    def _integer_backend(self) -> Backend:
        """The classic rule on vectors of ±1 has whole-number sums, which are worth keeping exact."""
        return self._backend(IntegerStages)

    def _backend(self, stages_type: type[FactorStages]) -> Backend:
        problem = self.problem
        resonator = Resonator(
            problem.factors,
            [DenseCodebook(book) for book in problem.codebooks],
            self.settings,
            problem.algebra,
            whiteners=self._whiteners,
            stages_type=stages_type,
        )
        return backend_for(resonator, self.settings)

    def on(self, composite: Array, budget: int | None = None) -> Search:
        """A search with a `budget` of its own is a brief look: it stops at its verdict, and is not checked."""
        settings, verifier = self.settings, self.verifier.on(composite)
        backend = self._integer_backend if verifier.is_bipolar else self.backend
        return Search(
            Stopping(
                backend,
                min(budget or settings.max_iterations, settings.max_iterations),
                verifier,
                settings.patience,
                may_repeat=backend.is_exact and not settings.noise and settings.recipe.stop_on_repeat,
                keep_running=settings.keep_running and not budget,
                checks_failure=not budget,
            )
        )
