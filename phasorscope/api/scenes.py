"""`phasorscope.parse_scene`"""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike
from PIL import Image

from ..core.engine.contract import refuse_unused
from ..core.engine.readings import Verdict
from ..core.errors import InputError
from ..core.files.pictures import as_rgba, read_picture
from ..core.files.shapes import coverages
from ..core.systems.scene import FAMILY
from ..core.systems.scene.settings import SceneSettings
from ..core.systems.scene.shapes import Shapes
from ..core.systems.scene.sources import load_shapes, of_picture
from .running import outcome_of
from .seeds import checked_seed

Picture = str | PathLike[str] | Image.Image | ArrayLike


@dataclass(frozen=True)
class SceneObject:
    shape: str
    color: str
    x: float
    y: float
    angle: float
    scale: float


@dataclass(frozen=True)
class ParsedScene:
    objects: tuple[SceneObject, ...]
    verdict: Verdict
    iterations: int
    explained: float
    """The share of the picture's energy that the objects account for."""
    advice: str


def parse_scene(
    picture: Picture,
    shapes: str | PathLike[str] | Mapping[str, Picture] | None = None,
    *,
    seed: int = 0,
    **settings: Any,
) -> ParsedScene:
    """Find the shape, color and place of every object in a picture file, Pillow image or array.

    `shapes` is a folder of pictures, a font file, or pictures by name; without it, the bundled font.
    `settings` are those of `phasorscope presets scene`, such as `alphabet="digits"`, or `pose=True` to find
    angles and scales too.
    """
    seed = checked_seed(seed)
    if isinstance(shapes, Mapping):
        if not shapes:
            raise InputError("There are no shapes to look for.")
        chosen = SceneSettings.parse(settings)
        wanted = Shapes.gather(coverages({str(name): _pixels(shape) for name, shape in shapes.items()}))
    else:
        chosen = SceneSettings.parse({**settings, "shapes": shapes})
        wanted = load_shapes(chosen)
    composition = of_picture(_pixels(picture), wanted, chosen, seed)
    refuse_unused(settings, composition)
    outcome = outcome_of(FAMILY.build(chosen, composition.problem), seed)
    objects = tuple(SceneObject(**found) for found in outcome.details["objects"])
    return ParsedScene(
        objects, outcome.verdict, outcome.iterations, outcome.details["explained"], outcome.advice
    )


def _pixels(picture: Any) -> Any:
    return read_picture(Path(picture)) if isinstance(picture, str | PathLike) else as_rgba(picture)
