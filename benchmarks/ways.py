"""Every feature through Python, the command line and the window: `python -m benchmarks.ways [FEATURE…] [--seed N]`.

Seconds by the clock from the input to the verdict, each in a process of its own. Only the command's include its start.
Python's `simulate` and the window (opened, then End) keep the history, and `solve` does not.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

PATIENCE = 120


def in_python(target, settings):
    import scipy.fft
    import scipy.ndimage  # noqa: F401

    from phasorscope import simulate
    from phasorscope.core.systems import families

    list(families().values())
    began = time.perf_counter()
    verdict = simulate(target, **settings).play().result.verdict
    print(f"{time.perf_counter() - began:.2f} | {verdict}")


def in_window(target, settings):
    """With the longest time for which it did not answer."""
    from PyQt6.QtCore import QEventLoop

    from benchmarks.frames import open_window
    from phasorscope.core.builder import open_input

    application, window = open_window("scene")
    turns = [time.perf_counter()]
    window.documents.open(
        target, open_input(target, settings), lambda: window.page.player.move(lambda run: run.forward())
    )
    while window.tasks.running or window.page.player.is_moving:
        turns.append(time.perf_counter())
        application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    application.processEvents()
    turns.append(time.perf_counter())
    assert window.page.player.run.at_end
    print(f"{turns[-1] - turns[0]:.2f} | {np.diff(turns).max():.2f}")


def printed(*arguments):
    try:
        return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(arguments, 1, "", f"over {PATIENCE}")


def row(target, settings):
    began = time.perf_counter()
    solved = printed("-m", "phasorscope", "solve", target, *(f"--set={k}={v}" for k, v in settings.items()))
    cells = [solved.stderr[-200:].strip() if solved.returncode else f"{time.perf_counter() - began:.2f}"]
    for way in ("in_python", "in_window"):
        code = f"import os, phasorscope.startup as s; s.hasten(); import benchmarks.ways as w; w.{way}"
        done = printed("-uc", f"{code}({target!r}, {json.dumps(settings)}); os._exit(0)")
        cells.append(done.stdout.strip() or done.stderr[-200:].strip())
    return " | ".join(cells)


def main():
    from benchmarks.ways_cases import CASES

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", default=list(CASES))
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print("| Feature | Input | `solve` | Python | Verdict | Window | Its longest wait |")
    for name in arguments.features:
        for large in (False, True):
            with tempfile.TemporaryDirectory() as folder:
                target, settings = CASES[name](Path(folder), np.random.default_rng(arguments.seed), large)
                print(
                    f"| {name} | {'large' if large else 'small'} | {row(str(target), settings)} |", flush=True
                )


if __name__ == "__main__":
    main()
