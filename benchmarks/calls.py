"""From arrays to answer, beside torchhd: `python -m benchmarks.calls [N:D…]`. It needs `pip install torch-hd`.

One `factorize` call against torchhd's resonator, run until its estimates stop changing and then decoded. Each gets
the same bipolar problems in its own array type, turn about in one process. Times are CPU time, on one thread.
"""

import sys
import time

import numpy as np
import torch
import torchhd

import phasorscope
from benchmarks.rules import posed

SIZES = "256:8 1000:20 1000:40 1000:70 3000:100 10000:20 10000:100"
FACTORS, PROBLEMS, BUDGET = 3, 100, 1000


def theirs(composite, books):
    with torch.inference_mode():
        estimates = torchhd.multiset(books).normalize()
        for _ in range(BUDGET):
            estimates, earlier = torchhd.resonator(composite, estimates, books), estimates
            if torch.equal(estimates, earlier):
                break
        return torchhd.dot_similarity(estimates.unsqueeze(-2), books).squeeze(-2).abs().argmax(-1).tolist()


def ours(composite, books):
    return list(phasorscope.factorize(composite, books, max_iterations=BUDGET).indices)


def measure(dimension, size):
    """(problems, 2) each: seconds, and whether the answer was right."""
    times, right = np.zeros((2, PROBLEMS + 1, 2))
    for number in range(PROBLEMS + 1):
        rng = np.random.default_rng([21, dimension, size, number])
        books, (composite,), (answer,) = posed(rng, dimension, (size,) * FACTORS, 1, bipolar=True)
        arrays = composite.astype(np.float32), np.stack(books)
        tensors = [torchhd.MAPTensor(torch.from_numpy(array.copy())) for array in arrays]
        for side in (0, 1) if number % 2 else (1, 0):
            began = time.process_time()
            found = theirs(*tensors) if side else ours(*arrays)
            times[number, side], right[number, side] = time.process_time() - began, found == answer.tolist()
    # The first call of each pays for its imports.
    return times[1:], right[1:]


def main(sizes):
    torch.set_num_threads(1)
    print("| N | D | Ours, median ms | torchhd | Times as fast | By the means | Right: ours, torchhd |")
    for dimension, size in (map(int, text.split(":")) for text in sizes):
        times, right = measure(dimension, size)
        (own, other), means = 1e3 * np.median(times, axis=0), times.mean(axis=0)
        print(
            f"| {dimension:,} | {size} | {own:.2f} | {other:.2f} | {other / own:.1f} | {means[1] / means[0]:.1f} | "
            f"{right[:, 0].sum():.0f}, {right[:, 1].sum():.0f} of {PROBLEMS} |",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:] or SIZES.split())
