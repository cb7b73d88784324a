"""A picture as one vector, s = Σ I(x, y) uˣ ⊙ vʸ, which binding with u^Δx ⊙ v^Δy moves."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from ...arrays import Array
from ...engine.contract import Experiment, Truth
from ...engine.settings import Settings
from ...files.digits import bundled_digits
from ...files.pictures import read_picture
from ...vectors.algebra import phasors

SIDE = 64
FARTHEST = 20
"""How many pixels the picture can be moved each way."""
DIGIT_SIDE = 40
# The bundled digit that seed 0 shows.
FIRST_DIGIT = 3
# Transparent pictures are laid on gray, against which both dark and light ink show.
UNDER_TRANSPARENCY = (128, 128, 128, 255)


class PictureCode:
    """The phases of u and v are N different pairs of multiples of 2π/64, so both sums are Fourier transforms."""

    def __init__(self, picture: Array, dimension: int, rng: np.random.Generator) -> None:
        self.cells = rng.permutation(SIDE**2)[:dimension]
        """(N,) each component's place in the flattened 2-D spectrum."""
        phases, (rows, columns) = 2 * np.pi * np.fft.fftfreq(SIDE), np.divmod(self.cells, SIDE)
        self.across, self.down = phases[columns], phases[rows]
        # The background would add crosstalk to every pixel, so only what differs from it is encoded.
        self.background = float(np.median(picture))
        self.vector = np.fft.fft2(picture - self.background).conj().ravel()[self.cells]

    def mover(self, across: float, down: float) -> Array:
        """u^Δx ⊙ v^Δy"""
        return phasors(across * self.across + down * self.down)

    def decoded(self, vector: Array) -> Array:
        """I(x, y) = Re⟨uˣ ⊙ vʸ, s⟩ / N"""
        return np.fft.fft2(self._by_frequency(vector)).real / len(vector) + self.background

    def laid_out(self, vector: Array) -> Array:
        """(64, 64) components at their phases of u and v, with zero in the middle. Unused places are 0."""
        return np.fft.fftshift(self._by_frequency(vector))

    def _by_frequency(self, vector: Array) -> Array:
        square = np.zeros(SIDE**2, np.complex64)
        square[self.cells] = vector
        return square.reshape(SIDE, SIDE)


@dataclass(frozen=True)
class Materials:
    """All that the algebra works on. There is nothing to find, so it is both the source and the problem."""

    picture: Array
    """(64, 64) from 0 to 1."""
    seed: int
    is_users: bool = False

    @property
    def problem(self) -> "Materials":
        return self

    @property
    def truth(self) -> Truth:
        return ()

    @property
    def unused(self) -> tuple[str, ...]:
        return ()


def pose(settings: Settings, seed: int, earlier: Experiment | None) -> Materials:
    if earlier and isinstance(earlier.source, Materials) and earlier.source.is_users:
        return Materials(earlier.source.picture, seed, is_users=True)
    images, _ = bundled_digits()
    digit = Image.fromarray(images[(seed + FIRST_DIGIT) % len(images)])
    digit = digit.resize((DIGIT_SIDE, DIGIT_SIDE), Image.Resampling.BICUBIC)
    return Materials(np.asarray(ImageOps.expand(digit, (SIDE - DIGIT_SIDE) // 2), np.float32) / 255, seed)


def read(path: Path, settings: Settings, seed: int, earlier: Experiment | None) -> Materials:
    """In gray, fitted into the square, on its own commonest shade."""
    image = Image.fromarray(read_picture(path))
    gray = Image.alpha_composite(Image.new("RGBA", image.size, UNDER_TRANSPARENCY), image).convert("L")
    width, height = (max(round(SIDE * side / max(gray.size)), 1) for side in gray.size)
    small = gray.resize((width, height), Image.Resampling.LANCZOS)
    square = Image.new("L", (SIDE, SIDE), int(np.median(np.asarray(small))))
    square.paste(small, ((SIDE - width) // 2, (SIDE - height) // 2))
    return Materials(np.asarray(square, np.float32) / 255, seed, is_users=True)
