"""The drifting eye: a packet of spikes shows too little for any one pose, so whole beliefs are carried on.

After Anderson, Ratnam, Roorda and Olshausen (2020). For each packet: blur the beliefs about x and y by the drift,
multiply each by the likelihood of the spikes under the form so far, and add the spikes, unbound by both, to the form.
"""

import math
from typing import Any

import numpy as np
import scipy

from ...arrays import Array
from ...engine.contract import Factor, RandomKey
from ...resonator.backend import Algebraic
from ...resonator.network import Factors
from ...resonator.readout import held_after
from ...resonator.rule import Rule
from ...resonator.search import Search
from ...resonator.stages import FactorStages
from ...resonator.stopping import Stopping
from ...vectors.algebra import TINY, bind, overlap, rms, unit_rms
from .alignment import Match
from .charts import Chart
from .form import BRIGHTNESS, WEIGHT, Form
from .memo import Memo
from .network import MotionResonator, factors_of, picture_of, shifts, spectrum_of
from .sight import blurring
from .state import Attempt, Found, Learned, MotionState

# Seconds a packet; an ON cell's rate in the dark in Hz, and the factor by which light raises it; and the standard
# deviation of the drift in a millisecond, in pixels.
PACKET, DARK_RATE, GAIN, DRIFT = 0.005, 10.0, 10.0, 0.2
# The form is smoothed over so many pixels, and counts as so many packets of its own mean where little is known.
SMOOTHING, DOUBT = 0.6, 1.0
# The log-likelihood ratio of the form over a blank retina: what is a lock, and the most that is carried on.
EVIDENT, MOST_EVIDENCE = 15.0, 30.0
# In pixels: the standard deviation of a belief that is still a lock.
WIDEST_BELIEF = 2.0
BELIEFS = Rule.parse({"rule": "classic", "normalization": "none"})


def cells(side: int) -> Array:
    """1 on every second pixel, where an ON and an OFF cell lie."""
    is_odd = np.arange(side, dtype=np.float32) % 2
    return np.outer(is_odd, is_odd)


def expected_spikes(brightness: Array) -> Array:
    """Of the ON and of the OFF cell in one packet."""
    return PACKET * DARK_RATE * GAIN ** np.stack([brightness, 1 - brightness])


class BeliefStages(FactorStages):
    """The weights are probabilities, and the estimate is the mean of the code vectors under them."""

    prior: Array
    nats: float
    """The log-likelihood of a match of 1."""

    def select(
        self,
        activations: Array,
        previous: Array,
        adaptation: Array | None,
        key: RandomKey,
        allowed: Array | None = None,
        held: int | Array = 0,
    ) -> tuple[Array, Array | None]:
        likelihood = self.nats * activations.real
        belief = self.prior * np.exp(np.maximum(likelihood - likelihood.max(), -40))
        belief = belief if allowed is None else belief * allowed
        return belief / belief.sum(), None

    def project(self, weights: Array) -> Array:
        return super().project(weights / max(weights.sum(), TINY))


class BeliefResonator(MotionResonator):
    def _select(self, new: dict[str, Any], index: int, factors: Factors, *rest: Any) -> None:
        """The winner is the most probable entry, which one packet's activations hardly tell."""
        super()._select(new, index, factors, *rest)
        new["winner"] = int(new["weights"].argmax())
        new["held"] = held_after(factors[index], new["winner"])


class Eye:
    searches, needs_lock = 1, False

    def __init__(self, chart: Chart) -> None:
        self.chart, self._side = chart, (side := chart.shape[0])
        self.factors: tuple[Factor, ...] = factors_of(1, side)
        self._cells, places = cells(side), np.arange(side)
        self._spreading = blurring(places, places, DRIFT * math.sqrt(PACKET / 1e-3) * 1.15)
        self._smoothing = blurring(places, places, SMOOTHING)
        # The middle entries stand for no shift.
        self._middle = bind(book.vectors(side // 2) for book in shifts(side))
        self._still = [(places == side // 2).astype(np.float32)] * 2
        self._searches = Memo[Search]()

    def attempt(self, state: MotionState, number: int, key: RandomKey) -> Attempt:
        beliefs = self._still if state.exposure.index == state.tally.origin else self._beliefs(state)
        priors = tuple(self._spreading @ belief + np.float32(1e-9) for belief in beliefs)
        patch = self.brightness(state.learned.base)
        nats = rms(self._likelihoods(state.exposure.pixels, patch))
        return Attempt(number, np.eye(3), patch, priors, nats)

    def brightness(self, form: Form) -> Array:
        """The brightness that the spikes so far suggest."""
        light, weight = (
            self._smoothing @ form.sums[plane] @ self._smoothing.T for plane in (BRIGHTNESS, WEIGHT)
        )
        return ((light + DOUBT * light.sum() / weight.sum()) / (weight + DOUBT)).clip(0, 1)

    def _likelihoods(self, spikes: Array, picture: Array) -> Array:
        """The spectrum of the spikes' log-likelihood at each shift, over that on a blank retina of the same mean.

        ln p = Σ n ln λ − λ, and each of its terms is a correlation: one spectrum bound to the other's conjugate.
        """
        blank = np.full_like(picture, picture.mean())
        contrast = spikes[0].astype(np.float32) - spikes[1]
        total = (expected_spikes(picture) - expected_spikes(blank)).sum(axis=0)
        first, second, third, fourth = map(np.fft.rfft2, (contrast, picture - blank, self._cells, total))
        table = np.fft.irfft2(math.log(GAIN) * first * second.conj() - third * fourth.conj(), picture.shape)
        return spectrum_of(table.astype(np.float32)) * self._middle

    def composite(self, pixels: Array, attempt: Attempt) -> Array:
        return unit_rms(self._likelihoods(pixels, attempt.patch))

    def resonator(self, attempt: Attempt) -> MotionResonator:
        resonator = BeliefResonator(
            self.factors, shifts(self._side), BELIEFS, signed=True, stages_type=BeliefStages
        )
        for stages, prior in zip(resonator.stages, attempt.priors, strict=True):
            assert isinstance(stages, BeliefStages)
            # Column 0 of the composite has half its power, which is slight beside all the others.
            stages.prior, stages.nats = prior, attempt.nats * 2 * resonator.dimension / self._side**2
        return resonator

    def search(self, attempt: Attempt) -> Search:
        # A second iteration would count the same spikes again.
        return self._searches.of(
            attempt.patch, lambda: Search(Stopping(Algebraic(self.resonator(attempt)), 1))
        )

    def checked(self, state: MotionState) -> tuple[Found, bool]:
        """The form is tested on spikes that it has not yet seen, so on a blank retina the evidence cannot mount."""
        network, (x_prior, y_prior) = state.search.network, state.attempt.priors
        table = picture_of(network.composite * state.attempt.nats)
        gained = float(scipy.special.logsumexp(table, b=np.outer(y_prior, x_prior)))
        evidence = min(max(state.found.evidence + gained, 0), MOST_EVIDENCE)
        places, beliefs = np.arange(self._side) - self._side // 2, np.array(self._beliefs(state))
        x, y = means = beliefs @ places
        is_narrow = bool((beliefs @ places**2 - means**2 < WIDEST_BELIEF**2).all())
        cosine = overlap(bind(factor.estimate for factor in network.factors), network.composite).real
        match = Match(cosine if math.isfinite(cosine) else 0, math.sqrt(2 * evidence), 1, 1)
        return Found(self.chart.move(x, y, 0), match, evidence > EVIDENT and is_narrow, evidence), True

    def begin(self, pixels: Array) -> Learned:
        form = self.added(None, pixels, self._still)
        return Learned(form, plain=form)

    def learn(self, state: MotionState) -> Learned:
        learned, spikes = state.learned, state.exposure.pixels
        form = self.added(learned.base, spikes, self._beliefs(state))
        return Learned(form, plain=self.added(learned.plain, spikes, self._still))

    def form(self, learned: Learned) -> Form:
        return learned.base

    def added(self, form: Form | None, spikes: Array, beliefs: list[Array]) -> Form:
        """form + s ⊙ conj(x̂ ⊙ ŷ). One pixel in four has cells, and so counts four times."""
        contrast = (spikes[0].astype(np.float32) - spikes[1]) / (PACKET * DARK_RATE * (GAIN - 1))
        motion = bind(book.mix(belief) for book, belief in zip(shifts(self._side), beliefs, strict=True))
        planes = 4 * np.stack([contrast, (contrast + self._cells) / 2, self._cells])
        unbound = np.array(
            [picture_of(spectrum_of(plane) * self._middle * motion.conj()) for plane in planes]
        )
        return Form((unbound if form is None else form.sums + unbound).astype(np.float32))

    def _beliefs(self, state: MotionState) -> list[Array]:
        weights = (np.nan_to_num(factor.weights.real) + TINY for factor in state.search.network.factors)
        return [each / each.sum() for each in weights]
