"""What the Lie panels share: the image, the shape and the s that the user has chosen."""

import numpy as np

from ....core.arrays import Array
from ....core.engine.contract import Profile
from ....core.systems.lie.readings import Inference, Learned, Tour
from ...shot import Pick, Request, Shot
from ..base import Panel


class Bench:
    """The picked image and shape, and the s that the user has set. None of it changes the run."""

    def __init__(self) -> None:
        self._image = 0
        self._shape: int | None = None
        self._s: Array | None = None
        self._set_at: tuple[Profile, int] | None = None
        """The system, and the tick of its tour, at which s was set."""

    def pick_image(self, index: int) -> None:
        self._image, self._shape, self._s = index, None, None

    def pick_shape(self, index: int) -> None:
        self._shape = index

    def set_s(self, s: Array, shot: Shot) -> None:
        self._s, self._set_at = s, (shot.profile, shot.frame[Tour].tick)

    def image(self, shot: Shot) -> int:
        return self._image % len(shot.frame[Learned].examples)

    def inference(self, shot: Shot) -> Inference:
        return shot.frame[Learned].inference(self.image(shot))

    def shape(self, shot: Shot) -> int:
        """The picked shape, or else the one that the picked image shows."""
        amounts = self.inference(shot).amounts
        return int(amounts.argmax()) if self._shape is None else self._shape % len(amounts)

    def s(self, shot: Shot) -> Array:
        """The user's until the tour moves on, then the tour's, and without either the picked image's."""
        tour = shot.frame[Tour]
        if self._s is not None and self._set_at == (shot.profile, tour.tick):
            return self._s
        if tour.amounts is None:
            return self.inference(shot).s
        return shot.frame[Learned].s_at(shot.eased(_tour_amounts))


def _tour_amounts(shot: Shot) -> Array:
    amounts = shot.frame[Tour].amounts
    return np.zeros(2) if amounts is None else amounts


class BenchPanel(Panel):
    needs = (Learned,)

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.bench = bench


def redraw_all(shot: Shot) -> Request:
    """After a change to the bench. Picking what is already picked repaints every panel."""
    return Pick(shot.component)
