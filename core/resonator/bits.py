"""The classic rule on vectors that are exactly ±1, where every sum is a whole number and bits can stand in."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from functools import cached_property, reduce

import numpy as np

from ..arrays import Array
from ..engine.contract import RandomKey
from ..vectors.codebooks import DenseCodebook
from .stages import FactorStages

# From this many numbers on, three codebooks of floats no longer fit in a processor's second cache.
SMALLEST_PACKED = 150_000
LARGEST_SHORT = 2**15 - 1
# Half of a second cache of 1 MB.
WORDS_AT_ONCE = 64_000
SIGNS = np.array([1, -1], np.float32)
SIGN_BIT, BITS_OF_ONE = np.array(-0.0, np.float32).view(np.int32), np.array(1, np.float32).view(np.int32)


def packed(vectors: Array) -> Array:
    """The signs of (rows, N) numbers as (rows, N/64) words of bits, in which binding is XOR."""
    bits = np.packbits(vectors < 0, axis=-1)
    words = np.zeros((len(bits), -(-bits.shape[1] // 8)), np.uint64)
    words.view(np.uint8)[:, : bits.shape[1]] = bits
    return words


def unpacked(words: Array, dimension: int) -> Array:
    """One row of `packed` as ±1."""
    return SIGNS.take(np.unpackbits(words.view(np.uint8), count=dimension))


class _Integers(dict[int, int]):
    def __init__(self, vectors: Array) -> None:
        self._vectors = vectors

    def __missing__(self, row: int) -> int:
        return self.setdefault(row, int.from_bytes(np.packbits(self._vectors[row] < 0).tobytes()))


def as_integers(vectors: Array) -> Mapping[int, int]:
    """Each row's signs as one Python integer, which is the quickest way to bind and compare a single vector.

    A short search asks for few rows, so each is made when it is first needed.
    """
    return _Integers(vectors)


def is_bipolar(vectors: Array) -> bool:
    """Whether all have the bits of 1.0 but for the sign. That is told without making a copy."""
    if vectors.dtype != np.float32:
        return False
    words = vectors.view(np.int32)
    some, every = int(np.bitwise_or.reduce(words, None)), int(np.bitwise_and.reduce(words, None))
    return some & 0x7FFFFFFF == every & 0x7FFFFFFF == 0x3F800000


def as_signs(arrays: Iterable[Array]) -> list[Array]:
    """Each in 32 bits. Empty unless all hold nothing but ±1."""
    found = []
    for array in arrays:
        if array.dtype.kind not in "if" or not array.size or abs(array.item(0)) != 1:
            return []
        with np.errstate(over="ignore") if array.itemsize > 4 else nullcontext():
            found.append(np.ascontiguousarray(array, np.float32))
        if not is_bipolar(found[-1]):
            return []
    return found


class IntegerStages(FactorStages):
    """Classic stages that keep their sums exact, so that no tie is left to rounding."""

    is_integer = True

    @cached_property
    def _counts(self) -> Array:
        return np.array(self.dimension, np.float32)

    def quick(self) -> FactorStages:
        return BitStages(self)

    def select(
        self,
        activations: Array,
        previous: Array,
        adaptation: Array | None,
        key: RandomKey,
        allowed: Array | None = None,
        held: int | Array = 0,
    ) -> tuple[Array, None]:
        """w = Xᵀu, as whole numbers."""
        counts = np.rint(activations * self._counts)
        return counts if allowed is None else counts * allowed, None

    def normalize(self, projected: Array) -> Array:
        """Each sum's sign bit, on the bits of 1.0."""
        signs = projected.view(np.int32) & SIGN_BIT
        signs |= BITS_OF_ONE
        return signs.view(np.float32)


class BitStages(IntegerStages):
    """The same numbers for one ±1 vector, from less memory."""

    def __init__(self, stages: FactorStages) -> None:
        super().__init__(stages.codebook, stages.rule, stages.algebra, stages.dimension, stages.factors)
        assert isinstance(stages.codebook, DenseCodebook)
        self._rows = stages.codebook.rows
        self._is_large = self._rows.size >= SMALLEST_PACKED
        self._padding = bytes(-((self.dimension + 7) // 8) % 8)

    @cached_property
    def _words(self) -> Array:
        return np.ascontiguousarray(packed(self._rows).T)

    @cached_property
    def _shorts(self) -> Array:
        return self._rows.astype(np.int16)

    @cached_property
    def _minus_twos(self) -> Array:
        return np.full(len(self._words), -2, np.float32)

    def unbind(self, composite: Array, others: Sequence[Array], alive: Array | None = None) -> Array:
        return reduce(np.multiply, others, composite)

    def match(self, unbound: Array) -> Array:
        """Xᵀu = N − 2 · (the number of bits that differ)"""
        if not self._is_large:
            return self._rows.dot(unbound) * self._share
        words = np.frombuffer(np.packbits(np.signbit(unbound)).tobytes() + self._padding, np.uint64)
        differing = np.bitwise_count(self._words ^ words[:, None]).astype(np.float32)
        return (self._minus_twos.dot(differing) + self._counts) * self._share

    def project(self, weights: Array) -> Array:
        """In 16 bits, unless a sum could overflow them. By Cauchy and Schwarz, none exceeds √D ‖w‖."""
        if self._is_large and len(weights) * float(weights.dot(weights)) < LARGEST_SHORT**2:
            return np.einsum("d,dn->n", weights.astype(np.int16), self._shorts).astype(np.float32)
        return weights.dot(self._rows)


class PackedStages(BitStages):
    """The same numbers again for a batch, whose composites and estimates stay `packed` between the stages."""

    def unbind(self, composite: Array, others: Sequence[Array], alive: Array | None = None) -> Array:
        return reduce(np.bitwise_xor, others, composite)

    def match(self, unbound: Array) -> Array:
        words = np.ascontiguousarray(unbound.T)[:, None]
        counter = np.uint16 if self.dimension < 2**16 else np.uint32
        differing = np.zeros((self.codebook.size, len(unbound)), counter)
        stride = max(1, WORDS_AT_ONCE // differing.size)
        for first in range(0, len(words), stride):
            some = slice(first, first + stride)
            differing += np.bitwise_count(self._words[some, :, None] ^ words[some]).sum(axis=0, dtype=counter)
        return (self.dimension - 2 * differing.T.astype(np.float32, order="C")) * self._share

    def project(self, weights: Array) -> Array:
        return self.codebook.mix(weights)

    def normalize(self, projected: Array) -> Array:
        return packed(projected)
