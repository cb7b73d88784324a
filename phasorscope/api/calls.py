"""What every call of the Python interface needs: a checked seed, and arithmetic as on the command line."""

from contextlib import AbstractContextManager
from functools import cache
from numbers import Integral
from typing import Any

from threadpoolctl import ThreadpoolController

from ..core.errors import InputError


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def one_thread() -> AbstractContextManager[Any]:
    """One thread is faster on these small products, and gives the same bits on every run."""
    return _controller().limit(limits=1)


def checked_seed(seed: object) -> int:
    """As a plain int, which neither overflows nor fails to be saved."""
    if not isinstance(seed, Integral):
        raise InputError(f"A seed must be a whole number, not {seed!r}.")
    if int(seed) < 0:
        raise InputError("A seed cannot be negative.")
    return int(seed)
