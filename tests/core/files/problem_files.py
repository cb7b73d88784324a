"""A small problem to save in some format, and the answer that the file gives."""

import numpy as np

from benchmarks import planted
from tests.support import outcome

SIZES = (5, 6, 7)


def made(kind="phasor", sizes=SIZES, dimension=96):
    return planted.problem(np.random.default_rng(3), kind, dimension, sizes)


def saved(folder, **arrays):
    np.savez(folder / "p.npz", **arrays)
    return folder / "p.npz"


def answer(path, key="index", **changes):
    result = outcome(path, **changes)
    assert result.verdict == "solved"
    return [factor[key] for factor in result.details["factors"]]


def named(books):
    return dict(zip("XYZ", books, strict=True))
