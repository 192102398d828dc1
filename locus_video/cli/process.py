"""Settings for the whole process, which the command may choose and a library may not."""

import atexit
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager


def take_over() -> None:
    """Call this before NumPy is imported."""
    # The stages use one BLAS thread, and a pool would spin from the moment that it is loaded.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(20_000)  # compiling makes many small objects, and few are garbage
    atexit.register(gc.freeze)  # or exit would search every object for cycles


@contextmanager
def importing() -> Iterator[None]:
    """What imports make lasts for the whole run, so the collector need never look at it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
