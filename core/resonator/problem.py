"""A composite and its codebooks."""

from dataclasses import dataclass
from functools import lru_cache
from string import ascii_lowercase

import numpy as np

from ..arrays import Array
from ..engine.contract import Factor
from ..errors import InputError
from ..vectors.models.base import Algebra
from ..vectors.models.catalog import Binding, model

MOST_FACTORS = 32
LETTERS = "xyzuvwpq"
Labels = tuple[tuple[str, ...] | None, ...]


def default_names(factors: int) -> tuple[str, ...]:
    return (
        tuple(LETTERS[:factors]) if factors <= len(LETTERS) else tuple(f"x{at + 1}" for at in range(factors))
    )


@lru_cache(8)
def _factors(names: tuple[str, ...], sizes: tuple[int, ...], labels: Labels) -> tuple[Factor, ...]:
    count, initials = len(names), [name[:1].lower() for name in names]
    symbols = LETTERS if count <= len(LETTERS) else [str(at + 1) for at in range(count)]
    # In the equations, b is the composite and g the normalization.
    if count <= len(LETTERS) and len(set(initials) & set(ascii_lowercase) - set("bg")) == count:
        symbols = initials
    return tuple(
        Factor(name, symbol, words or tuple(map(str, range(size))))
        for name, symbol, size, words in zip(names, symbols, sizes, labels or (None,) * count, strict=False)
    )


@dataclass(frozen=True)
class Problem:
    composite: Array
    """(N,), encoded so that binding is the elementwise product."""
    codebooks: tuple[Array, ...]
    """(D, N) each, of the composite's type, with rows as long as a phasor vector."""
    names: tuple[str, ...]
    labels: Labels = ()
    """For each codebook, its entries' names, if the user gave any."""
    binding: Binding = "product"
    order: int = 0
    """The length of a block, or the modulus."""

    @property
    def factors(self) -> tuple[Factor, ...]:
        return _factors(self.names, tuple(map(len, self.codebooks)), self.labels)

    @property
    def algebra(self) -> Algebra:
        """Real code vectors are only as unlike as bipolar ones, even if they are stored as complex numbers."""
        is_phasor = self.composite.dtype.kind == "c" and all(book[0].imag.any() for book in self.codebooks)
        return model(self.binding, "phasor" if is_phasor else "bipolar", self.order)


def rescaled(vectors: Array, what: str, kind: type) -> tuple[Array, Array]:
    """Each vector as long as a phasor vector, and the root mean square that each had.

    The magnitudes of its components keep their proportions. Vectors that need no change are not copied.
    """
    vectors, unit = np.ascontiguousarray(vectors, np.result_type(vectors.dtype, kind)), 1.0
    with np.errstate(over="ignore", invalid="ignore"):
        powers = np.vecdot(vectors, vectors).real
    if not (powers.min() > 1e-24 and powers.max() < 1e24):
        # Their squares overflow or vanish.
        unit = float(np.abs(vectors).max()) or 1.0
        vectors = vectors / unit
        powers = np.vecdot(vectors, vectors).real
    sizes = np.sqrt(powers / vectors.shape[-1])
    if not sizes.all():
        raise InputError(f"{what} holds a vector of zeros, at index {int(sizes.argmin())}.")
    if np.abs(sizes - 1).max() > 1e-6:
        vectors = vectors / sizes[..., None]
    return vectors.astype(kind, copy=False), unit * sizes.astype(float)
