"""Turned and scaled scenes: the share of objects found within 2 px, 10° and 13% of scale.

    python -m benchmarks.pose [SCENES]

Scenes are drawn with Pillow alone. A letter that is its own half turn is right at either angle.
"""

import sys
import time
from dataclasses import dataclass

import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

from benchmarks.scene_cases import COLORS, THIN, Case, glyphs, scribbles
from phasorscope.api.scenes import SceneObject, parse_scene
from phasorscope.core.engine.run import onward
from phasorscope.core.systems.scene.composition import Problem
from phasorscope.core.systems.scene.family import FAMILY
from phasorscope.core.systems.scene.settings import SceneSettings
from phasorscope.core.systems.scene.shapes import Shapes

HALF_TURN = set("HINOSXZ")


@dataclass(frozen=True)
class PosedCase(Case):
    gap: tuple[float, float] = (18, np.inf)
    inset: int = 13

    def draw(self, shapes, rng):
        picture, answer = Image.new("RGB", self.size, self.background), []
        for x, y in self._places(rng):
            name, color = str(rng.choice(list(shapes))), str(rng.choice(list(COLORS)))
            angle, scale = rng.uniform(0, 360), 1.25 ** rng.uniform(-1, 1)
            picture.paste(COLORS[color], mask=posed(shapes[name], self.size, x, y, angle, scale))
            answer.append({"shape": name, "color": color, "x": x, "y": y, "angle": angle, "scale": scale})
        pixels = np.asarray(picture) + 255 * self.noise * rng.standard_normal((*self.size[::-1], 3))
        return np.clip(pixels, 0, 255).round().astype(np.uint8), answer


def posed(shape, size, x, y, angle, scale):
    """Pixel (width // 2, height // 2) of the shape lands on (x, y). Pillow counts from the corners of pixels."""
    cosine, sine = np.cos(np.radians(angle)) / scale, np.sin(np.radians(angle)) / scale
    back = np.array([[cosine, -sine], [sine, cosine]])
    shift = np.array([shape.width // 2, shape.height // 2]) + 0.5 - back @ (x + 0.5, y + 0.5)
    return shape.transform(
        size, Image.Transform.AFFINE, np.column_stack([back, shift]).ravel(), Image.Resampling.BICUBIC
    )


def is_right(found, true):
    period = 180 if true["shape"] in HALF_TURN else 360
    return (
        (found.shape, found.color) == (true["shape"], true["color"])
        and np.hypot(found.x - true["x"], found.y - true["y"]) <= 2
        and abs((found.angle - true["angle"] + period / 2) % period - period / 2) <= 10
        and abs(found.scale / true["scale"] - 1) <= 0.13
    )


def measure(title, case, shapes, scenes, **settings):
    rng, right, extra, solved, seconds = np.random.default_rng(0), 0, 0, 0, 0.0
    for seed in range(scenes):
        picture, answer = case.draw(shapes, rng)
        began = time.process_time()
        parsed = parse_scene(picture, shapes, seed=seed, pose=True, **settings)
        seconds += time.process_time() - began
        hits = sum(any(is_right(found, true) for found in parsed.objects) for true in answer)
        right += hits
        extra += len(parsed.objects) - hits
        solved += parsed.verdict == "solved"
    print(
        f"{title:44} {right / (scenes * case.objects):6.1%} right, {extra:3} wrong or extra, "
        f"{solved}/{scenes} solved, {1000 * seconds / scenes:4.0f} ms a scene",
        flush=True,
    )


def first_search(modules, scenes):
    """The resonator alone: its first answer, before anything is checked against the pixels."""
    settings, rng, right = SceneSettings(pose=True, modules=modules), np.random.default_rng(0), 0
    letters, shapes = glyphs(), Shapes.gather({name: np.asarray(g) / 255 for name, g in glyphs().items()})
    for seed in range(scenes):
        picture, (true,) = PosedCase(1).draw(letters, rng)
        parser = FAMILY.build(settings, Problem(picture, shapes))
        placed = parser.proposal(next(s for s in onward(parser, seed) if s.next == "verify").network)
        place = parser.problem.reported(placed)
        right += is_right(
            SceneObject(shapes.names[placed.shape], placed.color, *place, placed.angle, placed.scale), true
        )
    print(f"{f'1 on 64 px, {modules}, first search only':44} {right / scenes:6.1%} right", flush=True)


def main(scenes="100"):
    count, letters, large = int(scenes), glyphs(), (96, 96)
    for side in (64, 96):
        for objects in (1, 3):
            measure(f"{objects} on {side} px", PosedCase(objects, size=(side, side)), letters, count)
    count //= 2
    measure("3 on 64 px, overlapping", PosedCase(3, gap=(10, 16)), letters, count)
    measure("3 on 96 px, noise 0.2", PosedCase(3, 0.2, size=large), letters, count)
    measure("3 on 96 px, thin font", PosedCase(3, size=large), glyphs(THIN), count)
    measure("3 on 96 px, scribbles", PosedCase(3, size=large), scribbles(), count)
    for modules in ("joint", "separate"):
        first_search(modules, 2 * count)
    measure("3 on 96 px, separate", PosedCase(3, size=large), letters, count, modules="separate")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*sys.argv[1:])
