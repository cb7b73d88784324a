"""Their recorded estimates as states of a resonator network, so that every panel can show them."""

import math

import numpy as np

from ...arrays import Array, evolve, swapped
from ...engine.contract import Event
from ...vectors.algebra import unit_rms
from ..resonator.network import LOCK_SHARE, LOCK_UPDATES, Belief, Network, Resonator, Restraints
from .case import Case, History


class Replay:
    """A history holds only estimates. Their similarities to the code vectors stand in for the activations."""

    def __init__(self, resonator: Resonator, history: History, case: Case) -> None:
        self.resonator, self.history, self.case = resonator, history, case
        self.last = len(history.estimates) - 1

    def start(self, composite: Array) -> Network:
        factors = range(len(self.resonator.factors))
        nothing = (None,) * len(factors)
        return Network(
            composite, tuple(self._belief(0, f, None) for f in factors), Restraints(nothing, nothing)
        )

    def advance(self, network: Network, iteration: int) -> tuple[Network, tuple[Event, ...]]:
        """The next factor takes its estimate of `iteration`."""
        factor, earlier = network.turn, network.beliefs[network.turn]
        belief, turn = self._belief(iteration, factor, earlier), (network.turn + 1) % len(network.beliefs)
        name, review = self.resonator.names[factor], self.case.review
        events = []
        if belief.locked and not earlier.locked:
            events.append(
                Event("lock", f"{name} locks on {self.resonator.factors[factor].labels[belief.winner]}")
            )
        if review and review.departure == (iteration, factor):
            events.append(Event("departure", f"{name} departs from the correct update"))
        if not turn:
            # The start has no events, so a fault that shows there is marked at the first iteration.
            events += [
                Event(f.code, f.title) for f in self.case.findings if max(f.iteration or 0, 1) == iteration
            ]
        return evolve(network, beliefs=swapped(network.beliefs, factor, belief), turn=turn), tuple(events)

    def _belief(self, iteration: int, factor: int, earlier: Belief | None) -> Belief:
        estimate = unit_rms(self.history.estimates[iteration, factor])
        activations = self.resonator.stages[factor].match(estimate)
        strengths = np.abs(activations)
        winner = int(strengths.argmax())
        held = earlier.held + 1 if earlier and earlier.winner == winner else 1
        locked = held >= LOCK_UPDATES and bool(strengths[winner] > LOCK_SHARE * np.linalg.norm(strengths))
        return Belief(estimate, activations, activations * math.sqrt(len(estimate)), winner, held, locked)

    def taken_over(self, network: Network) -> Network:
        """Their state as the start of an iteration under our rule."""
        beliefs = []
        for belief, stages in zip(network.beliefs, self.resonator.stages, strict=True):
            # An estimate of zeros would silence all the others for good.
            estimate = belief.estimate if belief.estimate.any() else np.ones_like(belief.estimate)
            beliefs.append(evolve(belief, estimate=stages.normalize(estimate)))
        return evolve(network, beliefs=tuple(beliefs), turn=0)
