"""Loading one array of real numbers from a file that cannot be trusted."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ...arrays import Array
from ...errors import InputError, require_memory
from ...files.numpy_files import headers

# The squared length of an image of such numbers still fits in 32 bits.
LARGEST_VALUE = 1e17


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Whatever goes wrong with the file becomes one message that names it."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error) if str(error).startswith(str(path)) else f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}.") from None
    # Whatever is wrong inside a damaged file surfaces as whichever error it happens to cause.
    except Exception:
        raise InputError(f"{path}: not a NumPy file of plain arrays, or one that is damaged.") from None


def load_array(path: Path, name: str) -> Array:
    require_memory(8 * headers(path)[name].size, "The array", "Use fewer or smaller images.")
    with path.open("rb") as file:
        array = np.load(file)[name] if name else np.load(file)
    if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        raise InputError(f"{name or 'the array'} must hold finite real numbers.")
    if max(-float(array.min(initial=0)), float(array.max(initial=0))) > LARGEST_VALUE:
        raise InputError(f"{name or 'the array'} holds numbers beyond {LARGEST_VALUE:g}. Scale them down.")
    return array
