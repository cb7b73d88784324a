"""Shapes from examples: the bundled handwriting, a folder with a subfolder a class, or a box in the picture."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import scipy

from ...arrays import Array
from ...errors import InputError
from ...files.digits import bundled_prototypes
from ...files.pictures import opaque
from ...files.shapes import coverages, is_one_ink
from .composition import Problem
from .evidence import Evidence
from .features import (
    CELL,
    DIRECTIONS,
    FRAME,
    SIZE,
    around,
    centered,
    edges,
    measured,
    resampled,
    tone_features,
    unit,
)
from .marks import EIGHT_WAYS, share_of_ink
from .matting import written
from .painting import Window, from_bytes
from .prototypes import in_frame, learned
from .shapes import Shapes

MOST_PROTOTYPES, PROTOTYPES_A_CLASS = 400, 24
# Few examples are varied until each class has about this many.
ENOUGH = 120
# The cosine from which a mark is one of its examples' kind, and the correlation from which a thing with tones is.
LEAST_LIKENESS, LEAST_CORRELATION = 0.76, 0.66
# Two prints of one shape are at least this alike, and two hands hardly ever.
TWIN = 0.975
# In pixels: the least that a box may measure, and how far around it the picture is looked at.
SMALLEST_BOX, SURROUNDINGS = 6, 500


@cache
def handwriting() -> Shapes:
    filters, classes, prototypes, pictures = bundled_prototypes()
    return replace(_of_frames(list(map(str, classes)), pictures, unit(prototypes), SIZE), filters=filters)


def _of_frames(names: Sequence[str], pictures: Array, prototypes: Array, size: float) -> Shapes:
    """With pictures in the features' frame, of things that are `size` pixels large."""
    pixel, reach = SIZE / size, int(np.ceil(FRAME // 2 * size / SIZE))
    first, side = FRAME // 2 - reach * pixel, 2 * reach + 1
    masks = np.array([resampled(picture, first, first, pixel, side, side) for picture in pictures]).clip(0, 1)
    anchors = np.zeros((len(names), 2), np.float32)
    return Shapes(tuple(names), masks, anchors, size, prototypes.astype(np.float32), False, LEAST_LIKENESS)


def of_classes(classes: Mapping[str, Mapping[str, Array]]) -> Shapes:
    """For each class its examples, as RGBA pictures by name."""
    names = [name for name, examples in classes.items() for _ in examples]
    pictures = {
        f"{name}/{file}": each for name, examples in classes.items() for file, each in examples.items()
    }
    if 2 * sum(map(is_one_ink, pictures.values())) > len(pictures):
        return _of_marks(names, list(coverages(pictures).values()))
    most = max(MOST_PROTOTYPES // 10 // len(classes), 1)
    kept = [(name, each) for name, examples in classes.items() for each in list(examples.values())[:most]]
    tones = [from_bytes(np.asarray(opaque(rgba))[..., :3]) for _, rgba in kept]
    boxes = [_tight(picture) for picture in tones]
    return _of_tones(
        [name for name, _ in kept], tones, boxes, float(np.median([max(box[2:]) for box in boxes]))
    )


def _of_marks(names: Sequence[str], inks: Sequence[Array], like: Shapes | None = None) -> Shapes:
    """With the size and the filters of the shapes that they are to join, if any."""
    kinds = list(dict.fromkeys(names))
    classes, frames = (
        np.array([kinds.index(name) for name in names]),
        np.array([in_frame(ink) for ink in inks]),
    )
    each = len(names) / len(kinds)
    most = int(np.clip(min(4 + each / 2, MOST_PROTOTYPES / len(kinds)), 1, PROTOTYPES_A_CLASS))
    variations = int(min(ENOUGH / each, 3000 / len(names), 40))
    labels, prototypes, pictures = learned(
        frames, classes, most, variations, 150 * (len(kinds) > 1), like.filters if like else None
    )
    size = like.size if like else float(np.median([measured(ink)[2] for ink in inks]))
    shapes = _of_frames([kinds[label] for label in labels], pictures, prototypes, size)
    # With no other class to take them, things that are only somewhat alike must be kept out by the threshold.
    return replace(shapes, least_likeness=LEAST_LIKENESS + 0.04 * (len(kinds) < 4))


def _tight(picture: Array) -> Window:
    """The box around what differs from a plain border, or else the whole picture."""
    border = np.concatenate([picture[:, 0], picture[:, -1], picture[:, :, 0], picture[:, :, -1]], axis=1)
    differs = np.abs(picture - np.median(border, axis=1)[:, None, None]).max(axis=0) > 0.08
    if np.quantile(np.abs(border.T - np.median(border, axis=1)), 0.9) > 0.04 or not differs.any():
        return Window(0, 0, *picture.shape[:0:-1])
    return Window.of(*scipy.ndimage.find_objects(differs.astype(np.uint8))[0])


def _of_tones(
    names: Sequence[str], pictures: Sequence[Array], boxes: Sequence[Window], size: float
) -> Shapes:
    places, masks, templates = np.abs(np.arange(FRAME) - FRAME // 2), [], []
    for name, picture, box in zip(names, pictures, boxes, strict=True):
        reach = np.array(box[2:]) * SIZE / max(box[2:]) / 2
        masks.append(np.outer(places <= reach[1], places <= reach[0]).astype(np.float32))
        # The corners of a box are mostly ground.
        support = np.add.outer(*((places[::CELL] / (side + 0.7)) ** 3 for side in reach[::-1]))[None] <= 1
        maps = tone_features(around(picture, *box.middle, max(box[2:]))[None])
        if maps[:, :DIRECTIONS].max() < 0.05:
            raise InputError(f"The example of '{name}' is blank.")
        templates.append(centered(maps, support)[0])
    shapes = _of_frames(names, np.array(masks), np.array(templates), size)
    return replace(shapes, has_tones=True, least_likeness=LEAST_CORRELATION)


def taught(shapes: Shapes, pixels: Array, name: str, box: Window) -> Shapes:
    """The shapes to look for, once the user has named what is in a box of the picture.

    A mark in one ink joins shapes that are of use in this picture. Otherwise the lesson takes their place.
    """
    box = box.within(Window(0, 0, *pixels.shape[1::-1]))
    if min(box[2:]) < 2 or max(box[2:]) < SMALLEST_BOX:
        raise InputError(f"The box around '{name}' needs {SMALLEST_BOX} pixels or more within the picture.")
    near = box.grown(max(SURROUNDINGS, 2 * max(box[2:]))).within(Window(0, 0, *pixels.shape[1::-1]))
    pixels, box = pixels[near.area], box.moved(-near.left, -near.top)
    sized = Shapes.gather({name: np.ones((max(box[2:]) * 2 // 3,) * 2, np.float32)})
    evidence = Evidence(Problem.of(pixels, sized))
    evidence = evidence.only(written(evidence.mattes, evidence.window)) if evidence.is_lifted else evidence
    ink = None if shapes.has_tones else _mark_in(evidence, box)
    if ink is None:
        picture = from_bytes(pixels)
        box = _tight(picture[:, *box.area]).moved(box.left, box.top)
        size = shapes.size if shapes.has_tones else max(box[2:])
        lesson = _of_tones([name], [picture], [box], size)
        return _joined(shapes, lesson) if shapes.has_tones else lesson
    if shapes.features is not None:
        return _joined(shapes, _of_marks([name], [ink], shapes))
    marks = unit(edges(np.array([in_frame(mark) for mark in (ink, *_other_marks(evidence, box))])))
    known = unit(edges(np.array([in_frame(mask) for mask in shapes.masks])))
    is_known = np.tensordot(marks, known, ((1, 2, 3),) * 2).max() > TWIN
    if is_known and 0.25 < max(ink.shape) / shapes.size < 4:
        return shapes.with_shape(name, ink)
    has_twin = np.tensordot(marks[1:], marks[0], 3).max(initial=0) > TWIN
    return Shapes.gather({name: ink}) if has_twin else _of_marks([name], [ink])


def _joined(shapes: Shapes, lesson: Shapes) -> Shapes:
    masks = np.zeros((len(lesson.masks), *shapes.masks.shape[1:]), np.float32)
    own, other = (Window(-x, -y, 2 * x + 1, 2 * y + 1) for x, y in (shapes.reach, lesson.reach))
    shared = own.meet(other)
    assert shared
    masks[:, *shared[0]] = lesson.masks[:, *shared[1]]
    return replace(
        shapes,
        names=shapes.names + lesson.names,
        masks=np.concatenate([shapes.masks, masks]),
        anchors=np.concatenate([shapes.anchors, lesson.anchors]),
        features=np.concatenate([shapes.templates, lesson.templates]),
    )


def _mark_in(evidence: Evidence, box: Window) -> Array | None:
    """The coverage of the strokes that lie mostly within the box, if they fill it and are all in one ink."""
    window = box.grown(max(box[2:]) // 3).within(evidence.window)
    contrast, inside = evidence.residual((), window), np.zeros((window.height, window.width), bool)
    inside[box.moved(-window.left, -window.top).area] = True
    strength = np.abs(contrast).max(axis=0)
    if (strongest := strength[inside].max()) < 0.1 + 4 * evidence.noise:
        return None
    labels, _ = scipy.ndimage.label(strength > 0.15 * strongest + 3 * evidence.noise, EIGHT_WAYS)
    is_own = np.bincount(labels.ravel(), inside.ravel()) > 0.7 * np.bincount(labels.ravel())
    if not (strokes := is_own[labels] & (labels > 0)).any():
        return None
    pixels = contrast[:, strokes]
    ink = np.median(pixels[:, strength[strokes] >= np.quantile(strength[strokes], 0.85)], axis=1)
    coverage = share_of_ink(contrast, ink) * scipy.ndimage.binary_dilation(strokes, EIGHT_WAYS)
    core = scipy.ndimage.binary_erosion(strokes, EIGHT_WAYS, 1 + max(box[2:]) // 24)
    if np.mean(coverage[strokes] == 0) > 0.08 or (core.sum() > 20 and np.mean(coverage[core] < 0.7) > 0.15):
        return None
    coverage = coverage[scipy.ndimage.find_objects((coverage > 0.05).astype(np.uint8))[0]]
    is_speck = not evidence.is_plain and max(coverage.shape) < 0.5 * max(box[2:])
    return None if is_speck else np.where(coverage > 0.05, coverage, 0).astype(np.float32)


def _other_marks(evidence: Evidence, box: Window) -> list[Array]:
    """The coverage of the largest marks outside the box."""
    strength = np.abs(evidence.residual(())).max(axis=0)
    labels, _ = scipy.ndimage.label(strength > 0.1 + 3 * evidence.noise, EIGHT_WAYS)
    areas, boxes = np.bincount(labels.ravel()), scipy.ndimage.find_objects(labels)
    areas[0] = areas[labels[box.area]] = 0
    largest = [label for label in np.argsort(-areas)[:60].tolist() if areas[label] > 10]
    return [strength[boxes[label - 1]] * (labels[boxes[label - 1]] == label) for label in largest]
