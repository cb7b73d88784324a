"""The hierarchical resonator: color and place are factors of the Cartesian frame, and shape, angle and scale are
factors of the log-polar frame. Each side hands the other one vector.

    heard = Λ (s ⊙ conj(ĉ ⊙ x̂ ⊙ ŷ))          p̂ = Λᵀ Σ w · shape ⊙ angle ⊙ scale
"""

from collections.abc import Sequence

import numpy as np
from scipy import fft

from ...arrays import Array, evolve, swapped
from ...engine.contract import Dice, Event, Factor
from ...vectors.algebra import TINY, bind, overlap, unit_rms
from ...vectors.codebooks import DenseCodebook
from ..resonator.network import LOCK_UPDATES, Belief, Network, Resonator, Restraints, one_hot
from ..scene.encoding import COLOR, SHAPE, Encoding, X, Y
from ..scene.poses import ANGLES, angle_label, scale_label
from ..scene.settings import SceneSettings
from .logpolar import LogPolar, angle_at

ANGLE, SCALE = 4, 5
ORDER = (X, Y, COLOR, SHAPE, ANGLE, SCALE)
# The factor along each axis of the log-polar scores.
AXES = (SHAPE, SCALE, ANGLE)
# Thousands of poses all match a little, so they need a steeper power than the rule gives the other factors.
STEEPER = 5
# A symmetric shape ties with itself at two angles, and rounding must not flip the winner between them.
TIE = 1e-3
# A winner that holds while the place is still blurred stays below this, and is not locked.
LOCK_MATCH = 0.6


class Hierarchy(Resonator):
    """The shape's estimate is the whole posed pattern, so in the Cartesian frame angle and scale bind as 1."""

    def __init__(
        self, factors: Sequence[Factor], encoding: Encoding, frame: LogPolar, settings: SceneSettings
    ) -> None:
        posing = (
            Factor("angle", "a", tuple(angle_label(angle_at(entry)) for entry in range(ANGLES))),
            Factor(
                "scale", "m", tuple(scale_label(frame.scale_at(entry)) for entry in range(len(frame.steps)))
            ),
        )
        ones = [DenseCodebook(np.ones((len(factor.labels), 1, 1, 1), np.complex64)) for factor in posing]
        super().__init__(
            (*factors, *posing), (*encoding.codebooks, *ones), settings, order=ORDER, signed=True
        )
        self.frame, self.is_joint = frame, settings.modules == "joint"

    def start(
        self,
        composite: Array,
        dice: Dice,
        restraints: Restraints | None = None,
        priors: Sequence[Array | None] | None = None,
    ) -> Network:
        network = super().start(composite, dice, restraints, priors)
        return self._handed_back(network, self._product(network, AXES))

    def advance(self, network: Network, dice: Dice) -> tuple[Network, str, tuple[Event, ...]]:
        """A Cartesian factor takes its five stages; a log-polar module takes one step."""
        index = self.order[network.turn]
        if index not in AXES:
            return super().advance(network, dice)
        heard = self.frame.spectrum(self.frame.rings(self.heard_patch(network)))
        before = network.beliefs
        network, pattern = (
            self._jointly(network, heard) if self.is_joint else self._alone(network, heard, index)
        )
        events = tuple(
            Event("lock", f"{factor.name} locks on {factor.labels[now.winner]}")
            for factor, earlier, now in zip(self.factors, before, network.beliefs, strict=True)
            if now.locked and not earlier.locked
        )
        turn = 0 if self.is_joint else (network.turn + 1) % len(self.order)
        network = evolve(
            self._handed_back(network, pattern), turn=turn, heard=network.heard if turn else None
        )
        return network, "factor" if turn else "iteration", events

    def unbound(self, network: Network, index: int) -> Array:
        """Spectra here are not whitened, so products need scaling for activations to be cosines."""
        return unit_rms(super().unbound(network, index))

    def heard_patch(self, network: Network) -> Array:
        """The scene with color and place unbound, as a picture about the origin."""
        return self.frame.patch(self.unbound(network, SHAPE).sum(axis=0))

    def _jointly(self, network: Network, heard: Array) -> tuple[Network, Array]:
        """One module scores every (shape, scale, angle). With the network comes the pattern to hand back."""
        scores = self.frame.scores(heard, self.frame.templates)
        shapes, scales, angles = (self._open(network, index) for index in AXES)
        allowed = shapes[:, None, None] & scales[:, None] & angles
        weights = self._sharpened(scores, allowed, network.beliefs[SHAPE].held)
        ranked = np.where(allowed, scores, -np.inf)
        winners = tuple(network.beliefs[index].winner for index in AXES)
        if not ranked[winners] >= ranked.max() - TIE:
            winners = tuple(map(int, np.unravel_index(ranked.argmax(), ranked.shape)))
        shown = beyond_mean(scores)
        for axis, index in enumerate(AXES):
            others = tuple({0, 1, 2} - {axis})
            network = _believing(network, index, shown.max(others), weights.max(others), winners[axis])
        return network, self.frame.superposed(weights)

    def _alone(self, network: Network, heard: Array, index: int) -> tuple[Network, Array]:
        """One module unbinds the estimates of the other two, as in any resonator."""
        others = self._product(network, [other for other in AXES if other != index])
        unbound = heard * others.conj()
        # Entry 0 of the angles is the match without a further turn.
        if index == SHAPE:
            scores = fft.irfft((unbound * self.frame.templates.conj()).sum(axis=1), ANGLES)[:, 0]
        elif index == SCALE:
            scores = self.frame.scores(heard, others)[:, 0]
        else:
            scores = fft.irfft(unbound.sum(axis=0), ANGLES)
        allowed = self._open(network, index)
        weights = self._sharpened(scores, allowed, network.beliefs[index].held)
        winner = int(np.where(allowed, scores, -np.inf).argmax())
        network = _believing(network, index, beyond_mean(scores), weights, winner)
        return network, self._product(network, AXES)

    def _product(self, network: Network, indices: Sequence[int]) -> Array:
        """The estimates of some log-polar factors, bound together. Each is a weighted mean of its code vectors."""
        product = np.ones(self.frame.templates.shape[1:], np.complex64)
        for index in indices:
            weights = network.beliefs[index].weights
            weights = weights / max(weights.sum(), TINY)
            if index == SHAPE:
                product *= np.tensordot(weights, self.frame.templates, 1)
            else:
                product *= (weights @ self.frame.scales)[:, None] if index == SCALE else fft.rfft(weights)
        return product

    def _open(self, network: Network, index: int) -> Array:
        """True for the entries that the user's clamps and knock-outs leave."""
        size, restraints = self.codebooks[index].size, network.restraints
        if (clamp := restraints.clamps[index]) is not None:
            return one_hot(size, clamp) > 0
        allowed = restraints.allowed[index]
        return np.ones(size, bool) if allowed is None else allowed

    def _sharpened(self, scores: Array, allowed: Array, held: int) -> Array:
        power = STEEPER * (self.rule.sharpening + self.rule.hardening * held)
        positive = np.maximum(np.nan_to_num(scores), 1e-9) * allowed
        # The floor keeps out subnormal numbers, which are a hundred times slower.
        return np.maximum(positive / positive.max(), 1e-12 ** (1 / power)) ** power * allowed

    def _handed_back(self, network: Network, pattern: Array) -> Network:
        beliefs = list(network.beliefs)
        beliefs[SHAPE] = evolve(beliefs[SHAPE], estimate=unit_rms(self.frame.cartesian(pattern))[None])
        for index in (ANGLE, SCALE):
            beliefs[index] = evolve(beliefs[index], estimate=self.codebooks[index].vectors(0))
        return evolve(network, beliefs=tuple(beliefs))


def beyond_mean(scores: Array) -> Array:
    """Cosines from their mean, at 0, to 1. Any bold shape in any pose matches about 0.7, which says nothing."""
    mean = scores.mean()
    return (scores - mean) / max(1 - mean, 1e-6)


def energy(network: Network) -> float:
    """Minus the cosine between the scene and the product of the estimates."""
    return -overlap(bind(belief.estimate for belief in network.beliefs), network.composite).real


def _believing(network: Network, index: int, scores: Array, weights: Array, winner: int) -> Network:
    earlier = network.beliefs[index]
    held = earlier.held + 1 if winner == earlier.winner else 1
    locked = held >= LOCK_UPDATES and bool(scores[winner] > LOCK_MATCH)
    belief = Belief(earlier.estimate, scores, weights, winner, held, locked)
    return evolve(network, beliefs=swapped(network.beliefs, index, belief))
