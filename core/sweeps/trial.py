"""One trial: the very run that the Factorize workspace makes from the same settings and seed."""

from ..engine.branch import Moment
from ..engine.contract import Dice, Experiment, Source
from ..systems.factorize import FAMILY
from ..systems.factorize.diagnosis import Diagnosis
from ..systems.factorize.leaping import leap
from ..systems.factorize.state import FactorizeState
from ..systems.factorize.system import Factorizer
from .plan import Point
from .results import VERDICTS, Result


def experiment_of(point: Point, seed: int) -> Experiment:
    name = f"{point.rule}, N = {point.dimension}, D = {point.size}, seed {seed}"
    return Experiment(FAMILY, point.settings, seed, FAMILY.pose(point.settings, seed, None), name)


class Trial:
    """The search is given the problem alone. The truth only scores its answer afterwards."""

    def __init__(self, point: Point, seed: int, source: Source | None = None) -> None:
        """Trials that differ only in their rule can share one `source`."""
        self.point, self.seed = point, seed
        self.source = source or experiment_of(point, seed).source
        self.system = Factorizer(point.settings, self.source.problem)

    def start(self) -> Moment:
        return Moment(0, self.system.start(Dice(self.seed, 0)))

    def end(self) -> FactorizeState:
        return leap(self.system, self.start(), self.seed)[1]

    def result(self, state: FactorizeState) -> Result:
        outcome, (truth,) = Diagnosis(self.system, state).outcome(""), self.source.truth
        right = sum(factor["label"] == truth[factor["name"]] for factor in outcome.details["factors"])
        return Result(VERDICTS.index(outcome.verdict), outcome.iterations, right)


def run_trial(point: Point, seed: int) -> Result:
    trial = Trial(point, seed)
    return trial.result(trial.end())
