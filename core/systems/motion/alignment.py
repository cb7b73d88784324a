"""Checking the resonator's answer against the pixels: the pose between its entries, and the evidence for it."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy

from ...arrays import Array
from ...vectors.algebra import overlap
from .charts import Chart, turned
from .form import Form

# The detail is smooth enough for every second cell to tell all.
STRIDE = 2
MOST_STEPS, MANY_VIEWS = 8, 12
# In cells: a step that ends the refinement, and the longest that is taken.
SETTLED, LONGEST_STEP = 0.2, 3.0
# A residual this many times the usual one counts half: it is likely a thing that moves on its own.
OUTLYING = 2.0
# About so many neighboring samples have the same error. Travel needs this chi-square, and changes by at most so
# many cells a step.
ALIKE, CLEAR, LONGEST_TRAVEL = 6.0, 12.0, 6.0
# As a share of what the form alone suggests. Far from the pose, the frame tells nothing about it.
LEAST_CURVATURE = 0.3
# Samples to the side of a block, and the size of a move from which its flow is found.
BLOCK, NUDGE = 4, 1e-6


@dataclass(frozen=True)
class Match:
    """How well a frame and the form agree where they overlap."""

    cosine: float = 0.0
    significance: float = 0.0
    """In standard deviations of what unrelated pictures with the same spectra would give."""
    overlap: float = 0.0
    """The share of the frame for which the form is known."""
    firmness: float = 0.0
    """How sharply the match falls in its flattest direction, relative to the steepest. 0 along stripes."""
    familiar: float = 0.0
    """The share of the frame that has been seen many times."""


class Aligner:
    def __init__(self, chart: Chart, window: Array) -> None:
        self._chart, self._window = chart, window[::STRIDE, ::STRIDE].copy()
        self._rays = chart.lattice(*(np.arange(0, length, STRIDE) for length in chart.shape[::-1]))
        rays, axes = self._rays.astype(float), np.eye(3)
        moved = [turned(chart.move(*NUDGE * axis), rays) for axis in axes]
        moved += [rays + NUDGE * axes[axis, :, None, None] for axis in chart.travels]
        flows = (np.array([chart.places(each) for each in moved]) - chart.places(rays)) / NUDGE
        flows /= np.array(chart.cell)[:, None, None]
        self._units = 1 / np.sqrt((flows**2).sum(axis=1).mean(axis=(1, 2)))
        """How much of x, y, angle and each travel moves the frame by about a cell."""
        self._flows = (flows * self._units[:, None, None, None]).astype(np.float32).swapaxes(0, 1).copy()
        """(2, moves, rows, columns): how far each cell goes across and down under each of those."""

    def cosine(self, form: Form, detail: Array, pose: Array) -> float:
        """A rough one, from a quarter of the samples."""
        view, views = form.viewed(self._chart, pose, self._rays[:, ::2, ::2])
        weights = self._window[::2, ::2] * np.minimum(views, 1)
        return overlap(weights * view, weights * detail[:: 2 * STRIDE, :: 2 * STRIDE]).real

    def refined(self, form: Form, detail: Array, pose: Array, free: Array) -> tuple[Array, Match]:
        """Gauss-Newton steps on the `free` ones of x, y and angle, and on the travel."""
        chart, frame = self._chart, detail[::STRIDE, ::STRIDE].copy()
        frame_slopes = self._slopes(_gradient(detail, 1)[:, ::STRIDE, ::STRIDE], 3)
        for _ in range(MOST_STEPS):
            view, views = form.viewed(chart, pose, self._rays)
            weights = self._window * np.minimum(views, 1) ** 2
            weighted = weights * view
            gain = float(np.vdot(weighted, frame)) / (float(np.vdot(weighted, view)) + 1e-6)
            squares = (residual := frame - gain * view) * residual
            usual = float(np.vdot(weights, squares)) / (float(weights.sum()) + 1e-6) + 1e-6
            slopes = self._slopes(_gradient(view, STRIDE), len(self._units))
            # Travel moves what is near the most.
            slopes[3:] *= np.linalg.inv(pose)[2].astype(np.float32) @ self._rays.reshape(3, -1)
            trusted = slopes * (weights / (1 + squares * (1 / (OUTLYING**2 * usual)))).ravel()
            own, shared = (
                np.vecdot(trusted[:, None], other).astype(float) for other in (slopes, frame_slopes)
            )
            if gain <= 0 or np.linalg.eigvalsh(own[:3, :3])[0] < 1e-3:
                break
            # Noise in the form makes its slopes look steeper. The frame's noise is unrelated, and tells by how much.
            curvature = own * max(np.trace(shared) / np.trace(own[:3, :3]), LEAST_CURVATURE * gain)
            travel = chart.travel_of(pose)[list(chart.travels)] / self._units[3:]
            step = _step(curvature, -(trusted @ residual.ravel()), free, travel, gain / (usual * ALIKE))
            length = math.sqrt(max(step @ own @ step, 0) / own.diagonal().max())
            # Along a valley of the match, a long step changes little, and more of them are needed.
            is_settled = length < SETTLED and np.abs(step[:3]).max() < 2 * SETTLED
            step *= self._units * min(1, LONGEST_STEP / (length + 1e-9))
            pose = pose.copy()
            pose[chart.travels, 2] += step[3:]
            pose = chart.move(*step[:3]) @ pose
            if is_settled:
                break
        root = np.sqrt(weights)
        cosine, significance = _correlation(frame * root, view * root)
        flattest, _, steepest = np.linalg.eigvalsh(shared[:3] + shared[:3].T)
        known = float(weights.sum() / self._window.sum())
        firmness = float(max(flattest, 0) / max(steepest, 1e-9))
        return pose, Match(cosine, significance, known, firmness, float((views > MANY_VIEWS).mean()))

    def _slopes(self, gradient: Array, moves: int) -> Array:
        """(moves, cells): minus the change of a picture under each of the first moves."""
        return (self._flows[0, :moves] * gradient[0] + self._flows[1, :moves] * gradient[1]).reshape(
            moves, -1
        )


def _step(curvature: Array, pull: Array, free: Array, travel: Array, certainty: float) -> Array:
    """Newton's step. Travel looks much like the other moves, so it stays 0 unless the pixels clearly show it.

    `certainty` turns the curvature into a chi-square.
    """
    rigid, step = np.flatnonzero(free), np.zeros(len(pull))
    inverse, mixed = np.linalg.inv(curvature[np.ix_(rigid, rigid)]), curvature[rigid, 3:]
    # What is left to tell the travel by, once the other moves have made up for it as far as they can.
    own = curvature[3:, 3:] - mixed.T @ inverse @ mixed
    if np.linalg.eigvalsh(own)[0] > 0:
        best = travel + np.linalg.solve(own, pull[3:] - mixed.T @ inverse @ pull[rigid])
        shown = max(0, 1 - CLEAR / (certainty * (best @ own @ best) + 1e-9))
        step[3:] = np.clip(shown * best - travel, -LONGEST_TRAVEL, LONGEST_TRAVEL)
    step[rigid] = inverse @ (pull[rigid] - mixed @ step[3:])
    return step


def _gradient(picture: Array, spacing: int) -> Array:
    """Across and down."""
    gradient = np.zeros((2, *picture.shape), np.float32)
    np.subtract(picture[:, 2:], picture[:, :-2], out=gradient[0, :, 1:-1])
    np.subtract(picture[2:], picture[:-2], out=gradient[1, 1:-1])
    return gradient * (0.5 / spacing)


def _correlation(first: Array, second: Array) -> tuple[float, float]:
    """The cosine, and its significance: the smaller of two estimates, each of which errs where the other does not.

    One is Fisher's z, with Bartlett's number of independent samples from the two power spectra, and fewer where
    both pictures have their power in the same few places. The other asks how many blocks bear the match out,
    since among scattered specks a few always coincide.
    """
    lengths = [math.sqrt(np.vdot(each, each)) for each in (first, second)]
    if min(lengths) < 1e-3:
        return 0.0, 0.0
    pair = np.stack([first * (1 / lengths[0]), second * (1 / lengths[1])])
    cosine = float(np.vdot(*pair))
    spectra = scipy.fft.rfft2(pair, [scipy.fft.next_fast_len(length, real=True) for length in first.shape])
    variance = (
        _coincidence(spectra.real**2 + spectra.imag**2) * _coincidence(_block_sums(pair * pair)) / first.size
    )
    bounded = min(max(cosine, 0), 0.999)
    fisher = math.atanh(bounded) / math.sqrt(max(variance, 1 / first.size))
    borne_out = bounded / (float(np.linalg.norm(_block_sums(pair[0] * pair[1]))) + 1e-9)
    return cosine, min(fisher, borne_out / math.sqrt(1 - bounded**2))


def _block_sums(pictures: Array) -> Array:
    down, across = (_summing(length) for length in pictures.shape[-2:])
    return down @ pictures @ across.T


@cache
def _summing(length: int) -> Array:
    return (np.arange(length) // BLOCK == np.arange(-(-length // BLOCK))[:, None]).astype(np.float32)


def _coincidence(powers: Array) -> float:
    """1 if two distributions of power are unrelated, and more as they gather in the same places."""
    first, second = powers
    return float(np.vdot(first, second) * first.size / (first.sum() * second.sum()))
