"""`phasorscope.factorize`"""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import evolve
from ..core.engine.branch import Moment
from ..core.engine.contract import Dice, System, refuse_unused
from ..core.engine.readings import Outcome
from ..core.engine.run import onward
from ..core.systems.factorize import FAMILY
from ..core.systems.factorize.batch import can_batch, factorize_batch
from ..core.systems.factorize.leaping import leap
from ..core.systems.factorize.problem import SYMBOLS, Problem, Puzzle, checked
from ..core.systems.factorize.settings import FactorizeSettings
from ..core.systems.factorize.system import Factorizer
from .running import outcome_of
from .seeds import checked_seed


@dataclass(frozen=True)
class Factorization:
    """For a batch of composites, every field has one entry a trial."""

    indices: Any
    """The row of each codebook. Unless the verdict is `solved`, only the closest tuple that the search met."""
    verdict: Any
    iterations: Any
    similarity: Any
    """Between the composite and the product of those rows."""
    advice: Any
    """The likely cause of a failure, and what to try."""


def factorize(
    composite: ArrayLike, codebooks: Iterable[ArrayLike], *, seed: int = 0, **settings: Any
) -> Factorization:
    """Find the row of each (D, N) codebook whose product is the (N,) or (trials, N) composite.

    `settings` are those of `phasorscope presets factorize`, such as `rule="classic"` or `max_iterations=500`.
    A batch is searched all at once, and leaves out the exhaustive check that can say `no-solution`.
    """
    chosen = FactorizeSettings.parse(settings)
    composites, books = checked(composite, codebooks)
    vectors = np.atleast_2d(composites)
    problem = Problem(vectors[0], books, tuple(SYMBOLS[: len(books)]))
    refuse_unused(settings, Puzzle(problem))
    seed = checked_seed(seed)
    outcomes: Iterable[Outcome]
    if len(vectors) > 1 and can_batch(chosen) and type(FAMILY.build(chosen, problem)) is Factorizer:
        outcomes = factorize_batch(chosen, problem, vectors, seed)
    else:
        outcomes = (
            _outcome(FAMILY.build(chosen, evolve(problem, composite=vector)), seed + trial)
            for trial, vector in enumerate(vectors)
        )
    trials = []
    for outcome in outcomes:
        indices = tuple(factor["index"] for factor in outcome.details["factors"])
        trials.append(
            (indices, outcome.verdict, outcome.iterations, outcome.details["similarity"], outcome.advice)
        )
    if composites.ndim == 1:
        return Factorization(*trials[0])
    return Factorization(*map(np.array, zip(*trials, strict=True)))


def _outcome(system: System[Any], seed: int) -> Outcome:
    if type(system) is not Factorizer:
        return outcome_of(system, seed)
    end = Moment(*leap(system, Moment(0, system.start(Dice(seed, 0))), seed))
    # After a failure, the remaining steps check whether there was a solution to find.
    last: Any = deque(onward(system, seed, end), maxlen=1)[0]
    return system.observe(last)[Outcome]
