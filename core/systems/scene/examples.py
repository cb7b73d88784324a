"""Things that resemble their examples and equal none of them: handwriting, or whatever the user has shown.

The resonator searches feature maps. A proposal is checked by cutting out the ink under it, and measuring that alone.
"""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np
import scipy

from ...arrays import Array, evolve
from ...engine.contract import Event, RandomKey
from ...resonator.explaining import Decision
from ...resonator.hierarchical import SHAPE
from ...resonator.state import SearchState
from .attention import Look, random_pixel, window_at
from .colors import name_of
from .encoding import Sight
from .explaining import SceneExplainer
from .features import CELL, RIM, SIZE, features, framed, measured, resampled, unit
from .flaws import blurred
from .focus import LARGEST, SMALLEST, Focus, in_range
from .marks import EIGHT_WAYS, Mark, mark_at, share_of_ink
from .painting import Cutout, Placed, Window, coverage_in, patch_for, stamp_of
from .site import Fit, Freedom
from .state import Parse

# Searches use sizes this far apart, which the blur of the features bridges.
SIZE_STEP = 1.3
# The check weighs so many of the prototypes that the resonator rates highest.
RIVALS = 24
# A thing whose class leads the next by less than this, in cosine, is unsure. So is one that is barely alike.
LEAST_LEAD = 0.008
# A cosine this far above the least needs no further start.
CLEAR = 0.06
MOST_SETBACKS = 12
# Smaller marks are specks.
LEAST_AREA = 8
NUDGES = ((0, 0), (-0.7, 0), (0.7, 0), (0, -0.7), (0, 0.7))


class ExampleExplainer(SceneExplainer):
    """For marks in one ink."""

    def unread(self, parse: Parse, window: Window) -> Array:
        """The residual, less what has been set aside."""
        residual = self.evidence.residual(parse.objects, window)
        for placed in (*parse.refused, *parse.objects):
            if shared := window.meet(patch_for(self.shapes, placed)):
                residual[:, *shared[0]] *= stamp_of(self.shapes, placed)[shared[1]] <= 0.5 * (
                    placed in parse.objects
                )
        return residual

    def unexplored(self, parse: Parse) -> Array:
        window = self.evidence.window
        left = self.evidence.explain(parse.objects).leftover & (
            np.abs(self.unread(parse, window)).max(axis=0) > 0.1
        )
        labels, _ = scipy.ndimage.label(left, EIGHT_WAYS)
        return left & (np.bincount(labels.ravel()) >= LEAST_AREA)[labels]

    def sight(self, parse: Parse) -> Sight:
        window, pixel = (
            parse.focus.window or self.evidence.window,
            parse.focus.scale * self.shapes.size / SIZE,
        )
        contrast = shrunk(self.unread(parse, window), pixel)
        ink = np.maximum(np.abs(contrast).max(axis=0) - 2 * self.evidence.noise, 0)
        # The code's threshold is set for full ink.
        ink /= np.maximum(scipy.ndimage.maximum_filter(ink, 9), max(0.4 * ink.max(), 0.1))
        hues = blurred(contrast, 2.5, CELL)
        hues /= np.maximum(np.linalg.norm(hues, axis=0), 1e-4)
        return Sight(
            features(ink, self.shapes.filters)[:, None] * hues, window.left, window.top, CELL * pixel
        )

    def look(self, parse: Parse, key: RandomKey) -> Look:
        """The whole picture at the usual size of its marks; after a poor fit, one mark at its own size."""
        scale, is_whole = self._usual_scale, not (self.encoder.canvas.is_windowed or self.evidence.mattes)
        if is_whole and not (parse.attempt or parse.setbacks):
            return Look(Focus(scale))
        if not (mark := self._mark(parse, key)):
            return Look(
                Focus(scale, window=None if is_whole else Window(0, 0, 8, 8).within(self.evidence.window))
            )
        if self.settings.any_size:
            # A mark may be two things that touch, and then its shorter side tells their size.
            own, shorter = (self._stepped(side(mark.box[2:])) for side in (max, min))
            scale = (own, scale if parse.objects else shorter)[parse.attempt % 3 == 2]
        if is_whole and not self.settings.attention:
            return Look(Focus(scale))
        rows, columns = np.nonzero(mark.pixels)
        # Around its middle, or around any part of it if it is too large for one thing.
        at = (
            key.rng.integers(len(rows)) if max(mark.box[2:]) > 1.4 * scale * self.shapes.size else slice(None)
        )
        y, x = float(np.mean(rows[at])) + mark.box.top, float(np.mean(columns[at])) + mark.box.left
        window = window_at(x, y, self.shapes, scale).within(self.evidence.window)
        return Look(Focus(scale, window=window), np.array([y, x]) if parse.attempt else None)

    def _stepped(self, size: float) -> float:
        scale = in_range(size / self.shapes.size)
        return SIZE_STEP ** round(math.log(scale, SIZE_STEP))

    @cached_property
    def _usual_scale(self) -> float:
        labels, count = scipy.ndimage.label(
            np.abs(self.evidence.residual(())).max(axis=0) > RIM + 3 * self.evidence.noise
        )
        if not (count and self.settings.any_size):
            return 1.0
        heights = [ys.stop - ys.start for ys, _ in scipy.ndimage.find_objects(labels)]
        weights = np.sqrt(np.bincount(labels.ravel())[1:])
        return self._stepped(float(np.quantile(heights, 0.5, weights=weights, method="inverted_cdf")))

    def _mark(self, parse: Parse, key: RandomKey) -> Mark | None:
        """The one under the last poor fit, or else any. On a photograph, the cleanest that is left."""
        unexplored = self.unexplored(parse)
        boxes = [matte.mark.box for matte in self.evidence.mattes]
        if parse.candidate:
            placed = parse.candidate.placed
            boxes.insert(0, Window.around(placed.x, placed.y, self.shapes.size * placed.scale / 2))
        for box in (*boxes, self.evidence.window):
            box = box.within(self.evidence.window)
            if (pixel := random_pixel(unexplored[box.area], key)) is not None:
                y, x = int(pixel[0]) + box.top, int(pixel[1]) + box.left
                window = Window.around(x, y, 1.2 * LARGEST * self.shapes.size).within(self.evidence.window)
                ground = self.evidence.ground.at(x, y)
                return mark_at(self.unread(parse, window), window, ground, y - window.top, x - window.left)
        return None

    def check(self, explanation: Parse, ended: SearchState, key: RandomKey) -> Decision[Parse]:
        parse, is_spent = explanation, self.search(explanation).stopping.is_spent(ended)
        proposal, freedom = (
            self.encoder.decode(parse.focus, ended.network),
            self.freedom(ended.network.constraints),
        )
        ratings = np.where(freedom.shapes, ended.network.factors[SHAPE].activations.real, -np.inf)
        rivals = np.union1d(np.argsort(-ratings)[: min(RIVALS, freedom.shapes.sum())], proposal.shape)
        placed = self.fitted(replace(proposal, proposed=proposal.shape), rivals, parse, freedom)
        if parse.candidate and parse.candidate.placed.misfit < placed.misfit:
            placed = parse.candidate.placed
        likeness, least = 1 - placed.misfit, self.least_likeness
        is_clear = likeness > least + CLEAR and not placed.is_unsure
        if not (is_clear or is_spent) and parse.attempt + 1 < self.starts:
            again = replace(parse, attempt=parse.attempt + 1, candidate=Fit(placed, 0, 0, 1, 1, 0))
            return Decision(again, evolve(ended, events=()), "subtract")

        name = f"{placed.color} {self.shapes.names[placed.shape]}"
        # Small marks have little detail, and any speck is somewhat like something.
        if likeness > least + CLEAR * (placed.scale < 0.75 and not self.shapes.has_tones):
            parse, event = replace(parse, objects=(*parse.objects, placed), setbacks=0), Event("accept", name)
        else:
            parse = replace(parse, refused=(*parse.refused, placed), setbacks=parse.setbacks + 1)
            event = Event("reject", f"{name} does not fit")
        parse, is_complete = self.reviewed(replace(parse, attempt=0, candidate=None, latest=placed))
        return Decision(
            replace(parse, exhausted=is_spent and not is_complete),
            evolve(ended, closes="object", events=(event,)),
            "end" if is_complete or is_spent else "subtract",
        )

    @property
    def starts(self) -> int:
        return self.settings.starts

    @property
    def least_likeness(self) -> float:
        return self.shapes.least_likeness + CLEAR / 2 * self.evidence.is_lifted

    def reviewed(self, parse: Parse) -> tuple[Parse, bool]:
        """The parse to go on from, and whether the work is done."""
        if parse.setbacks < MOST_SETBACKS and self.unexplored(parse).any():
            return parse, False
        # A stroke of something unknown can pass for a 1. What was cut from a larger mark needs the rest read too.
        leftover = self.evidence.explain(parse.objects).leftover
        kept = tuple(placed for placed in parse.objects if not self._is_fragment(placed, parse, leftover))
        if not self.evidence.is_lifted and self.evidence.explained(kept) < 0.4:
            kept = tuple(placed for placed in kept if 1 - placed.misfit > self.least_likeness + 2 * CLEAR)
        return replace(parse, objects=kept), True

    def _is_fragment(self, placed: Placed, parse: Parse, leftover: Array) -> bool:
        window = Window.around(placed.x, placed.y, self.shapes.size * placed.scale).within(
            self.evidence.window
        )
        own = coverage_in(window, self.shapes, placed) > 0.4
        ink = np.array(placed.ink, np.float32) - self.evidence.ground.at(placed.x, placed.y)
        rest = (share_of_ink(self.evidence.residual(parse.objects, window), ink) > 0.4) & leftover[
            window.area
        ]
        joined = scipy.ndimage.binary_propagation(own, EIGHT_WAYS, own | rest)
        return bool(joined.sum() > 1.35 * own.sum())

    def fitted(self, proposal: Placed, rivals: Array, parse: Parse, freedom: Freedom) -> Placed:
        """The ink under the proposal, as the rival that it is most like."""
        size = self.shapes.size * proposal.scale
        window = Window.around(proposal.x, proposal.y, 2.2 * size).within(self.evidence.window)
        contrast, expected = self.unread(parse, window), coverage_in(window, self.shapes, proposal)
        strength = np.abs(contrast).max(axis=0)
        if not (strength * expected > 0.03).any():
            return replace(proposal, misfit=1.0)
        ink = _commonest_ink(contrast, strength * expected)
        share, ground = share_of_ink(contrast, ink), self.evidence.ground.at(proposal.x, proposal.y)
        red, green, blue = np.clip(ground + ink, 0, 1).tolist()
        color = name_of(ground + ink, ground, self.encoder.colors) if freedom.color else proposal.color
        inked = replace(proposal, ink=(red, green, blue), color=color, stretch=None)
        options = [self._measured(inked, claim, window, rivals) for claim in _claims(share, expected, size)]
        # A part must be of the usual size, and clearly what it seems. Almost any blot can be cut into digits.
        options[1:] = [
            part
            for part in options[1:]
            if options[0].scale > 1.25 * part.scale > 0.95 * min(self._usual_scale, 1) and not part.is_unsure
        ]
        # The whole of a mark is believed before a part of it, unless it is as large as two.
        is_large = bool(options) and options[0].scale > 1.5 * self._usual_scale
        is_whole = bool(options) and 1 - options[0].misfit > self.least_likeness + CLEAR * (
            1 + 1.2 * is_large
        )
        best = (
            options[0]
            if is_whole
            else min(options, key=lambda o: o.misfit, default=replace(inked, misfit=1.0))
        )
        return (
            best
            if 1 - best.misfit > self.least_likeness or not options
            else replace(options[0], misfit=best.misfit)
        )

    def _measured(self, proposal: Placed, claim: Array, window: Window, rivals: Array) -> Placed:
        x, y, size = measured(claim)
        step, scale = size / SIZE, size / self.shapes.size
        frames = np.array([framed(claim, x + right * step, y + down * step, size) for right, down in NUDGES])
        prototypes = self.shapes.templates[rivals].reshape(len(rivals), -1)
        cosines = (
            unit(features(frames.clip(0, None) / frames.max(), self.shapes.filters)).reshape(len(NUDGES), -1)
            @ prototypes.T
        )
        cosines = (cosines[0] + cosines.max(axis=0)) / 2
        least, most = (SMALLEST * 0.9, LARGEST) if self.settings.any_size else (1 / SIZE_STEP, SIZE_STEP)
        x, y = x + window.left, y + window.top
        placed = replace(proposal, x=x, y=y, scale=scale, cutout=Cutout.of(claim, window, x, y))
        return self.named(
            placed,
            rivals,
            cosines * (least <= scale <= most and _thickness(frames[0]) < self._thickest * SIZE),
        )

    @cached_property
    def _thickest(self) -> float:
        """Features see only edges, and a blot has those of an 8."""
        return 1.3 * max(map(_thickness, self.shapes.masks)) / self.shapes.size

    def named(self, placed: Placed, rivals: Array, cosines: Array) -> Placed:
        shape, names = int(rivals[cosines.argmax()]), self.shapes.names
        others = cosines[[names[rival] != names[shape] for rival in rivals]]
        is_unsure = bool(
            cosines.max() < max(others.max(initial=-1) + LEAST_LEAD, self.least_likeness + CLEAR / 2)
        )
        return replace(placed, shape=shape, misfit=1 - float(cosines.max()), is_unsure=is_unsure)


def shrunk(picture: Array, pixel: float) -> Array:
    """(3, height, width) with one sample for every `pixel`, the first where the first was."""
    height, width = (max(math.ceil(side / pixel), 2) for side in picture.shape[1:])
    if (height, width) == picture.shape[1:] and pixel == 1:
        return picture
    return np.array([resampled(channel, 0, 0, pixel, width, height) for channel in picture])


def _thickness(ink: Array) -> float:
    return 2 * float(scipy.ndimage.distance_transform_edt(ink > 0.6 * ink.max()).max())


def _commonest_ink(contrast: Array, weights: Array) -> Array:
    """Of the pixels with the most weight, the one whose color most others share."""
    ranked = np.argsort(-weights, axis=None)[: max(np.count_nonzero(weights > 0.4 * weights.max()), 1)]
    inks = contrast.reshape(3, -1)[:, ranked[:: 1 + len(ranked) // 64]].T
    is_alike = unit(inks) @ unit(inks).T > 0.97
    alike = inks[is_alike[is_alike.sum(axis=1).argmax()]]
    lengths = np.linalg.norm(alike, axis=1)
    return alike[lengths >= np.quantile(lengths, 0.8)].mean(axis=0)


def _claims(share: Array, expected: Array, size: float) -> list[Array]:
    """The strokes that belong to a proposal: whole and, if they reach far beyond it, only as far as it does."""
    labels, count = scipy.ndimage.label(share > RIM, EIGHT_WAYS)
    if not (under := np.bincount(labels.ravel(), (share * expected).ravel())[1:]).any():
        return []
    distance = scipy.ndimage.distance_transform_edt(expected < 0.3 * expected.max()) / size
    masses, near = (
        np.bincount(labels.ravel(), each.ravel())[1:] for each in (share, share * (distance < 0.2))
    )
    strokes = np.isin(
        labels, 1 + np.flatnonzero((near > 0.6 * masses) | (np.arange(count) == under.argmax()))
    )
    # With their soft rim, as far as that is not another stroke's.
    whole = share * (
        scipy.ndimage.binary_dilation(strokes, EIGHT_WAYS, 1 + int(size / 30)) & (strokes | (labels == 0))
    )
    parts = [whole * (distance < reach) for reach in (0.11, 0.2)]
    return [whole] + [part for part in parts if 0 < part.sum() < 0.85 * whole.sum()]
