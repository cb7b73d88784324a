"""What the window and the command line read from a model, in pixels."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ...arrays import Array
from ...engine.contract import Gauge
from ...engine.readings import Arrays
from .coding import decibels, explain, sparse_code
from .motions import UNNAMED, Motion, motions_of
from .operator import Model, matches, unit_rows, wrapped

ERROR = Gauge("error", "error", 0.0, 1.0)
POSTERIOR_SIDE = 64
TOUR_ROUNDS, TOUR_TICKS = 8, 30


@dataclass(frozen=True)
class Inference:
    """What the model makes of one image."""

    image: Array
    log_posterior: Array
    """(side, side) over s from −π, s₁ across: 0 at the peak."""
    s: Array
    amounts: Array
    """α."""
    rebuilt: Array
    error: float


class Learned:
    """A model as it stands. Successive frames share one until the model changes."""

    def __init__(self, model: Model, examples: Array, sharpness: float, *, finished: bool) -> None:
        """`model` is in pixels, `examples` are (n, height, width) of unit length, and `sharpness` is β."""
        self.model, self.examples, self.sharpness, self.finished = model, examples, sharpness, finished
        self.size = examples.shape[1], examples.shape[2]
        self.inference = lru_cache(2)(self._inference)

    @cached_property
    def templates(self) -> Array:
        """Φ: (K, height, width)."""
        return self.model.synthesize(self.model.shapes).reshape(-1, *self.size)

    @property
    def columns(self) -> Array:
        """W: (L, 2, height, width)."""
        return self.model.weights.T.reshape(-1, 2, *self.size)

    def phase_picture(self, pair: int) -> tuple[Array, Array]:
        """A pair as one complex picture: its phases, and its magnitudes from 0 to 1."""
        wave = self.columns[pair, 0] + 1j * self.columns[pair, 1]
        return np.angle(wave), np.abs(wave) / np.abs(wave).max()

    @cached_property
    def motions(self) -> tuple[Motion, Motion]:
        return motions_of(self.model, self.size) if self.finished else UNNAMED

    def s_at(self, amounts: Array) -> Array:
        """The s that is so much of each of the two motions."""
        return amounts @ np.array([motion.reach for motion in self.motions])

    def amounts_at(self, s: Array) -> Array:
        return np.linalg.solve(self.s_at(np.eye(2)).T, s)

    def transformed(self, image: Array, s: Array) -> Array:
        """T(s) applied to a (height, width) image, for s of shape (..., 2)."""
        return self.model.transform(unit_rows(image.ravel()), s).reshape(*s.shape[:-1], *self.size)

    def _inference(self, index: int) -> Inference:
        model, image = self.model, self.examples[index]
        vector = image.reshape(1, -1)
        explained = explain(model, vector)
        # Given α, the likelihood of s is that of the one shape Φα.
        mixture = unit_rows(explained.amounts @ model.shapes)
        logits = self.sharpness * matches(model.analyze(vector), mixture, model.frequencies, POSTERIOR_SIDE)
        return Inference(
            image,
            (logits - logits.max()).reshape(POSTERIOR_SIDE, POSTERIOR_SIDE),
            wrapped(explained.poses[0]),
            explained.amounts[0],
            explained.rebuilt.reshape(self.size),
            float(((vector - explained.rebuilt) ** 2).sum()),
        )

    def arrays(self) -> Arrays:
        return Arrays(
            {
                "W": lambda: self.model.weights,
                "frequencies": lambda: self.model.frequencies,
                "templates": lambda: self.templates,
                "phasors of the templates": lambda: self.model.shapes,
                "held-out images": lambda: self.examples,
            }
        )

    def details(self) -> dict[str, Any]:
        return {
            "templates": len(self.model.shapes),
            "pairs": len(self.model.frequencies),
            "motions": ", ".join(motion.name for motion in self.motions),
        }


def variables_of(model: Model, error: float) -> dict[str, Callable[[], Any]]:
    return {
        "error": lambda: error,
        "snr": lambda: decibels(error),
        "pairs": lambda: len(model.frequencies),
        "shapes": lambda: len(model.shapes),
    }


@dataclass(frozen=True)
class Tour:
    """After learning, s swings along each of its two directions in turn."""

    tick: int

    @property
    def amounts(self) -> Array | None:
        """None before and after."""
        lap, share = divmod(2 * self.tick / (TOUR_ROUNDS * TOUR_TICKS), 1)
        return np.eye(2)[int(lap)] * math.sin(2 * math.pi * share) if self.tick and lap < 2 else None


@dataclass(frozen=True, eq=False)
class Plain:
    """The baseline."""

    atoms: Array
    """(K, height, width)."""

    def rebuild(self, image: Array) -> tuple[Array, float]:
        atoms = self.atoms.reshape(len(self.atoms), -1)
        rebuilt = (sparse_code(image.reshape(1, -1), atoms) @ atoms).reshape(image.shape)
        return rebuilt, float(((image - rebuilt) ** 2).sum())


@dataclass(frozen=True)
class Progress:
    """The recorded columns `error` and `plain error` hold the past."""

    error: float
    plain_error: float
    goal: float
    """As an error."""
    span: int
    """The rounds of all starts so far, to their ends."""
