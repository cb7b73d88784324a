"""Shapes to look for, from a font or a folder of pictures: for each name, its coverage from 0 to 1."""

import math
from pathlib import Path

import numpy as np
import scipy
from PIL import Image, ImageDraw, ImageFont

from ..arrays import Array
from ..errors import InputError
from .pictures import SUFFIXES, read_picture
from .protected import protect

MOST_SHAPES = 1000
# Of more examples than a class, or all classes together, may have, an even sample is read.
MOST_CLASSES, MOST_EXAMPLES, ALL_EXAMPLES = 200, 500, 5000
MOST_SHAPE_PIXELS = 100_000_000
# Fainter than this, a pixel is compression noise and no ink.
FAINT = 0.05


def read_shapes(path: Path, characters: str, size: int) -> dict[str, Array]:
    """From a folder or a font, whichever `path` is."""
    return read_folder(path) if _is_folder(path) else read_font(path, characters, size)


def _is_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None


def read_font(path: Path, characters: str, size: int) -> dict[str, Array]:
    protect(path)
    try:
        # Given a name, Pillow would look through the system's fonts when the file is no font.
        with path.open("rb") as file:
            font = ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC)
        missing = _glyph(font, "\U0010fffd")
        shapes = {character: _glyph(font, character) for character in characters}
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        cause = (
            getattr(error, "strerror", None) or "neither a folder of pictures nor a TrueType or OpenType font"
        )
        raise InputError(f"{path}: {cause}.") from None
    for character, coverage in shapes.items():
        if not coverage.any() or np.array_equal(coverage, missing):
            raise InputError(f"{path.name}: the font has no glyph for '{character}'.")
    return shapes


def _glyph(font: ImageFont.FreeTypeFont, character: str) -> Array:
    left, top, right, bottom = font.getbbox(character)
    image = Image.new("L", (int(right - left) + 2, int(bottom - top) + 2))
    ImageDraw.Draw(image).text((1 - left, 1 - top), character, fill=255, font=font)
    return np.asarray(image.crop(image.getbbox()), np.float32) / 255


def _listed(folder: Path) -> tuple[list[Path], list[Path]]:
    """Its pictures and its subfolders, without what file managers and archives leave there."""
    try:
        paths = sorted(
            path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX", "@eaDir"))
        )
        folders = [path for path in paths if path.is_dir()]
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}.") from None
    return [path for path in paths if path.suffix.lower() in SUFFIXES and path not in folders], folders


def read_classes(folder: Path) -> dict[str, dict[str, Array]]:
    """The RGBA examples in each subfolder, by their files' names. Nothing, unless it is a folder of classes."""
    pictures, folders = _listed(folder) if _is_folder(folder) else ([], [])
    examples = {each.name: paths for each in folders if (paths := _listed(each)[0])}
    if len(examples) <= len(pictures):
        return {}
    if len(examples) > MOST_CLASSES:
        raise InputError(f"{folder}: there may be {MOST_CLASSES} classes; this has {len(examples)}.")
    classes: dict[str, dict[str, Array]] = {name: {} for name in examples}
    pixels = 0
    for name, paths in examples.items():
        for path in paths[:: math.ceil(len(paths) / min(MOST_EXAMPLES, ALL_EXAMPLES // len(examples)))]:
            classes[name][path.name] = read_picture(path)
            if (pixels := pixels + classes[name][path.name].size // 4) > MOST_SHAPE_PIXELS:
                raise InputError(
                    f"{folder}: the examples have over {MOST_SHAPE_PIXELS // 10**6} million pixels in all."
                )
    return classes


def is_one_ink(picture: Array) -> bool:
    """Whether an RGBA picture is a mark in one color, on a plain or transparent ground."""
    if _is_transparent(picture):
        solid = picture[picture[..., 3] > 127][:, :3]
        return not len(solid) or bool(solid.std(axis=0).max() < 20)
    contrast = (picture[..., :3] - np.median(_border(picture), axis=0)).reshape(-1, 3)
    lengths = np.linalg.norm(contrast, axis=1)
    if lengths.max() < 255 * FAINT:
        return True
    inked = lengths > 0.25 * lengths.max()
    cosines = contrast[inked] @ contrast[lengths.argmax()] / (lengths[inked] * lengths.max())
    is_even = np.median(lengths[inked]) > 0.55 * lengths.max() and np.mean(cosines < 0.95) < 0.08
    return bool(is_even and np.mean(lengths < 0.12 * lengths.max()) > 0.25)


def read_folder(folder: Path) -> dict[str, Array]:
    paths = _listed(folder)[0]
    if not 0 < len(paths) <= MOST_SHAPES:
        raise InputError(
            f"{folder}: a folder of shapes needs 1 to {MOST_SHAPES} pictures; this has {len(paths)}."
        )
    pictures: dict[str, Array] = {}
    pixels = 0
    for path in paths:
        if path.stem in pictures:
            raise InputError(f"{folder}: two pictures are named '{path.stem}'. Remove or rename one.")
        pictures[path.stem] = read_picture(path)
        pixels += pictures[path.stem].size // 4
        if pixels > MOST_SHAPE_PIXELS:
            raise InputError(
                f"{folder}: the shapes have over {MOST_SHAPE_PIXELS // 10**6} million pixels in all."
            )
    try:
        return coverages(pictures)
    except InputError as error:
        raise InputError(f"{folder}: {error}") from None


def coverages(pictures: dict[str, Array]) -> dict[str, Array]:
    """RGBA pictures of shapes that are transparent, light on dark or dark on light."""
    opaque = [picture for picture in pictures.values() if not _is_transparent(picture)]
    shared = _ground_of_tight_crops(opaque) if 2 * sum(map(_has_plain_border, opaque)) < len(opaque) else None
    shapes = {}
    for name, picture in pictures.items():
        if _is_transparent(picture):
            ink = picture[..., 3].astype(np.float32)
        else:
            ground = np.median(_border(picture), axis=0) if shared is None else shared
            ink = np.linalg.norm(picture[..., :3] - ground.astype(np.float32), axis=-1)
        if ink.max() < 255 * FAINT:
            raise InputError(f"the picture of '{name}' is blank.")
        ink /= ink.max()
        shapes[name] = np.where(ink < FAINT, 0, ink)
    return shapes


def _is_transparent(picture: Array) -> bool:
    return bool(picture[..., 3].min() < 128)


def _border(picture: Array) -> Array:
    return np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])[:, :3]


def _has_plain_border(picture: Array) -> bool:
    border = _border(picture)
    return bool(np.mean(np.abs(border - np.median(border, axis=0)).max(axis=1) < 40) > 0.9)


def _ground_of_tight_crops(pictures: list[Array]) -> Array:
    """Where ink touches the borders, it is the tone that hangs together; the ground falls into pieces."""
    pixels = np.concatenate([picture[..., :3].reshape(-1, 3) for picture in pictures])
    tones = pixels.mean(axis=1)
    light = [picture[..., :3].mean(axis=2) > (tones.min() + tones.max()) / 2 for picture in pictures]
    light_pieces = sum(scipy.ndimage.label(mask, np.ones((3, 3)))[1] for mask in light)
    dark_pieces = sum(scipy.ndimage.label(~mask, np.ones((3, 3)))[1] for mask in light)
    return pixels[tones.argmax() if light_pieces > dark_pieces else tones.argmin()]
