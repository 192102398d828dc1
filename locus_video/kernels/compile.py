"""The one way in which every kernel is compiled and cached."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import CompileResultCacheImpl, FunctionCache, NullCache
from numba.core.runtime import rtsys
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., object])

# Lets sums vectorise while keeping infinities and NaNs meaningful.
FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}
OPTIONS: dict[str, Any] = {"fastmath": FAST_MATH, "error_model": "numpy", "no_cfunc_wrapper": True}

log = logging.getLogger("locus_video")


def kernel(function: Function) -> Function:
    """Compile on first call, cache on disk where that is possible, and release the GIL.

    Each kind of array that a kernel allocates slows its compiling, so most leave that to a wrapper.
    """
    compiled: Any = numba.njit(nogil=True, **OPTIONS)(function)
    try:
        compiled._cache = _DiskCache(function)  # what `cache=True` does, with our own class
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        compiled._cache = _NoCache()
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A part of kernels, which Python cannot call and which is cached only within them."""
    options: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**OPTIONS, **options)(function))


def awaits_compiling(compiled: Any) -> bool:
    """Whether a kernel has a cache on disk with nothing in it."""
    return isinstance(compiled._cache, _DiskCache) and compiled._cache.is_empty()


class _LeanEntries(CompileResultCacheImpl):
    def reduce(self, compiled: Any) -> tuple[object, ...]:
        """Leave out the Python globals of numba's own routines, which compiled code never reads.

        Loading them would import much of numba's compiler, and SciPy if it is there.
        """
        *rest, environments = super().reduce(compiled)
        return *rest, tuple(
            e for e in environments if not e.globals["__name__"].startswith("numba.")
        )


class _DiskCache(FunctionCache):
    """A cache that is stale, damaged or full costs a compilation and nothing worse."""

    _impl_class = _LeanEntries

    def is_empty(self) -> bool:
        try:
            return not self._cache_file._load_index()
        except Exception:  # a damaged pickle can raise anything
            return True

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba's own method first readies its whole compiler, which slows every start.
        # Compiled code needs only the memory runtime.
        rtsys.initialize(context)
        try:
            found = self._load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            found = None
            with suppress(OSError):
                self.flush()
        # Two first runs at once can file one signature's code under another's key.
        if found is not None and found.signature.args == tuple(signature):
            return found
        _say_once("Compiling for this machine; only the first run waits for this.")
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)

    def _index_key(self, signature: Any, codegen: Any) -> tuple[object, ...]:
        return *super()._index_key(signature, codegen), _fingerprint(self._py_func)


class _NoCache(NullCache):
    def load_overload(self, signature: Any, context: Any) -> None:
        _say_once(
            "Compiling for this machine. To keep the result for later runs, "
            "set NUMBA_CACHE_DIR to a folder that can be written."
        )


@cache
def _say_once(message: str) -> None:
    log.info(message)


def _fingerprint(function: Any) -> str:
    """A digest of the flags, constants and kernels that are compiled into `function`.

    numba watches only the function's own file, and these may come from others.
    """
    code = function.__code__
    own = sorted(FAST_MATH), code.co_code, code.co_consts, code.co_names
    digest = hashlib.sha256(repr(own).encode())
    for name in code.co_names:
        value = function.__globals__.get(name)
        if is_jitted(value) and value.py_func is not function:
            digest.update(_fingerprint(value.py_func).encode())
        elif isinstance(value, np.ndarray):
            digest.update(value.tobytes())
        elif isinstance(value, int | float | tuple | np.generic):
            digest.update(repr(value).encode())
    return digest.hexdigest()
