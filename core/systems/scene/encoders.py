"""What stands between a picture and its resonator: pixels into a composite, and winners into an object."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ...arrays import Array, evolve
from ...engine.contract import Factor, RandomKey
from ...engine.displays import pooled
from ...errors import InputError, require_memory
from ...resonator.backend import Backend
from ...resonator.hierarchical import ANGLE, COLOR, SCALE, SHAPE, Hierarchical, TwoFrameResonator, X, Y
from ...resonator.network import Resonator
from ...resonator.searches import backend_for
from ...resonator.stages import FactorStages
from ...resonator.state import Constraints, Network
from ...vectors.algebra import TINY, unit_rms
from ...vectors.codebooks import DenseCodebook, FourierCodebook
from ...vectors.logpolar import ANGLES, LogPolar, angle_at
from .canvas import Canvas, chirps, scattered_phasors
from .colors import RGB
from .composition import Problem, position_label
from .encoding import Channels, Encoding, GridEncoding, Sight, channel_vectors
from .evidence import Evidence
from .focus import Focus
from .painting import Placed
from .poses import angle_label, linear_map, scale_label, scale_steps
from .random_encoding import RandomEncoding, RealStages
from .settings import SceneSettings

ORDER = (X, Y, COLOR, SHAPE)


class WindowedPositions(FourierCodebook):
    """Only the entries that lie `within` the window of attention answer."""

    def __init__(self, positions: FourierCodebook, within: slice) -> None:
        super().__init__(positions.frequencies, positions.size)
        self.searched = self.searched[within]
        self._gate = np.zeros(self.size, np.float32)
        self._gate[within] = 1

    def match(self, vector: Array) -> Array:
        return super().match(vector) * self._gate


class InhibitedShapes(DenseCodebook):
    """The `inhibited` entries do not answer."""

    def __init__(self, shapes: DenseCodebook, inhibited: tuple[int, ...]) -> None:
        super().__init__(shapes.rows.reshape(shapes.size, *shapes.shape))
        self._gate = np.isin(np.arange(self.size), inhibited, invert=True)

    def match(self, vector: Array) -> Array:
        return super().match(vector) * self._gate


class PersistentStages(FactorStages):
    """A factor that finds no positive match keeps its estimate. With none at all, the whole network would die."""

    def select(
        self,
        activations: Array,
        previous: Array,
        adaptation: Array | None,
        key: RandomKey,
        allowed: Array | None = None,
        held: int | Array = 0,
    ) -> tuple[Array, Array | None]:
        weights, adaptation = super().select(activations, previous, adaptation, key, allowed, held)
        return weights if weights.any() else previous * (1 if allowed is None else allowed), adaptation


MAP_CELLS = 128


class Encoder:
    """For upright objects: shape ⊙ color ⊙ x ⊙ y. The shape codebook is made for the size that is attended to."""

    def __init__(
        self, settings: SceneSettings, problem: Problem, evidence: Evidence, colors: dict[str, RGB]
    ) -> None:
        self.settings, self.problem, self.palette, self.noise = settings, problem, colors, evidence.noise
        shapes, is_first = problem.shapes, problem.edition == 1
        # A thing with tones has no one color to look for.
        self.colors = colors = {"any": (1.0, 1.0, 1.0)} if shapes.has_tones else colors
        self.is_random = settings.vectors == "random" and not (is_first or settings.pose)
        if self.is_random and shapes.features is not None:
            raise InputError(
                "Random vectors encode pixels, and examples need feature maps. Use vectors=grid."
            )
        may_window = not (is_first or self.is_random or settings.pose) and settings.engine == "algebraic"
        # Feature maps are blurred, and have no finer detail.
        bandwidth = settings.bandwidth * (1 if shapes.features is None else 0.6)
        self.canvas = canvas = Canvas(problem.pixels.shape[:2], shapes, bandwidth, may_window=may_window)
        templates = math.prod(shapes.templates.shape[:-2])
        require_memory(
            8
            * (settings.dimension if self.is_random else math.prod(canvas.band))
            * (2 * templates + 3 * len(colors) + 60),
            f"Looking for {len(shapes.masks)} shapes in {canvas.size[1]}×{canvas.size[0]} pixels",
            "Use fewer shapes, a smaller picture or a lower bandwidth.",
        )
        self.contrasts = np.array(list(colors.values()), np.float32) - evidence.origin * (
            not shapes.has_tones
        )
        # A spike carries only a phase, so its channels must be phasors.
        turns = 1 if is_first or settings.engine == "spiking" or settings.normalization == "phase" else 3
        vectors = channel_vectors(canvas.band, chirps if is_first else scattered_phasors, turns)
        self._channels = Channels(vectors, self.contrasts, shapes)
        self._stages = RealStages if self.is_random else FactorStages if is_first else PersistentStages
        self._encodings = lru_cache(8 if canvas.is_windowed else 3)(self._encoding)
        rows, columns = (
            tuple(position_label(problem, index - origin) for index in range(side))
            for side, origin in zip(canvas.sides, canvas.origin, strict=True)
        )
        self.factors = (
            Factor("shape", "p", shapes.names, pictures=None if shapes.has_tones else shapes.masks),
            Factor("color", "c", tuple(colors), swatches=np.array(list(colors.values()), np.float32)),
            Factor("x", "x", columns),
            Factor("y", "y", rows),
        )

    def encoding(self, focus: Focus) -> Encoding:
        return self._encodings(Focus(focus.scale, focus.height))

    def _encoding(self, focus: Focus) -> Encoding:
        shapes, settings = self.problem.shapes, self.settings
        if self.is_random:
            return RandomEncoding(self.canvas, shapes, self.contrasts, focus, settings.dimension)
        whitening = settings.whitening and not settings.pose
        return GridEncoding(self.canvas, shapes, self._channels, focus, whitening, self.noise)

    def backend(self, focus: Focus, inhibited: tuple[int, ...] = ()) -> Backend:
        rule, codebooks = self.settings, list(self.encoding(focus).codebooks)
        if rule.engine == "spiking":
            # A random mixture of positions has faint noise for fine detail, which spikes would send at full
            # strength. In an even mixture the detail is silent, and the search goes from coarse to fine.
            rule = rule.model_copy(update={"start": "superposition"})
        if focus.window and self.canvas.is_windowed:
            for factor, within in zip(
                (Y, X), focus.window.moved(*self.canvas.origin[::-1]).area, strict=True
            ):
                positions = codebooks[factor]
                assert isinstance(positions, FourierCodebook)
                codebooks[factor] = WindowedPositions(positions, within)
        if inhibited:
            shapes = codebooks[SHAPE]
            assert isinstance(shapes, DenseCodebook)
            codebooks[SHAPE] = InhibitedShapes(shapes, inhibited)
        signed, stages = rule.rectify or self.is_random, self._stages
        return backend_for(
            Resonator(self.factors, codebooks, rule, order=ORDER, signed=signed, stages_type=stages), rule
        )

    def encode(self, focus: Focus, sight: Sight) -> Array:
        return unit_rms(self.encoding(focus).encode(sight))

    def decode(self, focus: Focus, network: Network) -> Placed:
        """The object that the winners describe."""
        shape, color, x, y = network.winners[:4]
        name, (top, left) = self.factors[COLOR].labels[color], self.canvas.origin
        placed = Placed(shape, name, x - left, y - top, self.colors[name])
        if focus.scale == 1 and not focus.height:
            return placed
        return replace(placed, scale=float(focus.scales(self.problem.shapes)[shape]), stretch=1.0)

    def start_near(
        self,
        spot: Array,
        scale: float,
        resonator: Resonator,
        composite: Array,
        constraints: Constraints,
        key: RandomKey,
    ) -> Network:
        """A start whose position factors are a blur around a row and column of the picture."""
        priors: list[Array | None] = [None] * len(resonator.factors)
        spread = max(self.problem.shapes.size * scale * key.rng.uniform(0.04, 0.12), 0.5)
        for factor, middle, side in zip((Y, X), spot + self.canvas.origin, self.canvas.sides, strict=True):
            distance = (np.arange(side) - middle) / spread
            priors[factor] = np.exp(-0.5 * np.minimum(distance**2, 50)).astype(np.float32)
        network = resonator.start(composite, key, constraints, priors)
        factors = tuple(
            factor if prior is None else evolve(factor, winner=int(factor.weights.argmax()))
            for factor, prior in zip(network.factors, priors, strict=True)
        )
        # Color and shape go first. Otherwise the mean shape would pull the position back to the last mistake.
        return evolve(network, factors=factors, turn=ORDER.index(COLOR))

    def position_map(self, network: Network) -> Array:
        """From 0 to 1: the weights of x and y over the picture, in at most `MAP_CELLS` cells a side."""
        (top, left), (height, width) = self.canvas.origin, self.canvas.size
        ys, xs = (np.nan_to_num(np.abs(network.factors[factor].weights)) for factor in (Y, X))
        down, across = pooled(ys[top : top + height], MAP_CELLS), pooled(xs[left : left + width], MAP_CELLS)
        return np.outer(down, across) / max(ys.max() * xs.max(), TINY)


class PoseEncoder(Encoder):
    """For turned and scaled objects. Angle and scale are factors of a log-polar frame."""

    def __init__(
        self, settings: SceneSettings, problem: Problem, evidence: Evidence, colors: dict[str, RGB]
    ) -> None:
        if settings.engine == "spiking":
            raise InputError(
                "The spiking engine cannot find angle and scale: resampling to the log-polar frame needs the "
                "magnitudes of a spectrum, and a spike carries only a phase. Use it without pose=true."
            )
        if problem.shapes.features is not None:
            raise InputError("Angles can be found for exact shapes, and not for examples. Use pose=false.")
        super().__init__(settings, problem, evidence, colors)
        encoding, masks = self.encoding(Focus()), problem.shapes.masks
        assert isinstance(encoding, GridEncoding)
        spectra = encoding.codebooks[SHAPE].vectors(np.arange(len(masks)))[:, 0]
        ys, xs = (
            2 * math.pi * band / side for band, side in zip(encoding.band, self.canvas.sides, strict=True)
        )
        self.frame = LogPolar(masks, spectra, ys, xs, scale_steps(settings.largest_scale))

    def backend(self, focus: Focus, inhibited: tuple[int, ...] = ()) -> Backend:
        frame, settings = self.frame, self.settings
        angles = Factor("angle", "a", tuple(angle_label(angle_at(entry)) for entry in range(ANGLES)))
        scales = Factor(
            "scale", "m", tuple(scale_label(frame.scale_at(at)) for at in range(len(frame.steps)))
        )
        resonator = TwoFrameResonator(
            (*self.factors, angles, scales), self.encoding(focus).codebooks, frame, settings
        )
        return Hierarchical(resonator, frame, self.problem.reduction, is_joint=settings.modules == "joint")

    def decode(self, focus: Focus, network: Network) -> Placed:
        """The x and y factors hold the place of the object's centroid."""
        upright, winners = super().decode(focus, network), network.winners
        angle, scale = angle_at(winners[ANGLE]), self.frame.scale_at(winners[SCALE])
        x, y = (linear_map(angle, scale) @ self.frame.centroids[upright.shape]).tolist()
        return replace(upright, x=upright.x - x, y=upright.y - y, angle=angle, scale=scale)
