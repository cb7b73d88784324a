"""Learning on both data sets: digits recovered, signal to noise, time, and the operator's laws.

    python -m benchmarks.lie [SEEDS] [turns|shifts]...

Everything is judged from the saved form of the model, on images made here with Pillow.
"""

import sys
import time
from collections.abc import Iterator

import numpy as np
from PIL import Image
from scipy import signal
from threadpoolctl import threadpool_limits

from phasorscope.core.arrays import Array
from phasorscope.core.engine.run import run_to_end
from phasorscope.core.files.digits import bundled_digits
from phasorscope.core.systems.lie.coding import explain
from phasorscope.core.systems.lie.family import FAMILY
from phasorscope.core.systems.lie.readings import Learned, Plain
from phasorscope.core.systems.lie.settings import LieSettings

FRESH = 500
RECOVERED = 0.9
POSE_KEYS = {"turn": "angle", "scale": "scale", "across": "x", "down": "y"}


def warped(digit: Array, x: float = 0, y: float = 0, angle: float = 0, scale: float = 1) -> Array:
    cosine, sine = np.cos(np.radians(angle)) / scale, np.sin(np.radians(angle)) / scale
    back = np.array([[cosine, -sine], [sine, cosine]])
    matrix = np.column_stack([back, 14 - back @ (14 + x, 14 + y)])
    image = Image.fromarray(digit.astype(np.float32))
    pixels = np.asarray(
        image.transform((28, 28), Image.Transform.AFFINE, matrix.ravel(), Image.Resampling.BILINEAR)
    )
    return pixels / np.linalg.norm(pixels)


def random_pose(data: str, rng: np.random.Generator) -> dict[str, float]:
    if data == "shifts":
        return {"x": rng.uniform(-7, 7), "y": rng.uniform(-7, 7)}
    return {"angle": rng.uniform(-75, 75), "scale": rng.uniform(0.5, 1)}


def likeness(data: str, digits: Array, templates: Array) -> Array:
    """(digit, template): the best cosine over the true transformations, which the model has no part in."""
    if data == "shifts":
        halves = [{"x": x, "y": y} for x in (0, 0.5) for y in (0, 0.5)]
        return np.array(
            [
                [max(signal.correlate(warped(d, **h), t).max() for h in halves) for t in templates]
                for d in digits
            ]
        )
    poses = [{"angle": a, "scale": s} for a in range(-75, 76, 5) for s in np.linspace(0.5, 1, 11)]
    views = np.array([[warped(digit, **pose).ravel() for pose in poses] for digit in digits])
    return (views @ templates.reshape(len(templates), -1).T).max(axis=1)


def decibels(images: Array, rebuilt: Array) -> float:
    return 10 * np.log10((images**2).sum() / ((images - rebuilt) ** 2).sum())


def transfers(data: str, learned: Learned) -> Iterator[float]:
    """The cosines of T(s) with the true motion, half way along each named one, on other writers' digits."""
    # They begin at the middle of the trained range.
    others = [warped(digit, scale=0.75 if data == "turns" else 1) for digit in bundled_digits()[0][-10:]]
    for motion in (motion for motion in learned.motions if motion.name in POSE_KEYS):
        amount = motion.extent**0.5 if motion.name == "scale" else motion.extent / 2
        for other in others:
            moved = learned.transformed(other, motion.reach / 2)
            yield np.vdot(moved / np.linalg.norm(moved), warped(other, **{POSE_KEYS[motion.name]: amount}))


def trial(data: str, seed: int) -> dict[str, float]:
    began, settings, rng = time.process_time(), LieSettings(data=data), np.random.default_rng(1000 + seed)
    source = FAMILY.generate(settings, seed, None)
    system = FAMILY.build(settings, source.problem)
    state = run_to_end(system, seed)
    seconds, frame = time.process_time() - began, system.observe(state)
    learned, model = frame[Learned], frame[Learned].model

    fresh = np.array([warped(source.digits[n % 10], **random_pose(data, rng)) for n in range(FRESH)])
    vectors = fresh.reshape(FRESH, -1)
    cosines = likeness(data, source.digits, learned.templates)
    a, b = rng.uniform(-np.pi, np.pi, (2, FRESH, 2))
    transfer = list(transfers(data, learned))
    return {
        "digits": len(set(cosines.argmax(axis=1)[cosines.max(axis=1) > RECOVERED])),
        "worst cosine": cosines.max(axis=1).min(),
        "dB": decibels(vectors, explain(model, vectors).rebuilt),
        "plain dB": decibels(fresh, np.array([frame[Plain].rebuild(image)[0] for image in fresh])),
        "seconds": seconds,
        "starts": state.start,
        "WᵀW − 1": np.abs(model.weights.T @ model.weights - np.eye(model.weights.shape[1])).max(),
        "T(a)T(b) − T(a+b)": np.abs(
            model.transform(model.transform(vectors, b), a) - model.transform(vectors, a + b)
        ).max(),
        "named": sum(motion.name in POSE_KEYS for motion in learned.motions),
        "unseen cosine": np.mean(transfer or [0]),
    }


def main(seeds: str = "10", *sets: str) -> None:
    for data in sets or ("turns", "shifts"):
        rows = []
        for seed in range(int(seeds)):
            rows.append(trial(data, seed))
            print(data, seed, ", ".join(f"{key} {value:.3g}" for key, value in rows[-1].items()), flush=True)
        met = sum(row["digits"] == 10 and row["dB"] >= 12 and row["seconds"] <= 60 for row in rows)
        lead = min(row["dB"] - row["plain dB"] for row in rows)
        print(f"{data}: {met} of {len(rows)} have ten digits and 12 dB in 60 s; least lead {lead:.1f} dB\n")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*sys.argv[1:])
