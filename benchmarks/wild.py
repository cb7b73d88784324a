"""Scenes from the real world: python -m benchmarks.wild [PART...] --fonts FONT... --photographs FOLDER --mnist FOLDER

The parts are impostors, sizes, backgrounds, handwriting, paper, rules and large. `--share 0.1` runs a tenth.
"""

import argparse
import time
from collections import Counter
from functools import partial

import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

import phasorscope
from benchmarks import wild_cases as cases
from benchmarks.scene_cases import BOLD, Case, glyphs
from phasorscope.core.engine.run import outcome_at_end
from phasorscope.core.files.pictures import as_rgba
from phasorscope.core.systems.memory import scene as digit_scene
from phasorscope.core.systems.memory.settings import MemorySettings
from phasorscope.core.systems.memory.system import VisualMemory

# The parser was tuned on seeds below this.
FIRST_SEED = 20_000


def measure(title, count, draw, fonts=(None,), tolerances=(), **settings):
    """The fonts take turns. `draw` makes a picture and its answer from one of them and a generator."""
    total, times = Counter(), []
    for seed in range(FIRST_SEED, FIRST_SEED + max(round(count), 1)):
        font = fonts[seed % len(fonts)]
        picture, answer = draw(font, np.random.default_rng(seed))
        start = time.process_time()
        result = phasorscope.parse_scene(picture, font, **settings)
        times.append(time.process_time() - start)
        right, extra = cases.matched(result.objects, answer, *tolerances)
        is_exact = right == len(answer) and not extra
        is_wrong = result.verdict == "solved" and not is_exact
        total.update(objects=len(answer), right=right, false=len(extra), exact=is_exact, wrong=is_wrong)
        if is_wrong and not tolerances:
            print(
                "  seed",
                seed,
                [true["shape"] for true in answer],
                "as",
                [found.shape for found in result.objects],
            )
    print(
        f"{title}: {total['right']} of {total['objects']} objects right, {total['false']} false; "
        f"{total['exact']} of {len(times)} scenes exact, {total['wrong']} wrongly solved; "
        f"median {1e3 * np.median(times):.0f} ms, at most {1e3 * max(times):.0f} ms",
        flush=True,
    )


def impostors(given):
    measure("other glyphs and blobs", 2000 * given.share, cases.impostors, given.fonts)


def sizes(given):
    measure("0.7 to 4 times the size", 300 * given.share, cases.sized, given.fonts)
    measure("three sizes in a scene", 100 * given.share, partial(cases.sized, mixed=True), given.fonts)


def backgrounds(given):
    def photograph(font, rng, largest=20, quality=None):
        size = 20 if largest == 20 else int(rng.integers(14, largest))
        picture, answer = cases.on_photograph(font, given.photographs, rng, size, least_contrast=0)
        return cases.compressed(picture, quality) if quality else picture, answer

    def gradient(font, rng):
        picture, names = cases.gradient((96, 96), rng), rng.choice(list(cases.CAPITALS), 3).tolist()
        things = [(name, cases.glyph(font, name, 20)) for name in names]
        return picture, cases.laid_out(picture, things, rng, least_contrast=0.3)

    def alone(font, rng):
        return cases.crop(given.photographs, rng, int(rng.choice([96, 200, 400]))), []

    measure("letters on photographs", 200 * given.share, photograph, given.fonts)
    measure("the same at any size", 50 * given.share, partial(photograph, largest=80), given.fonts)
    measure("the same as JPEG", 50 * given.share, partial(photograph, quality=90), given.fonts)
    measure("letters on gradients", 50 * given.share, gradient, given.fonts)
    measure("photographs alone", 200 * given.share, alone, given.fonts)


def handwriting(given):
    digits, read = cases.mnist(given.mnist), partial(measure, tolerances=(3, 0.3), alphabet="handwritten")

    def behind(rng):
        return cases.crop(given.photographs, rng, 96)

    read(
        "1 to 5 digits", 400 * given.share, lambda _, rng: cases.handwritten(digits, rng.integers(1, 6), rng)
    )
    read("without refine", 100 * given.share, lambda _, rng: cases.handwritten(digits, 3, rng), refine=False)
    read("3 on photographs", 60 * given.share, lambda _, rng: cases.handwritten(digits, 3, rng, behind(rng)))
    read("photographs alone", 100 * given.share, lambda _, rng: (behind(rng), []))


def paper(given):
    for name, zoom in (("scanned", None), ("photographed", None), ("photographed 2,940 px wide", 15)):
        right = stored = count = 0
        for seed in range(FIRST_SEED, FIRST_SEED + round(100 * given.share)):
            rng, digits = np.random.default_rng(seed), cases.mnist(given.mnist)
            picture, answer = cases.on_paper(digits, rng, photographed=name != "scanned", zoom=zoom)
            memory = VisualMemory(MemorySettings(), digit_scene.of_picture(as_rgba(picture)).problem)
            found = outcome_at_end(memory, 0).details["digits"]
            right, stored, count = right + cases.digits_right(found, answer), stored + len(found), count + 5
        print(f"ruled and squared paper, {name}: {right} of {count} digits, among {stored} stored")


def rules(given):
    for rule, count in (("talk", 100), ("default", 200)):
        unaided = {"rule": rule, "refine": False, "attention": False}
        measure(
            f"{unaided}",
            count * given.share,
            Case(3).draw,
            [glyphs(font) for font in (BOLD, *given.fonts)],
            (1,),
            **unaided,
        )


def large(given):
    """Each photograph, mirrored over and over to 2048 × 1536 px so that it keeps its detail, with three letters."""
    images = iter(cases.photographs(given.photographs))

    def draw(font, rng):
        pixels = np.pad(np.asarray(next(images)), ((0, 1536), (0, 2048), (0, 0)), "symmetric")[:1536, :2048]
        picture, names = Image.fromarray(pixels), rng.choice(list(cases.CAPITALS), 3).tolist()
        return picture, cases.laid_out(picture, [(name, cases.glyph(font, name, 20)) for name in names], rng)

    measure(
        "2048 px photographs",
        len(cases.photographs(given.photographs)) * min(given.share, 1),
        draw,
        given.fonts,
    )


PARTS = {part.__name__: part for part in (impostors, sizes, backgrounds, handwriting, paper, rules, large)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--fonts", nargs="+", default=[BOLD])
    parser.add_argument("--photographs")
    parser.add_argument("--mnist", help="the folder of the two t10k files")
    parser.add_argument("--share", type=float, default=1)
    arguments = parser.parse_args()
    with threadpool_limits(1):
        for name in arguments.parts:
            PARTS[name](arguments)
