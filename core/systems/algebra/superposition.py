"""The sum s of k random phasor vectors, and the similarity Re⟨x, s⟩ / N of stored and other vectors to it."""

import numpy as np
import scipy

from ...arrays import Array
from ...vectors.algebra import random_phasors

MOST_ITEMS, ALL_ITEMS = 100, 200
COUNTS = np.arange(1, MOST_ITEMS + 1)
# An item is taken to be stored if it is nearer to 1 than to 0.
THRESHOLD = 0.5


class Superposition:
    """Arrays with one entry for each k of COUNTS."""

    def __init__(self, dimension: int, rng: np.random.Generator) -> None:
        items = random_phasors(rng, ALL_ITEMS, dimension).view(np.float32)
        self.dimension = dimension
        self.similarities = np.cumsum(items[:MOST_ITEMS] @ items.T, axis=0) / dimension
        """(k, item), of which the first k are stored."""
        stored = np.arange(ALL_ITEMS) < COUNTS[:, None]
        self.signal = self.similarities.mean(axis=1, where=stored)
        self.signal_spread = self.similarities.std(axis=1, where=stored)
        self.crosstalk = np.sqrt((self.similarities**2).mean(axis=1, where=~stored))
        self.mistakes = ((self.similarities > THRESHOLD) != stored).sum(axis=1)

        # Each other item adds the mean of N cosines of random angles, whose variance is 1/2.
        self.expected_crosstalk = np.sqrt(COUNTS / (2 * dimension))
        self.expected_spread = np.sqrt((COUNTS - 1) / (2 * dimension))
        missed = scipy.special.ndtr((THRESHOLD - 1) / np.maximum(self.expected_spread, 1e-9))
        imagined = scipy.special.ndtr(-THRESHOLD / self.expected_crosstalk)
        self.expected_mistakes: Array = COUNTS * missed + (ALL_ITEMS - COUNTS) * imagined
