"""How trials end. A sweep's results are (trials, points, 3) integers, with a `Result` along the last axis."""

from typing import NamedTuple, get_args

import numpy as np

from ..arrays import Array
from ..engine.readings import Verdict

VERDICTS: tuple[str, ...] = get_args(Verdict)
SOLVED, OUT_OF_TIME = VERDICTS.index("solved"), VERDICTS.index("searching")
WAITING = -1
"""Every field of the result of a trial that has not been run."""
ENDINGS = {"solved": "solved", "stuck": "trapped", "cycle": "in a cycle", "searching": "out of time"}
"""The verdicts that a trial can end with, in words."""


class Result(NamedTuple):
    verdict: int
    """Its place in VERDICTS."""
    iterations: int
    right: int
    """How many factors are right."""


VERDICT, ITERATIONS, RIGHT = range(len(Result._fields))


def no_results(*shape: int) -> Array:
    return np.full((*shape, len(Result._fields)), WAITING, np.int32)


def count_done(results: Array) -> int:
    return int(np.count_nonzero(results[..., VERDICT] != WAITING))


def failed(verdicts: Array) -> Array:
    return (verdicts != SOLVED) & (verdicts != WAITING)
