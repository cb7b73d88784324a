"""Where learning stands."""

from dataclasses import dataclass

from ...engine.contract import State
from .coding import Baseline
from .learning import Learner, Temper, temper_at

BATCHES = 10
"""In a round."""
# Every fourth start has no prior on s, which misleads where the poses go all round the torus.
WITHOUT_PRIOR = 4


@dataclass(frozen=True)
class Attempt:
    """What a finished start arrived at."""

    learner: Learner
    error: float


@dataclass(frozen=True, kw_only=True)
class LieState(State):
    learner: Learner
    baseline: Baseline
    error: float
    plain_error: float
    """Both on the held-out images, as of the last round."""
    round: int = 0
    """How many rounds of this start are complete."""
    batch: int = 0
    """How many batches of this round are complete."""
    part: int = 0
    """How many parts of this batch, or of the stages that end a round, are complete."""
    stage: str = "start"
    """What was done last."""
    error_sum: float = 0.0
    """Over the held-out images that this round has measured so far."""
    start: int = 1
    best: Attempt | None = None
    """The best of the failed starts."""
    tick: int | None = None
    """How far the tour has come. None while learning."""

    def temper(self, rounds: int, most_pairs: int) -> Temper:
        """Where it stands in a schedule of so many rounds."""
        temper = temper_at((self.round + self.batch / BATCHES) / rounds, most_pairs)
        return temper if self.start % WITHOUT_PRIOR else temper._replace(prior=0.0)
