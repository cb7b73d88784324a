"""Many composites over the same codebooks at once: the debugger's stages, with a batch axis in front.

Matrix products round differently in a batch, and the search is chaotic, so a hard trial may take another
path here than alone. Under the classic rule on ±1 vectors all sums are exact, and the paths are the same.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial, reduce
from itertools import count

import numpy as np

from ...arrays import Array, evolve
from ...engine.contract import Dice
from ...engine.readings import Outcome
from ...vectors.algebra import TINY, bind
from ..resonator.bits import PackedStages, is_bipolar, packed
from ..resonator.network import Belief, Network, Restraints
from ..resonator.stages import FactorStages
from . import cycles
from .diagnosis import Diagnosis
from .judge import FAMILIAR
from .problem import Problem
from .settings import FactorizeSettings
from .state import FactorizeState
from .system import Factorizer

# Enough trials for the products to run at full speed, and few enough bytes to stay in the cache.
MOST_TRIALS, BLOCK_BYTES = 256, 600_000


def can_batch(settings: FactorizeSettings) -> bool:
    """A rule with code of its own is written for one problem, and without normalization each may diverge."""
    return not (settings.recipe.update or settings.normalization == "none" or settings.keep_running)


def factorize_batch(
    settings: FactorizeSettings, problem: Problem, composites: Array, seed: int
) -> Iterator[Outcome]:
    """The outcome for each of the (trials, N) composites, in place of the problem's own. None is audited."""
    # The system keeps sums whole if its own composite is ±1, so it is shown one that is not, if there is any.
    odd = np.flatnonzero((np.abs(composites) != 1).any(axis=1))
    system = Factorizer(settings, evolve(problem, composite=composites[odd[0] if len(odd) else 0]))
    # Large codebooks leave the cache anyway, and then it pays to read them for more trials at once.
    room = max(BLOCK_BYTES, *(book.nbytes for book in problem.codebooks))
    is_packed = system.resonator.is_whole
    most = MOST_TRIALS if is_packed else max(MOST_TRIALS // 8, min(MOST_TRIALS, room // composites[0].nbytes))
    first = seed
    for block in np.array_split(composites, -(-len(composites) // most)):
        yield from Block(system, block, first).outcomes()
        first += len(block)


@dataclass
class Rows:
    """One factor's belief in each trial that is still searching."""

    estimate: Array
    activations: Array
    weights: Array
    tiredness: Array
    winner: Array
    held: Array

    def only(self, kept: Array) -> "Rows":
        return Rows(*(array[kept] for array in vars(self).values()))


@dataclass(frozen=True)
class Snapshot:
    """A landmark for all trials. The estimates would crowd the cache, and follow from the weights."""

    iteration: int
    trials: Array
    activations: list[Array]
    weights: list[Array]


class Block:
    """Trials that advance together. One that ends is dropped, so that it costs nothing more."""

    def __init__(self, system: Factorizer, composites: Array, seed: int) -> None:
        self.system, self.settings, self.resonator = system, system.settings, system.resonator
        self.seed, trials = seed, len(composites)
        is_packed = self.resonator.is_whole
        self.stages = [PackedStages(stages) if is_packed else stages for stages in self.resonator.stages]
        self.carried = packed if is_packed else partial(np.asarray, dtype=composites.dtype)
        """Puts vectors into the form in which the stages hand them on."""
        lengths = np.sqrt(np.vecdot(composites, composites).real / composites.shape[1])
        self.composites = self.carried(composites / lengths[:, None])
        self.trials = np.arange(trials)
        """Which trial each row holds."""
        self.singles = [system.on(composite) for composite in composites]
        """The system for each trial alone, which verifies it and words its outcome."""
        starts = [
            self.resonator.start(composite, Dice(seed + trial, 0)).beliefs
            for trial, composite in enumerate(
                composites if self.settings.start == "random" else composites[:1]
            )
        ]
        self.factors = []
        for beliefs in zip(*starts * (trials // len(starts)), strict=True):
            estimate = self.carried(np.array([belief.estimate for belief in beliefs]))
            weights = np.array([belief.weights for belief in beliefs], composites.dtype)
            blanks = np.zeros_like(weights), weights, np.zeros_like(weights)
            self.factors.append(Rows(estimate, *blanks, np.zeros(trials, int), np.zeros(trials, int)))
        self.best, self.best_similarity = np.zeros((trials, len(self.factors)), int), np.zeros(trials)
        self.restarts = np.zeros(trials, int)
        self.signatures = np.full((len(cycles.SPANS), trials), np.inf, np.complex64)
        self.snapshots: list[Snapshot] = []
        """One for each of the spans in `cycles`."""
        books = system.problem.codebooks
        self.blends = [np.full(len(book), 1 / len(book), np.float32) for book in books]
        self.packed = (
            list(map(packed, (*books, composites))) if all(map(is_bipolar, (*books, composites))) else []
        )
        self.ended: dict[int, Outcome] = {}

    def outcomes(self) -> list[Outcome]:
        for iteration in count(1):
            self._iterate(iteration)
            self._judge(iteration)
            if not len(self.trials):
                break
        return [self.ended[trial] for trial in range(len(self.singles))]

    def _iterate(self, iteration: int) -> None:
        estimates, dice = [rows.estimate for rows in self.factors], Dice(self.seed, iteration)
        for index, (stages, rows) in enumerate(zip(self.stages, self.factors, strict=True)):
            others = [estimates[other] for other in self.resonator.others[index]]
            activations = stages.match(stages.unbind(self.composites, others))
            weights, tiredness = stages.select(
                activations, rows.weights, rows.tiredness, dice, None, rows.held
            )
            winner = np.abs(activations).argmax(axis=1)
            self.factors[index] = Rows(
                stages.normalize(stages.project(weights)),
                activations,
                weights,
                rows.tiredness if tiredness is None else tiredness,
                winner,
                rows.held * (winner == rows.winner) + 1,
            )
            if self.settings.order == "in-turn":
                estimates[index] = self.factors[index].estimate

    def _judge(self, iteration: int) -> None:
        decoded = np.array([rows.winner for rows in self.factors]).T
        similarity = self._similarity()
        better = similarity > self.best_similarity[self.trials]
        self.best[self.trials[better]] = decoded[better]
        self.best_similarity[self.trials[better]] = similarity[better]
        going = np.ones(len(decoded), bool)
        for row in np.flatnonzero(similarity > self.system.judge.promising).tolist():
            trial = self.trials[row]
            check = self.singles[trial].judge.verifier.check(tuple(decoded[row].tolist()))
            if check.verified:
                self.best[trial], self.best_similarity[trial] = decoded[row], check.similarity
                going[row] = False
                self._end(row, iteration, solved=True)

        periods = self._periods(iteration, going) if self.system.judge.may_repeat else {}
        is_last = iteration >= self.settings.max_iterations
        if is_last or not self.settings.patience:
            for row in np.flatnonzero(going).tolist() if is_last else periods:
                going[row] = False
                self._end(row, iteration, period=0 if self.settings.patience else periods.get(row, 0))
        else:
            idle = reduce(np.minimum, (rows.held for rows in self.factors)) > self.settings.patience
            for row in {*np.flatnonzero(idle & going).tolist(), *periods}:
                self._restart(row, iteration)
        if not going.all():
            self.trials, self.composites = self.trials[going], self.composites[going]
            self.signatures = self.signatures[:, going]
            self.factors = [rows.only(going) for rows in self.factors]

    def _similarity(self) -> Array:
        """Between each composite and the product of its winners."""
        picks, dimension = [rows.winner for rows in self.factors], self.resonator.dimension
        if self.packed:
            rows = (bits[pick] for bits, pick in zip(self.packed, (*picks, self.trials), strict=True))
            return np.abs(1 - np.bitwise_count(reduce(np.bitwise_xor, rows)).sum(axis=1) * (2 / dimension))
        product = bind(book[pick] for book, pick in zip(self.system.problem.codebooks, picks, strict=True))
        return np.abs(np.vecdot(product, self.composites)) / np.sqrt(
            np.vecdot(product, product).real * dimension + TINY
        )

    def _periods(self, iteration: int, going: Array) -> dict[int, int]:
        """The rows that have come back to a landmark, with their periods."""
        now = Snapshot(
            iteration,
            self.trials,
            [rows.activations for rows in self.factors],
            [rows.weights for rows in self.factors],
        )
        # Two factors' mean activations rule out nearly all landmarks, without comparing whole vectors.
        first, last = (np.abs(now.activations[end]) @ self.blends[end] for end in (0, -1))
        signature = first + 1j * last
        familiar = (np.abs(self.signatures - signature) < FAMILIAR).any(axis=0)
        periods = {}
        for row in np.flatnonzero(familiar & going).tolist():
            *landmarks, here = (
                self._landmark(snapshot, self.trials[row]) for snapshot in (*self.snapshots, now)
            )
            if period := cycles.period(tuple(landmarks), here):
                periods[row] = period
        self.snapshots = self.snapshots or [now] * len(cycles.SPANS)
        for place, (old, span) in enumerate(zip(self.snapshots, cycles.SPANS, strict=True)):
            if old is now or iteration - old.iteration >= span:
                self.snapshots[place], self.signatures[place] = now, signature
        return periods

    def _landmark(self, snapshot: Snapshot, trial: int) -> cycles.Landmark:
        row = np.searchsorted(snapshot.trials, trial)
        parts = zip(self.resonator.stages, snapshot.activations, snapshot.weights, strict=True)
        return cycles.Landmark(
            snapshot.iteration,
            tuple(
                belief_of(stages, activations[row], weights[row]) for stages, activations, weights in parts
            ),
        )

    def _restart(self, row: int, iteration: int) -> None:
        trial = int(self.trials[row])
        self.restarts[trial] += 1
        self.signatures[:, row] = np.inf
        fresh = self.system.fresh_start(
            self.singles[trial].problem.composite, Dice(self.seed + trial, iteration, 1)
        )
        for rows, belief in zip(self.factors, fresh.beliefs, strict=True):
            rows.estimate[row], rows.weights[row] = self.carried(belief.estimate[None])[0], belief.weights
            rows.activations[row] = rows.tiredness[row] = rows.held[row] = 0

    def _end(self, row: int, iteration: int, *, solved: bool = False, period: int = 0) -> None:
        trial, nothing = int(self.trials[row]), (None,) * len(self.factors)
        beliefs = tuple(
            evolve(
                belief_of(stages, rows.activations[row], rows.weights[row]),
                winner=int(rows.winner[row]),
                held=int(rows.held[row]),
            )
            for stages, rows in zip(self.resonator.stages, self.factors, strict=True)
        )
        state = FactorizeState(
            iteration=iteration,
            done=True,
            network=Network(self.singles[trial].problem.composite, beliefs, Restraints(nothing, nothing)),
            best=tuple(self.best[trial].tolist()),
            best_similarity=float(self.best_similarity[trial]),
            solved=solved,
            period=period,
            concluded_at=iteration if solved or period else None,
            restarts=int(self.restarts[trial]),
        )
        self.ended[trial] = Diagnosis(self.singles[trial], state).outcome("")


def belief_of(stages: FactorStages, activations: Array, weights: Array) -> Belief:
    return Belief(stages.normalize(stages.project(weights)), activations, weights)
