"""Scene accuracy, and speed beside an exhaustive matched filter: python -m benchmarks.scenes [SCENES] [FONT...]"""

import string
import sys
import time
from pathlib import Path

import numpy as np
from scipy import fft
from threadpoolctl import threadpool_limits

import phasorscope
from benchmarks.scene_cases import BOLD, COLORS, THIN, Case, exactly_right, glyphs, scribbles
from phasorscope.core.engine.run import run_to_end
from phasorscope.core.files.pictures import as_rgba
from phasorscope.core.files.shapes import coverages
from phasorscope.core.systems.scene.family import FAMILY
from phasorscope.core.systems.scene.shapes import Shapes
from phasorscope.core.systems.scene.sources import of_picture

CASES = {
    "1": Case(1),
    "2": Case(2),
    "3": Case(3),
    "8": Case(8),
    "3, noise 0.1": Case(3, noise=0.1),
    "4 overlapping": Case(4, gap=(6, 11)),
}
# The parser was tuned on seeds below this.
FIRST_SEED = 10_000


class MatchedFilter:
    """Every shape, color and place at once, greedily. It is told the count, and its spectra are made beforehand."""

    def __init__(self, shapes, side=64):
        self.names = list(shapes)
        masks = np.zeros((len(shapes), side, side), np.float32)
        for mask, image in zip(masks, shapes.values(), strict=True):
            mask[: image.height, : image.width] = np.asarray(image) / 255
            mask[:] = np.roll(mask, (-(image.height // 2), -(image.width // 2)), (0, 1))
        self.masks, self.lengths = masks, np.linalg.norm(masks, axis=(1, 2))
        self.spectra = fft.rfft2(masks / self.lengths[:, None, None]).conj()[:, None]
        self.colors = np.array(list(COLORS.values()), np.float32) / 255
        self.directions = self.colors / np.linalg.norm(self.colors, axis=1, keepdims=True)

    def parse(self, pixels, count):
        residual, found = pixels.transpose(2, 0, 1).astype(np.float32) / 255, []
        for _ in range(count):
            channels = fft.irfft2(self.spectra * fft.rfft2(residual))
            scores = self.directions @ channels.reshape(len(self.names), 3, -1)
            shape, color, place = np.unravel_index(scores.argmax(), scores.shape)
            y, x = divmod(place, residual.shape[2])
            residual -= self.colors[color][:, None, None] * np.roll(self.masks[shape], (y, x), (0, 1))
            found.append({"shape": self.names[shape], "color": list(COLORS)[color], "x": x, "y": y})
        return found


def accuracy(shapes, case, scenes, **settings):
    right = 0
    for seed in range(FIRST_SEED, FIRST_SEED + scenes):
        pixels, answer = case.draw(shapes, np.random.default_rng(seed))
        right += exactly_right(map(vars, phasorscope.parse_scene(pixels, shapes, **settings).objects), answer)
    return right / scenes


def speed(shapes, scenes):
    """Median seconds from pixels to objects. Both are given their shapes already read."""
    settings, baseline = FAMILY.settings_type(), MatchedFilter(shapes)
    gathered = Shapes.gather(coverages({name: as_rgba(image) for name, image in shapes.items()}))
    times, baseline_right = [], 0
    for seed in range(FIRST_SEED, FIRST_SEED + scenes):
        pixels, answer = CASES["3"].draw(shapes, np.random.default_rng(seed))
        start = time.process_time()
        run_to_end(FAMILY.build(settings, of_picture(as_rgba(pixels), gathered, settings, 0).problem), 0)
        middle = time.process_time()
        found = baseline.parse(pixels, 3)
        times.append((middle - start, time.process_time() - middle))
        baseline_right += exactly_right(found, answer)
    ours, theirs = np.median(times, axis=0)
    print(f"three objects: {ours * 1e3:.1f} ms; matched filter {theirs * 1e3:.1f} ms", end=" ")
    print(f"({baseline_right / scenes:.0%} right); ratio {ours / theirs:.1f}")


def contributions(scenes):
    """Three bold capitals, with less and less of what the default adds to the resonator."""
    for settings in ({"refine": False}, {"refine": False, "attention": False}, {"rule": "classic"}):
        print(f"{settings}: {accuracy(glyphs(), CASES['3'], scenes, max_iterations=300, **settings):.1%}")


def main(scenes="200", *fonts):
    sets = {
        "bold capitals": glyphs(),
        "bold lower case": glyphs(BOLD, string.ascii_lowercase),
        "thin capitals": glyphs(THIN),
        "scribbles": scribbles(),
        **{Path(font).stem: glyphs(font) for font in fonts},
    }
    speed(sets["bold capitals"], int(scenes))
    print("| shapes |", " | ".join(CASES), "|")
    for name, shapes in sets.items():
        cells = (f"{accuracy(shapes, case, int(scenes)):.1%}" for case in CASES.values())
        print(f"| {name} |", " | ".join(cells), "|", flush=True)
    contributions(int(scenes))


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*sys.argv[1:])
