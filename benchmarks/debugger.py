"""The debugger's targets: python -m benchmarks.debugger [history] [answering] [verdicts]"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.footprint import peak_megabytes
from benchmarks.frames import open_window
from phasorscope.core.builder import open_input
from phasorscope.core.engine.jobs import complete
from phasorscope.core.engine.run import outcome_at_end
from phasorscope.core.files.runs import Snapshot
from phasorscope.core.systems.factorize.family import FAMILY

ENDLESS = {"rule": "default", "solvable": False, "max_iterations": 100_000}


def history():
    run = complete(open_input("factorize", {**ENDLESS, "dimension": 1024, "sizes": "64,64,64"})).run
    before = peak_megabytes()
    complete(run.forward())
    print(f"{run.branch.iterations:,} iterations: {run.nbytes / 1e6:.0f} MB by the run's own count;", end=" ")
    print(f"the process grew by {peak_megabytes() - before:.0f} MB at its peak")
    times = []
    for step in np.random.default_rng(0).integers(run.branch.tip.step, size=1000).tolist():
        start = time.process_time()
        complete(run.seek(step))
        times.append(time.process_time() - start)
    print(f"1,000 random steps: median {np.median(times) * 1e3:.1f} ms, slowest {max(times) * 1e3:.1f} ms")
    with tempfile.TemporaryDirectory() as folder:
        path, start = Path(folder) / "long.pscope", time.process_time()
        complete(Snapshot(run).write(path))
        middle = time.process_time()
        complete(open_input(str(path)))
        print(f"saved ({path.stat().st_size / 1e6:.0f} MB) in {middle - start:.1f} s,", end=" ")
        print(f"opened in {time.process_time() - middle:.1f} s")


def answering():
    """The longest that a key press could wait: one whole turn of the event loop, with its painting."""
    application, window = open_window("factorize", **ENDLESS, dimension=30_000, sizes="100,100,100")
    window.page.show_sidebar("debugger")
    player = window.page.player
    for name, go in {
        "playing": player.play,
        "continuing": lambda: player.move(lambda run: run.forward()),
    }.items():
        for over in ("Terrain", "Slice"):
            window.page.views["landscape"].choose("over", over)
            player.speed, times = 2000, []
            go()
            for _ in range(100):
                player.timer.stop()
                start = time.process_time()
                player.tick()
                player.timer.stop()
                application.processEvents()
                times.append(time.process_time() - start)
            print(
                f"N = 30,000, {name}, {over}: median {np.median(times) * 1e3:.0f} ms, longest {max(times) * 1e3:.0f} ms"
            )
    window.close()


def mixed_problem(rng):
    kind = rng.choice(["overloaded", "noisy", "unsolvable", "small N", "correlated"])
    factors = int(rng.integers(2, 5))
    settings = {
        "rule": rng.choice(["default", "classic", "talk"]),
        "vectors": rng.choice(["phasor", "bipolar"]),
        "dimension": rng.choice([8, 16, 24, 32, 48] if kind == "small N" else [64, 128, 256, 512]),
        "sizes": rng.integers(*((30, 100) if kind == "overloaded" else (2, 16)), factors).tolist(),
        "input_noise": rng.uniform(0.3, 4) if kind == "noisy" else rng.choice([0, 0, 0.5]),
        "correlation": rng.uniform(0.2, 0.9) if kind == "correlated" else 0,
        "solvable": kind != "unsolvable" and (kind not in ("correlated", "small N") or rng.random() < 0.7),
        "max_iterations": 40,
    }
    return kind, FAMILY.settings_type.parse(settings)


def verdicts(count=10_000):
    tally = Counter()
    for seed in range(count):
        kind, settings = mixed_problem(np.random.default_rng([seed, 1]))
        puzzle = FAMILY.generate(settings, seed, None)
        system = FAMILY.build(settings, puzzle.problem)
        outcome = outcome_at_end(system, seed)
        tally[outcome.verdict] += 1
        found = {factor["name"]: factor["label"] for factor in outcome.details["factors"]}
        if outcome.verdict == "solved" and found != puzzle.truth[0]:
            rows = (
                book[f["index"]]
                for book, f in zip(puzzle.problem.codebooks, outcome.details["factors"], strict=True)
            )
            product, composite = np.prod(list(rows), axis=0), puzzle.problem.composite
            is_exact = np.allclose(product * (composite[0] / product[0]), composite, atol=1e-4)
            tally[
                f"another tuple with exactly the same product ({kind})" if is_exact else f"WRONG ({kind})"
            ] += 1
    print(f"{count:,} problems:", dict(tally))


if __name__ == "__main__":
    with threadpool_limits(1):
        for name in sys.argv[1:] or ("history", "answering", "verdicts"):
            globals()[name]()
