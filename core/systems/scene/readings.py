"""What the window and the command line read from a scene: its overlays and its verdict."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Array
from ...engine.readings import Outcome, Verdict
from ...resonator.hierarchical import SHAPE, X
from ...resonator.interventions import constraints_in_words
from ...resonator.state import Network
from ...vectors.algebra import TINY
from .acceptance import KEPT
from .composition import Problem
from .encoding import Sight
from .evidence import Evidence
from .explaining import SceneExplainer
from .features import DIRECTIONS, edge_filters
from .flaws import MOST_FLAW
from .painting import Placed, Window, patch_for, silhouette, to_bytes
from .state import SceneState

# A picture with no objects but more noise than this is not blank.
BLANK_NOISE = 0.02


@dataclass(frozen=True)
class Outline:
    coverage: Array
    left: float
    top: float
    color: tuple[float, float, float]
    label: str
    shape: str
    """The shape's name, which is the label where room is short."""
    confidence: float
    settled: bool = True
    overruled: str = ""
    """What the resonator proposed, if the pixels chose another shape."""


@dataclass(frozen=True, eq=False)
class Pictures:
    """(height, width, 3) bytes."""

    input: Array
    rebuilt: Array
    residual: Array
    reduction: int
    background: tuple[float, ...]
    is_lifted: bool = False
    """Whether `rebuilt` and `residual` hold only the ink that was lifted off a photograph."""


@dataclass(frozen=True)
class Overlays:
    pictures: Pictures
    accepted: tuple[Outline, ...]
    ghost: Outline | None
    """The present hypothesis."""
    glow: Array | None
    """From 0 to 1: the belief about position, in cells that cover the picture."""
    unexplained: tuple[Window, ...] = ()
    """Once the search is over: a box around each thing that is left."""
    window: Window | None = None
    """What the present search attends to, if not the whole picture."""


@dataclass(frozen=True, eq=False)
class FrontEnd:
    """What the resonator is given in place of pixels, when it looks for examples."""

    filters: Array
    """(8, side, side) from -1 to 1: what each map answers to."""
    are_learned: bool
    maps: Array
    """(8, rows, columns, 3) bytes, in the colors that they are bound to."""
    template: Array | None
    """(8, cells, cells) from 0 to 1: the same for the prototype that leads."""
    name: str
    """Of that prototype."""


class SceneReadings:
    def __init__(self, explainer: SceneExplainer, state: SceneState) -> None:
        self.explainer, self.state, self.parse = explainer, state, state.explanation
        self.evidence, self.problem = explainer.evidence, explainer.encoder.problem
        self.objects = self.parse.objects
        self.backend = explainer.search(self.parse).backend

    def interlude(self) -> tuple[str | None, str | None]:
        """Between two searches: where the parser stands, and a caption."""
        state = self.state
        if state.search.is_at_start:
            if silent := ", ".join(dict.fromkeys(self._name(shape) for shape in self.parse.focus.inhibited)):
                return "start", f"Each factor starts as a mixture again, with {silent} kept silent."
            return (
                "start",
                "What is still unexplained becomes the composite; each factor starts as a mixture.",
            )
        if state.next in ("search", "check"):
            return None, None
        if self.parse.attempt:
            return "verify", "The winners fit the pixels poorly, so the search will start again."
        if any(event.kind == "reject" for event in state.events):
            return "reject", "No shape fits here, so this place is set aside."
        winner = self._name(state.search.network.winners[SHAPE])
        if (accepted := self.parse.latest) and self._name(accepted.shape) != winner:
            better = f"{accepted.color} {self._name(accepted.shape)}"
            return "explain away", f"The winner was {winner}, but the {better} fits the pixels better."
        return "explain away", "The winners fit the pixels, and are taken out of the scene."

    def _name(self, shape: int) -> str:
        return self.problem.shapes.names[shape]

    def _overruled(self, placed: Placed) -> str:
        proposed = "" if placed.proposed is None else self._name(placed.proposed)
        return "" if proposed == self._name(placed.shape) else proposed

    def front_end(self, maps: Array) -> FrontEnd:
        factor = self.state.search.network.factors[SHAPE]
        learned = self.problem.shapes.filters
        filters = edge_filters() if learned is None else learned
        front = FrontEnd(filters / np.abs(filters).max(), learned is not None, maps, None, "")
        if not factor.held or self.state.done:
            return front
        template = np.maximum(self.problem.shapes.templates[factor.winner, :DIRECTIONS], 0)
        return replace(front, template=(template / template.max()) ** 1.5, name=self._name(factor.winner))

    def overlays(self, network: Network, pictures: Pictures) -> Overlays:
        accepted = tuple(
            self._outline(placed, 1 - placed.misfit, self._is_settled(placed)) for placed in self.objects
        )
        ghost = glow = None
        if self.state.next in ("search", "check"):
            encoder, shape = self.explainer.encoder, network.factors[SHAPE]
            # Before its first update, a position is only a random start.
            glow = encoder.position_map(network) * bool(network.factors[X].held)
            if shape.held:
                share = abs(shape.weights[shape.winner]) / max(np.linalg.norm(shape.weights), TINY)
                ghost = self._outline(
                    encoder.decode(self.parse.focus, network), float(np.nan_to_num(share)), False
                )
        if self.state.done:
            return Overlays(pictures, accepted, None, None, self.evidence.unexplained(self.objects))
        window = self.parse.focus.window
        return Overlays(
            pictures, accepted, ghost, glow, window=None if window == self.evidence.window else window
        )

    def _is_settled(self, placed: Placed) -> bool:
        if placed.cutout or self.evidence.is_lifted:
            return not placed.is_unsure
        return placed.misfit < KEPT and placed.flaw <= MOST_FLAW

    def _outline(self, placed: Placed, confidence: float, settled: bool) -> Outline:
        shapes = self.problem.shapes
        patch = patch_for(shapes, placed)
        left, top = (
            patch[:2] if placed.cutout else (placed.x - patch.width // 2, placed.y - patch.height // 2)
        )
        name = shapes.names[placed.shape]
        label = name if shapes.has_tones else f"{placed.color} {name}"
        if self.explainer.settings.pose and placed.is_posed:
            label = f"{name} {round(placed.angle) % 360}° ×{placed.scale:.2f}"
        elif abs(placed.scale - 1) > (0.25 if shapes.features is not None else 0.05):
            label += f" ×{placed.scale:.1f}"
        return Outline(
            silhouette(shapes, placed),
            left,
            top,
            placed.ink,
            label,
            name,
            min(max(confidence, 0), 1),
            settled,
            self._overruled(placed),
        )

    def outcome(self, position: str) -> Outcome:
        state, (verdict, headline) = self.state, self._verdict()
        evidence = [self._fit_in_words(placed) for placed in self.objects]
        evidence.append(self._rest_in_words())
        if self.problem.reduction > 1:
            evidence.append(f"The picture and its shapes were reduced {self.problem.reduction} times.")
        details = {
            "objects": list(map(self._reported, self.objects)),
            "explained": round(self.evidence.explained(self.objects), 4),
            "background": self.evidence.kind,
            "overruled": sum(bool(self._overruled(placed)) for placed in self.objects),
        }
        is_due = state.done or self.backend.faults
        advice = self._advice() if is_due and verdict in ("partial", "searching") else ""
        outcome = Outcome(verdict, headline, state.iteration, tuple(evidence), advice, details, position)
        return outcome.noting("first-frame", self.problem.note)

    def _verdict(self) -> tuple[Verdict, str]:
        state, evidence, count = self.state, self.evidence, len(self.objects)
        found = f"{count} object{'s' * (count != 1)}"
        is_plain = evidence.is_plain or self.problem.edition == 1
        found += (
            f", {evidence.explained(self.objects):.0%} explained" if is_plain else " on a busy background"
        )
        if not state.done or self.parse.exhausted:
            return (
                "searching",
                f"{f'Out of {self.backend.units[-1]}s' if state.done else 'Searching'}: {found}",
            )
        if not is_plain or evidence.explain(self.objects).leftover.any():
            return "partial", f"Partial: {found}"
        if unsure := sum(placed.is_unsure for placed in self.objects):
            return "partial", f"Partial: {found}, {unsure} unsure"
        if count:
            return "solved", f"Solved: {found}"
        return (
            ("empty", "Empty: the picture is blank")
            if evidence.noise < BLANK_NOISE
            else ("partial", f"Partial: {found}")
        )

    def _fit_in_words(self, placed: Placed) -> str:
        share = f"{min(max(1 - placed.misfit, 0), 1):.0%}"
        words = f"{self._named(placed)} " + (
            f"is {share} like its examples" if placed.cutout else f"fits {share}"
        )
        words += ", which leaves its class unsure" * placed.is_unsure
        proposed = self._overruled(placed)
        return words + (
            f"; the resonator proposed {proposed}, and the pixels overruled it." if proposed else "."
        )

    def _rest_in_words(self) -> str:
        if not self.evidence.is_plain and self.problem.edition > 1:
            return "The background is not explained, so more objects may be hidden in it."
        if (leftover := self.evidence.explain(self.objects).leftover).any():
            return f"{leftover.mean():.1%} of the pixels are unexplained."
        return "Nothing is left that stands out from the noise."

    def _reported(self, placed: Placed) -> dict[str, str | float]:
        x, y = self.problem.reported(placed)
        return {
            "shape": self.problem.shapes.names[placed.shape],
            "color": placed.color,
            "x": x,
            "y": y,
            # Twice, because 359.97 rounds to 360.
            "angle": round(placed.angle % 360, 1) % 360,
            "scale": round(placed.scale, 3),
        }

    def _named(self, placed: Placed) -> str:
        x, y = self.problem.reported(placed)
        return f"The {placed.color} {self.problem.shapes.names[placed.shape]} at ({x:g}, {y:g})"

    def _advice(self) -> str:
        settings, backend = self.explainer.settings, self.backend
        if backend.faults:
            return backend.advice_on_faults
        if constraints := constraints_in_words(backend.resonator, self.state.search.network.constraints):
            return f"{' and '.join(constraints)}, which may rule out what is left; try Restore all."
        shapes, is_first = self.problem.shapes, self.problem.edition == 1
        if not self.evidence.is_plain:
            if is_first:
                return (
                    "This run's parser needed a plain background; open the picture itself to search it anew."
                )
            if self.parse.exhausted:
                return "The budget ended before the whole picture was searched; try a higher max_iterations."
            needs = (
                ""
                if shapes.has_tones
                else " An object needs one even ink that stands out from what is behind it."
            )
            return f"On a photograph or texture the verdict is always partial: only the objects are checked.{needs}"
        is_clear = not self.evidence.explain(self.objects).leftover.any()
        if is_clear and (unsure := [self._named(placed) for placed in self.objects if placed.is_unsure]):
            return f"{unsure[0]} is barely like its examples, or nearly as like another class."
        if self.evidence.noise > 0.2 or is_clear:
            return "Nothing more stands out from the noise; try a cleaner picture."
        if settings.pose and settings.modules == "separate":
            return "Separate modules for shape, angle and scale settle in local minima; try modules=joint."
        if self.parse.exhausted:
            return "The budget ended with part of the picture unexplained; try a higher max_iterations."
        if not ((settings.whitening or settings.pose) and settings.rectify and settings.refine):
            return "What is left is none of the shapes, or this rule has confused them; try rule=default."
        if shapes.features is not None:
            return "What is left is like none of the examples, or overlaps another thing; teach it, or add examples."
        sizes = (
            "0.7 to 4 times their size"
            if settings.any_size and not (settings.pose or is_first)
            else "their size"
        )
        turning = "pose=true" if settings.engine == "algebraic" else "pose=true with engine=algebraic"
        # What was lost in reducing the picture may be all that keeps a thing from matching.
        reduction = self.problem.reduction
        subject = f"In the picture as reduced {reduction} times, what" if reduction > 1 else "What"
        return (
            f"{subject} is left matches none of the {len(shapes.names)} shapes at {sizes} of about "
            f"{shapes.size * reduction:.0f} px; {'crop it, ' * (reduction > 1)}"
            "check shapes, alphabet and font_size, teach it, "
            f"or try {'a higher largest_scale' if settings.pose else turning}."
        )


def pictures_of(evidence: Evidence, problem: Problem, objects: tuple[Placed, ...]) -> Pictures:
    residual = evidence.residual(objects) + evidence.ground.within(evidence.window)
    # Where too much was taken away, the sum would be clipped out of sight: reflect it back.
    residual = 1 - np.abs(1 - np.abs(residual))
    return Pictures(
        problem.pixels,
        to_bytes(evidence.rebuilt(objects)),
        to_bytes(residual),
        problem.reduction,
        tuple(evidence.backdrop),
        evidence.is_lifted,
    )


def feature_pictures(evidence: Evidence, sight: Sight) -> Array:
    """A map's color is a direction from the ground. It is shown at full brightness, so black ink is white."""
    has_tones = evidence.shapes.has_tones
    maps = np.maximum(sight.maps[:DIRECTIONS], 0) if has_tones else sight.maps
    strength = np.linalg.norm(maps, axis=1, keepdims=True)
    hues = maps / np.maximum(np.abs(maps).max(axis=1, keepdims=True), TINY)
    hues = np.clip(hues + evidence.origin[:, None, None] * (not has_tones), 0, 1)
    hues = 0.3 + 0.7 * (hues + 1 - hues.max(axis=1, keepdims=True))
    return np.array(
        [to_bytes(each) for each in hues * np.minimum(strength / max(0.7 * strength.max(), 0.1), 1)]
    )
