"""Scenes as users bring them, with known answers. They are drawn with Pillow alone."""

import gzip
import io
import string
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks.scene_cases import COLORS

CAPITALS = string.ascii_uppercase
# Left out as true look-alikes of a capital at another size: c l o p s u v w x z, | and ×.
OTHER_GLYPHS = "0123456789abdefghijkmnqrty#$%&*+=?@§£€ßÞÐ±µ¶{}[]<>ΓΔΘΛΞΠΣΦΨΩБЖИЛЦЧШЯ"
PICTURES = (".png", ".jpg", ".jpeg")


def glyph(font, character, size):
    """Its coverage, cut to the ink."""
    image = Image.new("L", (3 * size, 3 * size))
    ImageDraw.Draw(image).text((size, size // 2), character, 255, ImageFont.truetype(font, size))
    return image.crop(image.getbbox())


def laid_out(picture, things, rng, colors=COLORS, least_contrast=0):
    """Paste (name, coverage) pairs apart from each other, and return the answer.

    Each gets a color from which nine tenths of what lies behind it differ by `least_contrast`, if there is one.
    """
    answer, taken = [], []
    for name, mask in things:
        for _ in range(200):
            left, top = (
                int(rng.integers(2, max(side - own - 1, 3)))
                for side, own in zip(picture.size, mask.size, strict=True)
            )
            box = (left, top, left + mask.width, top + mask.height)
            behind, color = np.asarray(picture.crop(box), float), str(rng.choice(list(colors)))
            contrast = np.quantile(np.linalg.norm(behind - colors[color], axis=2), 0.1) / 255
            is_free = all(
                box[0] > b[2] + 1 or b[0] > box[2] + 1 or box[1] > b[3] + 1 or b[1] > box[3] + 1
                for b in taken
            )
            if is_free and contrast >= least_contrast:
                picture.paste(colors[color], box, mask)
                taken.append(box)
                answer.append(
                    {"shape": name, "color": color, "x": left + mask.width // 2, "y": top + mask.height // 2}
                )
                break
    return answer


def blank(size, rng):
    """A black or a white picture, and the colors that show on it."""
    if rng.random() < 0.5:
        return Image.new("RGB", size), COLORS
    inks = {name: rgb for name, rgb in COLORS.items() if name != "white"}
    return Image.new("RGB", size, "white"), {**inks, "black": (0, 0, 0)}


def sized(font, rng, *, mixed=False):
    """Three capitals at 0.7 to 4 times 20 px: set in that size or, a third of the time, a resized picture."""
    sizes = np.rint(20 * np.exp(rng.uniform(np.log(0.7), np.log(4), 3 if mixed else 1))).astype(int)
    is_resized = not mixed and rng.random() < 1 / 3
    drawn = [20] * 3 if is_resized else np.resize(sizes, 3).tolist()
    picture, colors = blank((5 * max(drawn), 4 * max(drawn)), rng)
    names = rng.choice(list(CAPITALS), 3).tolist()
    things = [(name, glyph(font, name, size)) for name, size in zip(names, drawn, strict=True)]
    answer = laid_out(picture, things, rng, colors)
    zoom = sizes[0] / 20 if is_resized else 1
    if is_resized:
        picture = picture.resize((5 * sizes[0], 4 * sizes[0]), Image.Resampling(rng.choice([1, 2, 3])))
    for true, size in zip(answer, drawn, strict=False):
        true.update(
            x=(true["x"] + 0.5) * zoom - 0.5, y=(true["y"] + 0.5) * zoom - 0.5, scale=size * zoom / 20
        )
    return picture, answer


def blob(rng, size):
    """A filled or hollow figure. None is a narrow upright bar or a ring, which are an I and an O."""
    image = Image.new("L", (4 * size, 4 * size))
    draw, kind, end = ImageDraw.Draw(image), rng.integers(6), 4 * size - 1
    box = (0, 0, end * rng.uniform(0.6, 1), end * rng.uniform(0.4, 1))
    if kind == 0:
        draw.rectangle([round(side / 4) * 4 - (side > 0) for side in box], 255)
    elif kind == 1:
        draw.ellipse(box, 255)
    elif kind == 2:
        draw.rectangle(box, None, 255, int(size * rng.uniform(0.4, 0.9)))
    elif kind == 3:
        draw.regular_polygon((end / 2, end / 2, end / 2), int(rng.integers(3, 7)), rng.uniform(0, 360), 255)
    elif kind == 4:
        draw.polygon(rng.uniform(0, end, 12).tolist(), 255)
    else:
        draw.line(rng.uniform(0.1 * end, 0.9 * end, 12).tolist(), 255, int(0.6 * size), "curve")
    return image.reduce(4)


def impostors(font, rng):
    """One or two things that are no capital, and sometimes a capital beside them. The answer has the capital."""
    size = 20 if rng.random() < 0.4 else round(20 * np.exp(rng.uniform(np.log(0.7), np.log(4))))
    picture, colors = blank((4 * size, 4 * size), rng)
    things = []
    for _ in range(rng.choice([1, 1, 2])):
        character = str(rng.choice(list(OTHER_GLYPHS)))
        is_blob = rng.random() < 0.3
        things.append(
            ("blob", blob(rng, round(0.8 * size))) if is_blob else (character, glyph(font, character, size))
        )
    if rng.random() < 0.3:
        things.append((name := str(rng.choice(list(CAPITALS))), glyph(font, name, size)))
    return picture, laid_out(picture, things, rng, colors)


@cache
def photographs(folder):
    """Each at most 640 px wide, so that a crop holds some detail."""
    images = [
        Image.open(path).convert("RGB") for path in sorted(Path(folder).iterdir()) if path.suffix in PICTURES
    ]
    for image in images:
        image.thumbnail((640, 640))
    return images


def crop(folder, rng, side):
    image = photographs(folder)[rng.integers(len(photographs(folder)))]
    left, top = (int(rng.integers(max(own - side, 1))) for own in image.size)
    return image.crop((left, top, min(left + side, image.width), min(top + side, image.height)))


def on_photograph(font, folder, rng, size=20, least_contrast=0.3):
    picture = crop(folder, rng, round(4.8 * size))
    things = [(name, glyph(font, name, size)) for name in rng.choice(list(CAPITALS), 3).tolist()]
    answer = laid_out(picture, things, rng, least_contrast=least_contrast)
    return picture, [{**true, "scale": size / 20} for true in answer]


def gradient(size, rng):
    ys, xs = np.mgrid[-1 : 1 : size[1] * 1j, -1 : 1 : size[0] * 1j]
    turn = rng.uniform(0, 2 * np.pi)
    along = (
        np.hypot(xs, ys) / 1.5 if rng.random() < 0.3 else (xs * np.cos(turn) + ys * np.sin(turn)) / 3 + 0.5
    )
    first, last = rng.uniform(0, 255, (2, 3))
    return Image.fromarray((first + along[..., None] * (last - first)).astype(np.uint8))


def compressed(picture, quality):
    picture.save(file := io.BytesIO(), "JPEG", quality=quality)
    return Image.open(file)


@cache
def mnist(folder):
    """The test set, from its two t10k files."""
    with gzip.open(Path(folder) / "t10k-images-idx3-ubyte.gz") as file:
        images = np.frombuffer(file.read(), np.uint8, offset=16).reshape(-1, 28, 28)
    with gzip.open(Path(folder) / "t10k-labels-idx1-ubyte.gz") as file:
        return images, np.frombuffer(file.read(), np.uint8, offset=8)


def handwritten(digits, count, rng, picture=None, zoom=1, apart=20):
    """Colored digits whose middles are at least `apart` px from each other, so that some touch."""
    picture, answer = picture or Image.new("RGB", (round(96 * zoom),) * 2), []
    side = round(28 * zoom)
    while len(answer) < count:
        x, y = (int(rng.integers(side // 2, own - side // 2 + 1)) for own in picture.size)
        if all(np.hypot(x - other["x"], y - other["y"]) >= apart * zoom for other in answer):
            index, color = rng.integers(len(digits[0])), str(rng.choice(list(COLORS)))
            mask = Image.fromarray(digits[0][index]).resize((side, side), Image.Resampling.BICUBIC)
            picture.paste(COLORS[color], (x - side // 2, y - side // 2), mask)
            answer.append({"shape": str(digits[1][index]), "color": color, "x": x, "y": y, "scale": zoom})
    return picture, answer


def sprite(kind, side):
    """A thing in several colors. The ball has the face's outline and color."""
    image = Image.new("RGBA", (128, 128))
    draw = ImageDraw.Draw(image)
    if kind == "house":
        draw.rectangle((20, 60, 108, 124), "white")
        draw.polygon((4, 60, 64, 4, 124, 60), "red")
        draw.rectangle((54, 84, 76, 124), "brown")
    else:
        draw.ellipse((4, 4, 124, 124), "gold", "black", 6)
    if kind == "face":
        for left in (36, 76):
            draw.ellipse((left, 36, left + 16, 56), "black")
        draw.arc((30, 50, 98, 104), 20, 160, "red", 9)
    if kind == "ball":
        draw.line((10, 64, 118, 64), "blue", 14)
        draw.line((64, 10, 64, 118), "blue", 14)
    return image.resize((side, side), Image.Resampling.LANCZOS)


def matched(found, answer, tolerance=2.0, sizes=0.1):
    """How many of the true objects were found, and the found ones that are none of them.

    The `tolerance` for places is in the shapes' pixels, and `sizes` is that for the scale.
    """
    extra, right = list(found), 0
    for true in answer:
        scale = true.get("scale")
        for other in extra:
            is_same = (other.shape, other.color) == (true["shape"], true["color"])
            is_there = np.hypot(other.x - true["x"], other.y - true["y"]) <= tolerance * max(
                scale or other.scale, 1
            )
            if is_same and is_there and (not scale or abs(other.scale / scale - 1) <= sizes):
                extra.remove(other)
                right += 1
                break
    return right, extra


def on_paper(digits, rng, kind=None, *, photographed=False, zoom=None):
    """Five different digits in pen on ruled or squared paper. A photograph is larger, askew, shaded and grainy."""
    zoom = zoom or (rng.uniform(1.5, 3) if photographed else rng.choice([1, 1, 2]))
    size, pitch = (round(220 * zoom), round(160 * zoom)), rng.uniform(14, 36) * zoom
    picture = Image.new("RGB", size, tuple(rng.integers(235, 256, 3).tolist()))
    draw, width = ImageDraw.Draw(picture), round(zoom * rng.uniform(0.7, 1.3))
    line = [(150, 180, 220), (170, 170, 170), (110, 140, 200), (200, 215, 235), (110, 110, 110)][
        rng.integers(5)
    ]
    for y in np.arange(rng.uniform(0, pitch), size[1], pitch):
        draw.line((0, y, size[0], y), line, width)
    if (kind or rng.choice(["ruled", "squared"])) == "squared":
        for x in np.arange(rng.uniform(0, pitch), size[0], pitch):
            draw.line((x, 0, x, size[1]), line, width)
    elif rng.random() < 0.5:
        draw.line((18 * zoom, 0, 18 * zoom, size[1]), (230, 110, 110), width)
    if photographed:
        corners = np.array([(12, 12), (12, 148), (208, 148), (208, 12)]) + rng.uniform(-7, 7, (4, 2))
        seen = round(196 * zoom), round(136 * zoom)
        picture = picture.transform(
            seen, Image.Transform.QUAD, (zoom * corners).ravel().tolist(), Image.Resampling.BICUBIC
        )
    pen, side, answer = [(20, 20, 25), (20, 30, 120), (70, 70, 70)][rng.integers(3)], round(28 * zoom), []
    for cell, digit in zip(rng.permutation(6), rng.permutation(10)[:5], strict=False):
        x, y = (
            round(zoom * (at + rng.uniform(-10, 10))) for at in (40 + 56 * (cell % 3), 40 + 56 * (cell // 3))
        )
        image = digits[0][rng.choice(np.flatnonzero(digits[1] == digit))]
        mask = Image.fromarray(image).resize((side, side), Image.Resampling.BICUBIC)
        picture.paste(pen, (x - side // 2, y - side // 2), mask)
        answer.append({"digit": str(digit), "x": x, "y": y, "scale": zoom})
    if not photographed:
        return picture, answer
    light = np.linspace(rng.uniform(0.7, 1), rng.uniform(0.7, 1), picture.width)[:, None]
    pixels = np.asarray(picture) * light + rng.normal(0, 3, (picture.height, picture.width, 1))
    return compressed(Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), 85), answer


def digits_right(found, answer):
    return sum(
        any(
            digit["digit"] == true["digit"]
            and np.hypot(digit["x"] - true["x"], digit["y"] - true["y"]) < 6 * true["scale"]
            for digit in found
        )
        for true in answer
    )
