"""The one set of compile flags that every kernel uses."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

# Lets sums vectorise while keeping infinities and NaNs meaningful.
FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


def kernel(function: Function) -> Function:
    """Compile on first call, cache on disk, and release the GIL."""
    jit = numba.njit(cache=True, nogil=True, fastmath=FAST_MATH, error_model="numpy")
    return cast(Function, jit(function))
