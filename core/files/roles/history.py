"""Reading a history of estimates: iterations × F × N, in whatever order of axes it was saved."""

from collections.abc import Sequence
from itertools import permutations, product

import numpy as np

from ...arrays import Array
from ...diagnosis.findings import History
from ...diagnosis.loops import LARGEST_INVERTED
from ...diagnosis.updates import Span
from ...errors import InputError
from ...resonator.problem import Problem
from ...vectors.algebra import TINY
from ..contents import Entry
from .values import RADIANS_IN, are_bits, kind_of

# Early estimates are mixed from all of their codebook, so a few of them tell which one it is.
SAMPLED_STATES = 8
# Only an order that explains this much more of the estimates' power overrules the one that they gave.
CLEARLY_BETTER = 1.2
# A start that agrees, or disagrees, with the codebooks' sums this well was made from them.
FROM_SUMS = 0.6


def read_history(entries: Sequence[Entry], problem: Problem, values: str, dimension: int) -> History:
    """`dimension` is the N of the arrays as they were given."""
    name = entries[0].name if len(entries) == 1 else entries[0].name.partition("[")[0]
    if tables := similarities_in(entries, [len(book) for book in problem.codebooks], dimension):
        return _from_similarities(tables, name, problem)
    states = _arranged(entries, name, len(problem.codebooks), dimension)
    states, broken = _finite_part(states, name)
    # Bits may really all turn 0.
    states = _whole_iterations(_filled(states, name, 2 if values == "bits" else 0))
    states, were_bits = _as_vectors(states, name, problem, values)
    estimates, peaks = _scaled(states, problem)

    sequence = _sequence(estimates, problem.codebooks)
    order = np.argsort(sequence)
    estimates, peaks = estimates[:, order], peaks[:, order]
    if (were_bits or values == "bits") and _is_mirrored(estimates, problem.codebooks):
        estimates = -estimates
    return History(estimates, peaks, sequence, were_bits, broken)


def similarities_in(entries: Sequence[Entry], sizes: Sequence[int], dimension: int) -> list[Array]:
    """Each factor's (steps, D) similarities to its code vectors, if that is what the arrays hold."""
    arrays = [entry.values for entry in entries]
    if not arrays or any(
        dimension in array.shape or len(sizes) * dimension in array.shape for array in arrays
    ):
        return []
    groupings = [arrays]
    if len({array.shape for array in arrays}) == 1:
        stack = np.stack(arrays) if len(arrays) > 1 else arrays[0]
        groupings += [list(stack.swapaxes(0, 1)), list(stack)] if stack.ndim == 3 else []
    for tables, turned in product(groupings, (False, True)):
        tables = [table.T if turned else table for table in tables]
        if [table.shape for table in tables] == [(len(tables[0]), size) for size in sizes]:
            return tables
    return []


def _from_similarities(tables: Sequence[Array], name: str, problem: Problem) -> History:
    """The mixtures of code vectors that have these similarities."""
    mixtures = []
    for table, book in zip(tables, problem.codebooks, strict=True):
        weights = table / max(np.abs(table[np.isfinite(table)]).max(initial=0), TINY)
        if len(book) <= LARGEST_INVERTED:
            weights = Span(book).least_squares(weights)
        mixtures.append(weights @ book)
    states, broken = _finite_part(np.stack(mixtures, 1), name)
    states = _filled(states if np.iscomplexobj(problem.composite) else states.real, name)
    return History(
        *_scaled(states, problem), tuple(range(len(tables))), broken=broken, were_similarities=True
    )


def _filled(states: Array, name: str, least: int = 0) -> Array:
    """A loop that stops early leaves the rest of an array of zeros unfilled."""
    filled = np.flatnonzero(states.any((1, 2)))
    if not len(filled):
        raise InputError(f"{name} holds only zeros.")
    return states[: max(filled[-1] + 1, least)]


def _scaled(states: Array, problem: Problem) -> tuple[Array, Array]:
    """Each estimate at a largest magnitude of 1, and the magnitudes that they had."""
    with np.errstate(over="ignore"):
        peaks = np.minimum(np.abs(states).max(-1), np.finfo(states.dtype).max).astype(float)
    divisors = np.maximum(peaks, np.finfo(states.dtype).tiny)[..., None].astype(states.real.dtype)
    # Multiplying is much faster than complex division, but only division gives exactly ±1.
    scaled = states * (1 / divisors) if np.iscomplexobj(states) else states / divisors
    return scaled.astype(problem.composite.dtype), peaks


def _finite_part(states: Array, name: str) -> tuple[Array, str]:
    """The states before the first NaN or infinity, and where that is."""
    spoiled = np.argwhere(~np.isfinite(states).all(-1))
    if not len(spoiled):
        return states, ""
    iteration, factor = spoiled[0]
    broken = f"{name} holds NaN or infinity from iteration {iteration} on, first in factor {factor}"
    if not iteration:
        raise InputError(f"{broken}.")
    return states[:iteration], broken


def _as_vectors(states: Array, name: str, problem: Problem, values: str) -> tuple[Array, bool]:
    """Angles as phasors and bits as signs; and whether they were bits."""
    states = states.astype(np.result_type(states.dtype, np.float32), copy=False)
    if states.shape[-1] != len(problem.composite) or (
        problem.binding == "modular" and not np.iscomplexobj(states)
    ):
        return problem.algebra.encode(states.real), False
    if np.iscomplexobj(problem.composite):
        are_angles = not np.iscomplexobj(states) and (values in RADIANS_IN or kind_of(states) == "radians")
        return np.exp(1j * RADIANS_IN.get(values, 1.0) * states) if are_angles else states, False
    if np.iscomplexobj(states) and states.imag.any():
        raise InputError(f"{name} is complex, but the composite and the codebooks are real.")
    states = states.real
    # The start may be a plain sum, where all later states are bits.
    if problem.codebooks[0].min() < 0 and are_bits(states[1:] if len(states) > 1 else states):
        return np.stack([1 - 2 * state if are_bits(state) else state for state in states]), True
    return states, False


def _arranged(entries: Sequence[Entry], name: str, factors: int, dimension: int) -> Array:
    """(T, F, N)"""
    if len({entry.values.shape for entry in entries}) > 1:
        raise InputError(f"The arrays of {name} differ in shape. Leave them out with --set history=none.")
    states = entries[0].values if len(entries) == 1 else np.stack([entry.values for entry in entries])
    if not states.size:
        raise InputError(f"{name} is empty. Leave it out with --set history=none.")
    if states.ndim == 2 and states.shape[0] == dimension != states.shape[1]:
        states = states.T
    if states.ndim == 2 and states.shape[1] in (dimension, factors * dimension):
        if states.size % (factors * dimension) == 0:
            return states.reshape(-1, factors, dimension)
    elif states.ndim == 3:
        # One array a factor is told from one array an iteration by its name.
        by_factor = len(entries) == factors and not entries[0].name.endswith("]")
        likeliest = [(1, 0, 2)] * by_factor + [(0, 1, 2), (2, 1, 0)]
        for axes in (*likeliest, *permutations(range(3))):
            if states.transpose(axes).shape[1:] == (factors, dimension):
                return states.transpose(axes)
    raise InputError(
        f"{name} is {Entry(name, states).shape_in_words}, but a history of this problem is iterations × {factors} × "
        f"{dimension}. Leave it out with --set history=none."
    )


def _whole_iterations(states: Array) -> Array:
    """A history that was saved after every factor's update, rather than every iteration, is thinned."""
    factors = states.shape[1]
    opening = states[: 4 * factors + 1]
    changed = (opening[1:] != opening[:-1]).any(-1)
    if len(changed) < factors or changed.sum(1).max() != 1 or not changed[:factors].any(0).all():
        return states
    # If the start was not saved, the first whole iteration ends with the last factor's update.
    return states[-int(changed[0].argmax()) % factors :: factors]


def _sequence(estimates: Array, codebooks: Sequence[Array]) -> tuple[int, ...]:
    """For each of their factors, the codebook that its estimates are mixed from."""
    some = estimates[:SAMPLED_STATES]
    power = np.stack([(np.abs(some.conj() @ book.T) ** 2).mean((0, 2)) for book in codebooks], axis=1)
    power /= np.maximum(power.sum(1, keepdims=True), TINY)
    rows, columns = np.arange(len(power)), power.argmax(axis=1)
    # SciPy takes half a second to load, and is needed only if two factors want the same codebook.
    if len(set(columns)) < len(columns):
        from scipy.optimize import linear_sum_assignment

        rows, columns = linear_sum_assignment(power, maximize=True)
    is_clear = power[rows, columns].sum() > CLEARLY_BETTER * power.trace()
    return tuple(columns.tolist() if is_clear else range(len(codebooks)))


def _is_mirrored(estimates: Array, codebooks: Sequence[Array]) -> bool:
    """Bits become signs as 1 − 2b or as 2b − 1. A start from the codebooks' sums tells which; else the end does."""
    start = np.mean(
        [np.mean(np.sign(x) * np.sign(book.sum(0))) for x, book in zip(estimates[0], codebooks, strict=True)]
    )
    if abs(start) > FROM_SUMS:
        return bool(start < 0)
    matches = [book @ estimate for estimate, book in zip(estimates[-1], codebooks, strict=True)]
    return bool(sum(np.sign(match[np.abs(match).argmax()]) for match in matches) < 0)
