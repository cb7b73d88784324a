"""The hierarchical resonator: color and place are factors of the Cartesian frame, and shape, angle and scale are
factors of the log-polar frame. Each side hands the other one vector.

    u = Λ (s ⊙ conj(ĉ ⊙ x̂ ⊙ ŷ))          p̂ = Λᵀ Σ w · shape ⊙ angle ⊙ scale
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import scipy

from ..arrays import Array, evolve, swapped
from ..engine.contract import Derivation, Factor, RandomKey
from ..engine.displays import Activations
from ..vectors.algebra import TINY, overlap, unit_rms
from ..vectors.codebooks import Codebook, DenseCodebook, FourierCodebook
from ..vectors.logpolar import ANGLES, LogPolar, ring_radii
from .backend import Backend
from .network import Resonator
from .readout import LOCK_UPDATES, one_hot, strongest, won_by
from .rule import Rule
from .stages import FactorStages
from .state import UNBIND, FactorState, Network
from .views import NetworkView, StageView, Values

SHAPE, COLOR, X, Y, ANGLE, SCALE = range(6)
# The factor along each axis of the log-polar scores.
AXES = (SHAPE, SCALE, ANGLE)
# Thousands of poses all match a little, so they need a steeper power than the rule gives the other factors.
STEEPER = 5
# A symmetric shape ties with itself at two angles, and rounding must not flip the winner between them.
TIE = 1e-3
# A winner that holds while the place is still blurred stays below this, and is not locked.
LOCK_MATCH = 0.6
# The rings within these all lie in the middle pixel or two.
SHOWN_RINGS = 30


class CosineStages(FactorStages):
    """The spectra are not whitened, so a product must be rescaled for the activations to be cosines."""

    def unbind(self, composite: Array, others: Sequence[Array], alive: Array | None = None) -> Array:
        return unit_rms(super().unbind(composite, others, alive))


class CosineResonator(Resonator):
    """For a composite that is a picture's spectrum, and so far from unit modulus."""

    def energy(self, network: Network) -> float:
        """Minus the cosine between the scene and the product of the estimates."""
        return -overlap(self.product(network), network.composite).real


class TwoFrameResonator(CosineResonator):
    """The shape's estimate is the whole posed pattern, so angle and scale are not bound in the Cartesian frame."""

    def __init__(
        self, factors: Sequence[Factor], cartesian: Sequence[Codebook], frame: LogPolar, rule: Rule
    ) -> None:
        angles = FourierCodebook(np.arange(ANGLES // 2 + 1)[None], ANGLES)
        super().__init__(
            factors,
            (*cartesian, angles, DenseCodebook(frame.scales[:, :, None])),
            rule,
            order=(X, Y, COLOR, SHAPE, ANGLE, SCALE),
            signed=True,
            stages_type=CosineStages,
            bound=(SHAPE, COLOR, X, Y),
        )

    def is_locked(self, index: int, factor: FactorState) -> bool:
        if index not in AXES:
            return super().is_locked(index, factor)
        return factor.held >= LOCK_UPDATES and bool(factor.activations[factor.winner] > LOCK_MATCH)


class Hierarchical(Backend):
    def __init__(
        self, resonator: TwoFrameResonator, frame: LogPolar, pixel: float, *, is_joint: bool
    ) -> None:
        """`pixel` is the size of one of the frame's pixels in the user's."""
        super().__init__(resonator)
        self.frame, self.pixel, self.is_joint = frame, pixel, is_joint

    def load(self, start: Network, earlier: Network | None, key: RandomKey) -> Network:
        return self._handed_back(start, self._product(start, AXES))

    def step(self, network: Network, key: RandomKey) -> tuple[Network, str]:
        """A Cartesian factor takes its five stages; a log-polar module takes one step."""
        index = self.resonator.order[network.turn]
        if index not in AXES:
            return super().step(network, key)
        unbound = self.frame.spectrum(self.frame.rings(self.patch(network)))
        network, pattern = (
            self._jointly(network, unbound) if self.is_joint else self._alone(network, unbound, index)
        )
        turn = 0 if self.is_joint else (network.turn + 1) % len(network.factors)
        network = evolve(network, turn=turn, previous=network.previous if turn else None)
        return self._handed_back(network, pattern), "factor" if turn else "iteration"

    def view(self, network: Network, iteration: int, since: int, interlude: str | None) -> NetworkView:
        return TwoFrameView(self.resonator, network, since, interlude, self)

    def derivations(self, network: Network) -> Iterator[Derivation]:
        """The shape's estimate follows from the small log-polar pattern, which is kept in its `memory` for this."""
        shape, _, _, _, *log_polar = network.factors
        if shape.memory is not None:
            yield shape.estimate, partial(self._cartesian, shape.memory)
        small = [factor.estimate for factor in log_polar]
        yield from (each for each in super().derivations(network) if not any(each[0] is own for own in small))

    def patch(self, network: Network) -> Array:
        """The scene with color and place unbound, as a picture about the origin."""
        return self.frame.patch(self.resonator.unbound(network, SHAPE).sum(axis=0))

    def _jointly(self, network: Network, unbound: Array) -> tuple[Network, Array]:
        """One module scores every (shape, scale, angle). With the network comes the pattern to hand back."""
        scores = self.frame.scores(unbound, self.frame.templates)
        shapes, scales, angles = (self._open(network, index) for index in AXES)
        allowed = shapes[:, None, None] & scales[:, None] & angles
        weights = self._sharpened(scores, allowed, network.factors[SHAPE].held)
        ranked = np.where(allowed, scores, -np.inf)
        winners = tuple(network.factors[index].winner for index in AXES)
        if not ranked[winners] >= ranked.max() - TIE:
            winners = tuple(map(int, np.unravel_index(ranked.argmax(), ranked.shape)))
        shown = beyond_mean(scores)
        for axis, index in enumerate(AXES):
            others = tuple({0, 1, 2} - {axis})
            network = _updated(network, index, shown.max(others), weights.max(others), winners[axis])
        return network, self.frame.superposed(weights)

    def _alone(self, network: Network, unbound: Array, index: int) -> tuple[Network, Array]:
        """One module unbinds the estimates of the other two, as in any resonator."""
        others = self._product(network, [other for other in AXES if other != index])
        rest = unbound * others.conj()
        # Entry 0 of the angles is the match without a further turn.
        if index == SHAPE:
            scores = scipy.fft.irfft((rest * self.frame.templates.conj()).sum(axis=1), ANGLES)[:, 0]
        elif index == SCALE:
            scores = self.frame.scores(unbound, others)[:, 0]
        else:
            scores = scipy.fft.irfft(rest.sum(axis=0), ANGLES)
        allowed = self._open(network, index)
        weights = self._sharpened(scores, allowed, network.factors[index].held)
        winner = strongest(scores, allowed)
        network = _updated(network, index, beyond_mean(scores), weights, winner)
        return network, self._product(network, AXES)

    def _product(self, network: Network, indices: Sequence[int]) -> Array:
        """The estimates of some log-polar factors, bound together. Each is a weighted mean of its code vectors."""
        product = np.ones(self.frame.templates.shape[1:], np.complex64)
        for index in indices:
            weights = network.factors[index].weights
            weights = weights / max(weights.sum(), TINY)
            if index == SHAPE:
                product *= np.tensordot(weights, self.frame.templates, 1)
            else:
                product *= (
                    (weights @ self.frame.scales)[:, None] if index == SCALE else scipy.fft.rfft(weights)
                )
        return product

    def _open(self, network: Network, index: int) -> Array:
        """True for the entries that the user's clamps and knock-outs leave."""
        size, constraints = self.resonator.codebooks[index].size, network.constraints
        if (clamp := constraints.clamps[index]) is not None:
            return one_hot(size, clamp) > 0
        allowed = constraints.allowed[index]
        return np.ones(size, bool) if allowed is None else allowed

    def _sharpened(self, scores: Array, allowed: Array, held: int) -> Array:
        rule = self.resonator.rule
        power = STEEPER * (rule.sharpening + rule.hardening * held)
        positive = np.maximum(np.nan_to_num(scores), 1e-9) * allowed
        # The floor keeps out subnormal numbers, which are a hundred times slower.
        return np.maximum(positive / positive.max(), 1e-12 ** (1 / power)) ** power * allowed

    def _cartesian(self, pattern: Array) -> Array:
        return unit_rms(self.frame.cartesian(pattern))[None]

    def _handed_back(self, network: Network, pattern: Array) -> Network:
        factors = list(network.factors)
        factors[SHAPE] = evolve(factors[SHAPE], estimate=self._cartesian(pattern), memory=pattern)
        for index in (ANGLE, SCALE):
            factors[index] = evolve(
                factors[index], estimate=self.resonator.estimate(index, factors[index].weights)
            )
        return evolve(network, factors=tuple(factors))


def beyond_mean(scores: Array) -> Array:
    """Cosines from their mean, at 0, to 1. Any bold shape in any pose matches about 0.7, which says nothing."""
    mean = scores.mean()
    return (scores - mean) / max(1 - mean, 1e-6)


def _updated(network: Network, index: int, scores: Array, weights: Array, winner: int) -> Network:
    earlier = network.factors[index]
    factor = won_by(earlier, winner, activations=scores, weights=weights)
    return evolve(network, factors=swapped(network.factors, index, factor))


@dataclass(frozen=True)
class TwoViews:
    """One picture in both frames, from 0 to 1."""

    cartesian: Array
    log_polar: Array
    """(rings, angles), from the innermost ring and counterclockwise from the right."""


@dataclass(frozen=True)
class Frames:
    heard: TwoViews
    """The scene with color and place unbound."""
    estimate: TwoViews
    """The superposition of posed shapes that is handed back."""
    radii: Array
    """Of the rings, in the user's pixels."""
    scores: Array
    """(scales, angles): how well the leading shape matches the scene in every pose, beyond its mean."""
    leader: tuple[int, int, int] | None
    """The winning shape, scale and angle."""


@dataclass
class TwoFrameView(StageView):
    """Wheels, the circuit and landscapes need all codebooks in one frame, so it has none of them."""

    backend: Hierarchical

    @property
    def position(self) -> str:
        index = self.resonator.last_stage(self.network)[0]
        if self.network.stage != UNBIND or index not in AXES:
            return super().position
        return "log-polar" if self.backend.is_joint else f"{self.resonator.names[index]} · log-polar"

    def readers(self) -> dict[type, Callable[[], Any]]:
        return {Activations: super().readers()[Activations], Frames: self._frames}

    def arrays(self) -> Values:
        return super().arrays() | {
            "heard, Cartesian": lambda: self._frames().heard.cartesian,
            "heard, log-polar": lambda: self._frames().heard.log_polar,
            "log-polar shapes": lambda: self.backend.frame.templates,
        }

    def _frames(self) -> Frames:
        frame, factors = self.backend.frame, self.network.factors
        patch = np.nan_to_num(self.backend.patch(self.network))
        scores = frame.scores(frame.spectrum(frame.rings(patch)), frame.templates[factors[SHAPE].winner])
        leader = factors[SHAPE].winner, factors[SCALE].winner, factors[ANGLE].winner
        return Frames(
            self._two_views(patch),
            self._two_views(np.nan_to_num(frame.patch(factors[SHAPE].estimate[0]))),
            ring_radii()[-SHOWN_RINGS:] * frame.radius * self.backend.pixel,
            np.nan_to_num(beyond_mean(scores)).clip(0, 1),
            leader if factors[SHAPE].held else None,
        )

    def _two_views(self, patch: Array) -> TwoViews:
        patch = np.maximum(patch, 0) / max(patch.max(), TINY)
        return TwoViews(patch, (self.backend.frame.rings(patch) / ring_radii()[:, None])[-SHOWN_RINGS:])
