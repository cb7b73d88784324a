"""Exported networks in Brian2, spike for spike: `python -m benchmarks.in_brian2 PYTHON [CASE…]`.

PYTHON is an interpreter that has Brian2. It needs an environment of its own: `pip install brian2 "numpy<2.4"`.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import phasorscope

# Brian2 takes about a second for each.
ITERATIONS = 10
CASES = {
    "small": {"dimension": 256, "sizes": "12,10,8"},
    "a million": {"dimension": 1024, "sizes": "100,100,100", "seed": 1},
    "bipolar": {"dimension": 512, "sizes": "40,40,40", "vectors": "bipolar", "copies": 2},
    "two factors": {"dimension": 256, "sizes": "300,300", "copies": 1},
    "four factors, T = 7": {"dimension": 512, "sizes": "12,12,12,12", "ticks": 7, "copies": 2},
    "correlated and noisy": {
        "dimension": 512,
        "sizes": "30,30,30",
        "correlation": 0.3,
        "input_noise": 1,
        "copies": 2,
    },
    "dead neurons, 2 bits": {
        "dimension": 1024,
        "sizes": "20,20,20",
        "dead": 0.3,
        "weight_bits": 2,
        "copies": 16,
    },
}


def ours(run, names):
    """Up to the solution: the winners of each iteration, and each population's spikes as (tick, neuron) pairs."""
    winners, spikes = [], {name: set() for name in names}
    while not run.value("solved") and run.iteration < ITERATIONS:
        before = run.value("step")
        run.step()
        winners.append(list(run.value("winner").values()))
        for name in names:
            ticks, neurons = run.array(name)[before - run.value("step") :].nonzero()
            spikes[name] |= set(zip((before + 1 + ticks).tolist(), neurons.tolist(), strict=True))
    return winners, spikes


def compare(python, folder, **settings):
    """Both run until they find the answer, or the budget ends. Brian2 never starts afresh, so neither do we."""
    run = phasorscope.simulate(
        "spiking", patience=0, keep_running=False, max_iterations=ITERATIONS, **settings
    )
    script, saved = Path(folder) / "network.py", Path(folder) / "spikes.npz"
    run.export_brian2(script)
    printed = subprocess.run(
        [python, "-I", script, "--spikes", saved], stdout=subprocess.PIPE, text=True, check=True
    )
    theirs, their_spikes = json.loads(printed.stdout.splitlines()[-1]), dict(np.load(saved))
    winners, spikes = ours(run, their_spikes)
    differing = [
        pair for name, own in spikes.items() for pair in own ^ set(map(tuple, their_spikes[name].tolist()))
    ]
    return {
        "iterations": (len(winners), theirs["iterations"]),
        "solved": (run.value("solved"), theirs["matches"]),
        "same winners": winners == theirs["winners"],
        "spikes": (run.value("spikes"), theirs["spikes"]),
        "synaptic events": (run.value("synaptic_events"), theirs["synaptic_events"]),
        "differing spikes": len(differing),
        "first at tick": min(differing, default=(None,))[0],
    }


if __name__ == "__main__":
    for case in sys.argv[2:] or CASES:
        with tempfile.TemporaryDirectory() as folder:
            print(case, compare(sys.argv[1], folder, **CASES[case]), flush=True)
