"""CPU time of whole 1920×1080 frames in software rendering: python -m benchmarks.frames [PRESET...]

A frame is one sixtieth of a second of playback at the preset's speed: its steps, its readings, and painting
every widget of the window, changed or not.
"""

import subprocess
import sys
import time

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.footprint import peak_megabytes
from phasorscope.core.engine.jobs import complete

FRAMES, RATE = 900, 60
PRESETS = (
    "scene",
    "rotated",
    "factorize",
    "planted-bug",
    "spiking",
    "spiking-letters",
    "algebra",
    "memory",
    "capacity",
    "race",
    "lie",
    "motion",
    "structure",
    "residues",
)


def open_window(preset, **changes):
    from phasorscope.core.builder import open_input
    from phasorscope.gui.application import start_qt

    opened = complete(open_input(preset, changes))
    application = start_qt(offscreen=True)
    from phasorscope.gui import theme
    from phasorscope.gui.window.main import Window

    theme.apply("dark")
    window = Window(opened, autoplay=False)
    window.resize(1920, 1080)
    window.show()
    application.processEvents()
    return application, window


def frame_times(preset):
    from PyQt6.QtWidgets import QWidget

    application, window = open_window(preset)
    player, times, clock = window.page.player, [], 0.0
    player.clock = lambda: clock
    widgets = [window, *window.findChildren(QWidget)]
    for _ in range(FRAMES):
        if not player.playing:
            player.play()
        clock += 1 / RATE
        start = time.process_time()
        player.tick()
        player.timer.stop()
        for widget in widgets:
            widget.update()
        application.processEvents()
        times.append(time.process_time() - start)
    window.close()
    return np.array(times) * 1e3


def zoom_times(iterations, size):
    """Each frame turns the wheel a notch over the timeline or a history: in to single cells, and out again."""
    from PyQt6.QtCore import QPointF

    changes = {"sizes": f"{size},{size},{size}", "rule": "default", "max_iterations": iterations}
    application, window = open_window("no-solution", **changes)
    page, times = window.page, []
    complete(page.player.run.forward())
    page.player.refresh()
    application.processEvents()
    history = page.views["activations"].panel.plots(page.player.shot)[-1].area.center()
    for name, point in (("timeline", QPointF(700, 30)), ("activations", history)):
        for factor in [0.8] * 45 + [1.25] * 45:
            start = time.process_time()
            page.views[name].pointer_zoomed(point, factor)
            application.processEvents()
            times.append(time.process_time() - start)
    assert page.player.run.branch.iterations == iterations
    window.close()
    return np.array(times) * 1e3


def zoom_rows():
    print("| zooming | median, ms | 99th percentile, ms |")
    for iterations, size in ((100_000, 64), (5_000, 1_000)):
        with threadpool_limits(1):
            times = zoom_times(iterations, size)
        run = f"{iterations:,} iterations of {size:,} entries"
        print(f"| {run} | {np.median(times):.1f} | {np.percentile(times, 99):.1f} |", flush=True)


def launch_time():
    code = "import os, phasorscope.cli as c; c.startup.hasten(); import benchmarks.frames as f; "
    code += "f.open_window('scene'); os._exit(0)"
    times = []
    for _ in range(5):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", code], check=True, stderr=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return np.median(times)


def table_row(preset):
    with threadpool_limits(1):
        times = frame_times(preset)
    memory = peak_megabytes()
    print(f"| `{preset}` | {np.median(times):.1f} | {np.percentile(times, 99):.1f} | {memory:.0f} |")


def main(*presets):
    print(f"launch to first frame: {launch_time():.2f} s")
    print("| preset | median, ms | 99th percentile, ms | peak memory, MB |", flush=True)
    for preset in presets or PRESETS:
        code = f"from benchmarks.frames import table_row; table_row({preset!r})"
        subprocess.run([sys.executable, "-c", code], check=True)
    if not presets:
        zoom_rows()


if __name__ == "__main__":
    main(*sys.argv[1:])
