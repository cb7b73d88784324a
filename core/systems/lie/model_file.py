"""MODEL.npz: a learned model, in pixels. `docs/lie.md` describes the format."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from ...arrays import Array
from ...errors import InputError
from ...files.atomic import replacing
from ...files.numpy_files import headers
from .images import MOST_HELD_OUT, as_vectors
from .loading import load_array, reading
from .operator import Model, as_pairs, unit_rows
from .stacks import MOST_PIXELS

SUFFIX = ".npz"
VERSION = 1
PARTS = ("W", "frequencies", "templates")
# The search for s grows with the templates, the pairs and the square of the highest frequency.
MOST_TEMPLATES, MOST_PAIRS, HIGHEST_FREQUENCY = 64, 512, 32
# Loose enough for a model that was trained in half precision.
ORTHONORMAL_WITHIN = 0.02


def is_model(names: Collection[str]) -> bool:
    """Two parts are enough, so that the message can say which one is missing."""
    return len(set(PARTS) & set(names)) >= 2


def write_model(path: Path, model: Model, size: tuple[int, int], examples: Array | None = None) -> None:
    """`examples` are (n, height, width) held-out images. They are the user's data, so none go in unasked."""
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez_compressed(
            file,
            version=VERSION,
            W=model.weights,
            frequencies=model.frequencies,
            templates=model.synthesize(model.shapes).reshape(-1, *size),
            examples=np.empty((0, *size), np.float32) if examples is None else examples,
        )


def read_model(path: Path) -> tuple[Model, Array]:
    """The model, and its (n, height, width) examples, of which there may be none."""
    with reading(path):
        names = headers(path)
        if "version" in names and (version := load_array(path, "version").max()) > VERSION:
            raise InputError(f"saved by a newer Phasorscope (model format {version}). Upgrade to open it.")
        if missing := [name for name in PARTS if name not in names]:
            raise InputError(f"a model needs W, frequencies and templates; {missing[0]} is missing.")
        weights, frequencies, templates = (load_array(path, name) for name in PARTS)
        _check(weights, frequencies, templates)
        examples = load_array(path, "examples") if "examples" in names else templates[:0]
        if examples.shape[1:] != templates.shape[1:]:
            raise InputError(f"examples has shape {examples.shape}, but templates has {templates.shape}.")
        weights = weights.astype(np.float32)
        shapes = as_pairs(as_vectors(templates) @ weights)
        # A template that W cannot express, such as a blank one, explains no image.
        if not shapes.any(axis=1).all():
            raise InputError("one of the templates is blank.")
    return Model(weights, frequencies.astype(np.int32), unit_rows(shapes)), examples[:MOST_HELD_OUT]


def _check(weights: Array, frequencies: Array, templates: Array) -> None:
    if not (
        templates.ndim == 3
        and frequencies.shape[1:] == (2,)
        and weights.shape == (templates.shape[1] * templates.shape[2], 2 * len(frequencies))
        and weights.size * templates.size
    ):
        raise InputError(
            "W must be pixels × 2L, frequencies L × 2 and templates K × height × width, but they are "
            f"{weights.shape}, {frequencies.shape} and {templates.shape}."
        )
    if len(templates) > MOST_TEMPLATES or len(frequencies) > MOST_PAIRS or len(weights) > MOST_PIXELS:
        raise InputError(
            f"a model may have at most {MOST_TEMPLATES} templates, {MOST_PAIRS} pairs and {MOST_PIXELS} pixels."
        )
    if (frequencies % 1).any() or np.abs(frequencies).max() > HIGHEST_FREQUENCY:
        raise InputError(
            f"frequencies must be whole numbers from −{HIGHEST_FREQUENCY} to {HIGHEST_FREQUENCY}."
        )
    # Clipped, so that the products of a damaged W cannot overflow.
    columns = weights.clip(-2, 2).astype(np.float64)
    if np.abs(columns.T @ columns - np.eye(columns.shape[1])).max() > ORTHONORMAL_WITHIN:
        raise InputError("the columns of W are not orthonormal.")
