"""What the headers of .npy and .npz files say, which is known before any array is loaded."""

import math
import zipfile
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np


class Header(NamedTuple):
    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    @property
    def size(self) -> int:
        return math.prod(self.shape)


def headers(path: Path) -> dict[str, Header]:
    """By the arrays' names. The one array of an .npy file has the name ""."""
    with path.open("rb") as file:
        if file.peek().startswith(np.lib.format.MAGIC_PREFIX):
            return {"": _header(file)}
        with zipfile.ZipFile(file) as archive:
            members = [name for name in archive.namelist() if name.endswith(".npy")]
            return {name.removesuffix(".npy"): _header(archive.open(name)) for name in members}


def _header(file: IO[bytes]) -> Header:
    npy = np.lib.format
    read = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read(file)
    return Header(shape, dtype)
