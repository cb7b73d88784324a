"""Taking stacks of codebooks apart, and telling whether code vectors are rows or columns."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...errors import InputError
from ...resonator.problem import MOST_FACTORS
from ..contents import Entry
from .questions import Ambiguous
from .settings import ReadingSettings

# More factors than this are rare, and are not guessed where an axis could also count code vectors.
USUAL_FACTORS = 8


@dataclass(frozen=True)
class Book:
    entry: Entry
    """The array that it came from, which may be a stack."""
    name: str
    rows: Array
    """(D, N)"""
    in_columns: bool


def unstacked(
    entries: list[Entry], composite: Entry, choice: ReadingSettings, from_matlab: bool
) -> list[Book]:
    dimension = composite.values.size
    matrices = []
    for entry in entries:
        if not entry.values.size:
            raise InputError(f"{entry.name} is empty.")
        if dimension not in entry.values.shape or entry.values.ndim > 3:
            raise InputError(
                f"The codebook {entry.described} does not match the composite {composite.name}, which has "
                f"{dimension} components."
            )
        if entry.values.ndim < 3:
            matrices.append((entry, entry.name, np.atleast_2d(entry.values)))
        else:
            axis = _factor_axis(entry, dimension, choice, from_matlab)
            stack = np.moveaxis(entry.values, axis, 0) if axis else entry.values
            matrices += [(entry, f"{entry.name}[{index}]", matrix) for index, matrix in enumerate(stack)]

    # A square matrix is taken to lie as all the others do.
    habits = {
        matrix.shape[1] != dimension for _, _, matrix in matrices if matrix.shape != (dimension, dimension)
    }
    books = []
    for entry, name, matrix in matrices:
        in_columns = matrix.shape[1] != dimension
        if choice.orientation != "auto":
            in_columns = choice.orientation == "columns"
            if matrix.shape[not in_columns] != dimension:
                raise InputError(
                    f"Setting orientation: the {choice.orientation} of {entry.described} do not have the "
                    f"composite's {dimension} components."
                )
        elif matrix.shape == (dimension, dimension):
            if len(habits) != 1:
                raise Ambiguous(
                    f"{name} is square, so its code vectors could be rows or columns.",
                    "orientation",
                    ["rows", "columns"],
                )
            (in_columns,) = habits
        books.append(Book(entry, name, matrix.T if in_columns else matrix, in_columns))
    return books


def _factor_axis(entry: Entry, dimension: int, choice: ReadingSettings, from_matlab: bool) -> int:
    """The axis of a stack that counts its codebooks."""
    shape = entry.values.shape
    axes = [axis for axis in range(3) if shape[axis] != dimension] or [0, 2]
    if choice.stacking != "auto":
        return axes[0 if choice.stacking == "first" else -1]
    # Many factors come with tiny codebooks, as in a tree, and in the usual order.
    could_be_many = axes == ([1, 2] if from_matlab else [0, 1]) and min(shape) <= 3
    most = MOST_FACTORS if could_be_many else USUAL_FACTORS
    possible = [axis for axis in axes if shape[axis] <= most] or axes
    usual = possible[-1 if from_matlab else 0]
    # Where the usual order gives more factors than code vectors, it is as likely to be the other one.
    if shape[usual] > min(shape[axis] for axis in possible) and shape[usual] <= most:
        raise Ambiguous(
            f"{entry.described} could be {shape[axes[0]]} codebooks of {shape[axes[1]]}, or the reverse.",
            "stacking",
            ["first", "last"],
        )
    return usual
