"""Slices of the energy E = −Re⟨b, x̂ ⊙ ŷ ⊙ ẑ⟩ / N over the entries of two factors."""

import math

import numpy as np

from ..arrays import Array
from ..engine.displays import Axis, Landscape
from ..vectors.algebra import unit_rms
from ..vectors.codebooks import DenseCodebook, FourierCodebook, fold
from .network import Resonator
from .state import Network

# Multiplications for one slice, about 3 ms. Beyond this it shows only the most active entries.
SLICE_BUDGET = 2e7


def energy_slice(resonator: Resonator, network: Network, x: int, y: int) -> Landscape:
    """E for every pair of entries of two factors, with the other factors held at their estimates.

    It has no path: the states were mixtures, and the other factors stood elsewhere, so none of them lies on it.
    """
    rest = network.composite
    for index, state in enumerate(network.factors):
        if index not in (x, y):
            rest = rest * unit_rms(state.estimate).conj()
    columns, rows, table = _pair_table(resonator, network, rest, x, y)
    first, second = network.factors[x], network.factors[y]
    winners = int(np.searchsorted(columns, first.winner)), int(np.searchsorted(rows, second.winner))
    are_shown = first.held and second.held and first.winner in columns and second.winner in rows
    return Landscape(
        -np.nan_to_num(resonator.evidence(table)) / resonator.dimension,
        Axis(columns, x),
        Axis(rows, y),
        winners=winners if are_shown else None,
        smooth=all(isinstance(resonator.codebooks[index], FourierCodebook) for index in (x, y)),
    )


def _pair_table(
    resonator: Resonator, network: Network, rest: Array, x: int, y: int
) -> tuple[Array, Array, Array]:
    """The entries shown along x and along y, and ⟨xᵢ ⊙ yⱼ, rest⟩ for each pair of them."""
    first, second = resonator.codebooks[x], resonator.codebooks[y]
    if isinstance(first, FourierCodebook) and isinstance(second, FourierCodebook):
        # Two position codebooks: all pairs at once are one 2-D FFT.
        bins = np.broadcast_arrays(second.frequencies % second.size, first.frequencies % first.size)
        spectrum = np.zeros((second.size, first.size), np.complex64)
        np.add.at(spectrum, (bins[0].ravel(), bins[1].ravel()), fold(rest, bins[0].shape))
        # On a large picture few rows hold any frequency, and few columns are searched.
        rows, table = np.unique(bins[0]), np.zeros((second.size, len(first.searched)), np.complex64)
        table[rows] = np.fft.ifft(spectrum[rows], norm="forward")[:, first.searched]
        return first.searched, second.searched, np.fft.ifft(table, axis=0, norm="forward")[second.searched]

    pairs = SLICE_BUDGET / resonator.dimension
    most = max(8, int(max(math.sqrt(pairs), pairs / max(min(first.size, second.size), 16))))
    columns, rows = (_most_active(resonator, network, index, most) for index in (x, y))
    grid = np.broadcast_to(first.vectors(columns), (len(columns), *resonator.grid))
    return columns, rows, DenseCodebook(grid).match(rest * second.vectors(rows).conj())


def _most_active(resonator: Resonator, network: Network, index: int, count: int) -> Array:
    state, codebook = network.factors[index], resonator.codebooks[index]
    entries = codebook.searched if isinstance(codebook, FourierCodebook) else np.arange(codebook.size)
    ranks = np.argsort(-resonator.evidence(state.activations)[entries])
    return np.union1d(entries[ranks[:count]], [state.winner])
