"""Answering from the memory m = Σ v ⊙ r alone. Nothing here sees a pixel or a glimpse."""

import math
from functools import cached_property

import numpy as np

from ...arrays import Array
from ...vectors.algebra import rms
from .answers import Answer, Formula, Found, Step
from .classifier import BACKGROUND
from .questions import Condition, Question
from .space import Peak, Space, highest, zoomed

# Halfway between an absent digit and a stored one.
PRESENT = 0.5
# A place that is asked about may miss its digit, so less will do there, if it stands clear of the crosstalk.
FAINTLY_PRESENT, DEVIATIONS = 0.2, 4
# The cleaned formula takes a digit within this many pixels to be the one that is meant.
REACH = 18
# A region is at 0.5 on the edge of its cone. If no digit is inside, one within half a kernel of it will do.
INSIDE, NEARLY_INSIDE = 0.5, 0.3
# The talk's regions are noisy, so their edge is taken a little wider.
NOISILY_INSIDE = 0.4


class Recall:
    """What can be read from one memory. `classes` is (11, N), and `memory` (N,)."""

    def __init__(self, space: Space, classes: Array, memory: Array) -> None:
        self.space, self.classes, self.memory = space, classes, memory

    @property
    def crosstalk(self) -> float:
        """The deviation of a similarity where nothing is stored: √(k / 2N) for k digits."""
        return rms(self.memory) / math.sqrt(2 * self.space.dimension)

    def where(self, digit: int) -> Array:
        """v* ⊙ m: about the sum of the digit's place vectors."""
        return self.classes[digit].conj() * self.memory

    def what(self, place: Array) -> Array:
        """(11,) similarities of r* ⊙ m to the classes."""
        return (self.classes @ (place * self.memory.conj())).real / self.space.dimension

    @cached_property
    def maps(self) -> Array:
        """(10, rows, columns): f⁻¹(v* ⊙ m) for each digit."""
        return np.stack([self.space.map_of(self.where(digit)) for digit in range(BACKGROUND)])

    @cached_property
    def peaks(self) -> list[Found]:
        """Each digit's places, strongest first."""
        return [
            Found(digit, peak.x, peak.y)
            for digit, heights in enumerate(self.maps)
            for peak in self.space.peaks(heights, PRESENT)
        ]

    def answer(self, question: Question, formula: Formula = "cleaned", scale: float = 1) -> Answer:
        """A point in the question is in the pixels of a picture that is `scale` times as large as the maps."""
        if question.conditions:
            return self._within_regions(question, formula)
        if question.digit is not None:
            return self._places_of(question, question.digit)
        if question.point is None:
            return self._at_point(question, self.space.width / 2, self.space.height / 2, formula)
        x, y = (zoomed(value, 1 / scale) for value in question.point)
        return self._at_point(question, x, y, formula)

    def _peaks_of(self, digit: int | None) -> tuple[Found, ...]:
        return tuple(found for found in self.peaks if digit in (None, found.digit))

    def _nearest(self, digit: int | None, x: float, y: float, reach: float) -> Found | None:
        near = [found for found in self._peaks_of(digit) if found.distance_to(x, y) <= reach]
        return min(near, key=lambda found: found.distance_to(x, y), default=None)

    def _scores_at(self, place: Found | Peak) -> Array:
        return self.what(self.space.place(place.x, place.y))

    def _places_of(self, question: Question, digit: int) -> Answer:
        found = self._peaks_of(digit)
        step = Step(
            f"where the {digit} is", rf"f^{{-1}}(\mathbf{{v}}_{digit}^* \odot \mathbf{{m}})", self.maps[digit]
        )
        scores = self._scores_at(found[0] if found else highest(self.maps[digit]))
        return Answer(question, found, (step,), scores, PRESENT, _what("peak"), f"there is no {digit}")

    def _at_point(self, question: Question, x: float, y: float, formula: Formula) -> Answer:
        space, name = self.space, "center" if question.center else "here"
        # Space repeats, so a point far outside would stand for one inside.
        inside = -1 <= x <= space.width and -1 <= y <= space.height
        place = space.place(x, y) if inside else np.zeros_like(self.memory)
        step = Step("the place", rf"f^{{-1}}(\mathbf{{r}}_{{\mathrm{{{name}}}}})", space.map_of(place))
        scores, threshold = self.what(place), min(max(FAINTLY_PRESENT, DEVIATIONS * self.crosstalk), PRESENT)
        digit = int(scores[:BACKGROUND].argmax())
        found: Found | None = None
        if scores[digit] >= threshold:
            found = self._nearest(digit, x, y, max(REACH, 2 * space.kernel)) or Found(digit, x, y)
        elif inside and formula == "cleaned" and (found := self._nearest(None, x, y, REACH)):
            scores, name = self._scores_at(found), "peak"
        why = "nothing is there" if inside else "that is outside the picture"
        return Answer(question, (found,) if found else (), (step,), scores, threshold, _what(name), why)

    def _within_regions(self, question: Question, formula: Formula) -> Answer:
        regions = [self._region(*numbered, formula) for numbered in enumerate(question.conditions, 1)]
        product = np.prod([region.heights for region in regions], axis=0)
        factors = r" \odot ".join(rf"\mathbf{{a}}_{number + 1}" for number in range(len(regions)))
        steps = (*regions, Step("combined", factors, product)) if len(regions) > 1 else tuple(regions)
        named = (question.digit, *(condition.landmark for condition in question.conditions))
        missing = [digit for digit in named if digit is not None and not self._peaks_of(digit)]
        if formula == "cleaned":
            found, threshold, latex = self._peaks_within(regions, question.digit), PRESENT, _what("peak")
            scores = self._scores_at(found[0]) if found else np.zeros(len(self.classes), np.float32)
        else:
            scores, threshold = self.what(self.space.vector_of(product)), NEARLY_INSIDE ** len(regions)
            latex = rf"f({factors})^* \odot \mathbf{{m}}"
            digit = int(scores[:BACKGROUND].argmax()) if question.digit is None else question.digit
            peak = highest(product * self.maps[digit])
            # Crosstalk summed over a large region can pass the threshold, but makes no peak there.
            is_there = scores[digit] >= threshold and peak.height >= NOISILY_INSIDE ** len(regions)
            found = (Found(digit, peak.x, peak.y),) if is_there and not missing else ()
        why = f"there is no {missing[0]}" if missing else "nothing fits"
        return Answer(question, found, steps, scores, threshold, latex, why)

    def _region(self, number: int, condition: Condition, formula: Formula) -> Step:
        """a = f⁻¹(r_direction ⊙ v* ⊙ m), clipped at zero. Cleaned, r(each peak) stands for v* ⊙ m."""
        space, heading, landmark = self.space, condition.heading, condition.landmark
        subscript = "-".join(condition.directions).replace("above", "up").replace("below", "down")
        inner = rf"\mathbf{{r}}_{{\text{{{subscript}}}}}"
        landmarks = () if landmark is None else self._peaks_of(landmark)
        if landmark is None:
            # A side is the outer third of the scene, and a corner where two sides meet.
            across = heading.real * (space.xs / space.width - 0.5) >= abs(heading.real) / 6
            down = heading.imag * (space.ys / space.height - 0.5) >= abs(heading.imag) / 6
            vectors = [space.vector_of(np.outer(down, across))]
        elif formula == "talk":
            vectors = [space.direction(heading) * self.where(landmark)]
            inner += rf" \odot \mathbf{{v}}_{landmark}^* \odot \mathbf{{m}}"
        else:
            vectors = [space.direction(heading) * space.place(peak.x, peak.y) for peak in landmarks]
            inner += rf" \odot \mathbf{{r}}_{{\text{{peak }}{landmark}}}"
        heights = np.max([np.zeros_like(self.maps[0]), *map(space.map_of, vectors)], axis=0)
        return Step(condition.words, rf"\mathbf{{a}}_{number} = f^{{-1}}({inner})", heights, landmarks)

    def _peaks_within(self, regions: list[Step], digit: int | None) -> tuple[Found, ...]:
        """The digits that lie in every region: those well inside first, and of these the nearest."""
        depths = {
            found: [self.space.at(region.heights, found.x, found.y) for region in regions]
            for found in self._peaks_of(digit)
        }

        def merit(found: Found) -> float:
            distance = sum(
                min(mark.distance_to(found.x, found.y) for mark in region.landmarks)
                for region in regions
                if region.landmarks
            )
            return math.prod(depths[found]) / (REACH + distance)

        if inside := [found for found in depths if min(depths[found]) >= INSIDE]:
            return tuple(sorted(inside, key=merit, reverse=True))
        nearly = [found for found in depths if min(depths[found]) >= NEARLY_INSIDE]
        return (max(nearly, key=lambda found: min(depths[found])),) if nearly else ()


def _what(place: str) -> str:
    return rf"\mathbf{{r}}_{{\mathrm{{{place}}}}}^* \odot \mathbf{{m}}"
