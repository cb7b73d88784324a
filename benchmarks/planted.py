"""Resonator loops as people write them, sound and with one bug planted. They share no code with the product."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

SIZES = (14, 12, 10)
Array = np.ndarray
Map = Callable[[Array], Array]
Loop = Callable[[Array, list[Array], np.random.Generator], Array]
"""(composite, codebooks, rng) → the history."""


def problem(
    rng: np.random.Generator, kind: str = "bipolar", dimension: int = 256, sizes: Sequence[int] = SIZES
) -> tuple[Array, list[Array], list[int]]:
    """The composite, the codebooks and the answer. `kind` is bipolar, phasor or bits."""
    if kind == "phasor":
        books = [np.exp(2j * np.pi * rng.random((size, dimension))) for size in sizes]
    else:
        books = [rng.choice([-1.0, 1.0], (size, dimension)) for size in sizes]
    answer = [int(rng.integers(size)) for size in sizes]
    composite = np.prod([book[index] for book, index in zip(books, answer, strict=True)], axis=0)
    if kind == "bits":
        return (composite < 0).astype(np.uint8), [(book < 0).astype(np.uint8) for book in books], answer
    return composite, books, answer


def unchanged(vector: Array) -> Array:
    return vector


def sign_or_phase(vector: Array) -> Array:
    return vector / np.abs(vector) if np.iscomplexobj(vector) else np.where(vector >= 0, 1.0, -1.0)


def loop(
    composite: Array,
    books: list[Array],
    iterations: int = 40,
    *,
    at_once: bool = False,
    g: Map = sign_or_phase,
    unbind: Map = np.conj,
    match: Map = np.conj,
    weigh: Map = unchanged,
    keep: float = 0.0,
    order: Sequence[int] | None = None,
) -> Array:
    """The history, (iterations + 1, F, N). With no options it is Kent et al.'s rule."""
    estimates = [g(book.sum(0)) for book in books]
    history = [np.array(estimates)]
    for _ in range(iterations):
        heard = list(estimates) if at_once else estimates
        for factor in order or range(len(books)):
            unbound = composite
            for other, estimate in enumerate(heard):
                if other != factor:
                    unbound = unbound * unbind(estimate)
            projected = weigh(match(books[factor]) @ unbound) @ books[factor]
            if keep:
                projected = keep * estimates[factor] + (1 - keep) * projected / np.abs(projected).mean()
            estimates[factor] = g(projected)
        history.append(np.array(estimates))
    return np.array(history)


def decoded(books: list[Array], state: Array, read: Map = np.abs) -> list[int]:
    return [int(read(book.conj() @ estimate).argmax()) for book, estimate in zip(books, state, strict=True)]


def case(
    name: str, seed: int, dimension: int = 256, sizes: Sequence[int] = SIZES
) -> tuple[dict[str, Array], list[int]]:
    """The arrays of a file with this loop's history, and the answer."""
    rng = np.random.default_rng(seed)
    kind, run = LOOPS[name][1:]
    composite, books, answer = problem(rng, kind, dimension, sizes)
    with np.errstate(all="ignore"):
        history = run(composite, books, rng)
    return {"b": composite, **dict(zip("XYZUVW", books, strict=False)), "history": history}, answer


def _with(**options: Any) -> Loop:
    return lambda composite, books, rng: loop(composite, books, **options)


def _on_numbers(g: Map) -> Loop:
    return lambda composite, books, rng: loop(1.0 * composite, [1.0 * book for book in books], 12, g=g)


def _on_signs(to_signs: Map, saved: Map = unchanged) -> Loop:
    return lambda composite, books, rng: saved(loop(to_signs(composite), [to_signs(book) for book in books]))


def _noisy(**options: Any) -> Loop:
    def run(composite: Array, books: list[Array], rng: np.random.Generator) -> Array:
        return loop(composite, books, weigh=lambda a: a + 4 * rng.standard_normal(a.shape), **options)

    return run


def _softmax(activations: Array) -> Array:
    weights = np.exp((np.abs(activations) - np.abs(activations).max()) / 12)
    return weights * activations / np.maximum(np.abs(activations), 1e-9)


def _in_int8(composite: Array, books: list[Array], rng: np.random.Generator) -> Array:
    def g(vector: Array) -> Array:
        return np.where(vector >= 0, 1, -1).astype(np.int8)

    return loop(composite.astype(np.int8), [book.astype(np.int8) for book in books], g=g)


# name: (the finding that it must get, the vectors, the loop)
LOOPS = {
    "sound bipolar": (None, "bipolar", _with()),
    "sound phasor": (None, "phasor", _with()),
    "sound, in reverse order": (None, "phasor", _with(order=(2, 1, 0))),
    "sound, fixed length": (None, "phasor", _with(g=lambda v: v / np.linalg.norm(v))),
    "sound, tanh": (None, "bipolar", _with(g=lambda v: np.tanh(2 * v / v.std()))),
    "sound, real part": (None, "phasor", _with(weigh=np.real)),
    "sound, softmax": (None, "phasor", _with(weigh=_softmax)),
    "sound, thresholded": (None, "bipolar", _with(weigh=lambda a: a * (np.abs(a) > 16))),
    "sound, damped": (None, "phasor", _with(keep=0.5)),
    "sound, noisy": (None, "bipolar", _noisy()),
    "sound, bits saved as bits": (None, "bits", _on_signs(lambda bits: 1.0 - 2 * bits, lambda h: h < 0)),
    "sound, bits as 2b − 1": (None, "bits", _on_signs(lambda bits: 2.0 * bits - 1)),
    "no conj in unbinding": ("missing-conjugate", "phasor", _with(unbind=unchanged)),
    "no conj in matching": ("missing-conjugate", "phasor", _with(match=unchanged)),
    "no conj at all": ("missing-conjugate", "phasor", _with(unbind=unchanged, match=unchanged)),
    "no conj, noisy": ("missing-conjugate", "phasor", _noisy(unbind=unchanged)),
    "bits through sign": ("zero-one-data", "bits", _on_numbers(np.sign)),
    "bits through a threshold": ("zero-one-data", "bits", _on_numbers(lambda v: 1.0 * (v > v.mean()))),
    "signs cut to bits": ("zero-one-data", "bipolar", _with(g=lambda v: 1.0 * (v > 0))),
    "at once, bipolar": ("synchronous-update", "bipolar", _with(at_once=True)),
    "at once, phasor": ("synchronous-update", "phasor", _with(at_once=True)),
    "at once, noisy": ("synchronous-update", "bipolar", _noisy(at_once=True)),
    "np.sign": ("zero-ties", "bipolar", _with(g=np.sign)),
    "no g, bipolar": ("no-normalization", "bipolar", _with(g=unchanged)),
    "no g, phasor": ("no-normalization", "phasor", _with(g=unchanged)),
    "no g, divided by N": ("no-normalization", "phasor", _with(g=unchanged, weigh=lambda a: a / 256)),
    "int8 throughout": ("integer-overflow", "bipolar", _in_int8),
}
