"""Messages, warnings and the progress bar, all on standard error."""

import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any

from tqdm import tqdm

from locus_video.errors import LocusWarning

log = logging.getLogger("locus_video")

# Its own lock is a semaphore between processes, which an abrupt exit would leak with a warning.
tqdm.set_lock(RLock())


class _AboveBar(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        tqdm.write(prefix + record.getMessage(), sys.stderr)


@contextmanager
def messages(quiet: bool) -> Iterator[None]:
    """Print the package's log and warnings as plain lines."""
    handler, level = _AboveBar(), log.level
    log.addHandler(handler)
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    try:
        with warnings.catch_warnings(action="default", category=LocusWarning):
            warnings.showwarning = lambda message, *_, **__: log.warning("%s", message)
            yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


class ProgressBar:
    """Appears at the first update, so that a refusal stands alone."""

    def __init__(self, unit: str) -> None:
        self._unit = unit
        self._bar: tqdm[Any] | None = None

    def update(self, done: int, total: int | None) -> None:
        if self._bar is None:
            self._bar = tqdm(
                total=total,
                unit=f" {self._unit}",
                disable=not log.isEnabledFor(logging.INFO),
                leave=not sys.stderr.isatty(),  # a log cannot wipe its line
                smoothing=0.05,  # results come in bursts
                mininterval=0.2 if sys.stderr.isatty() else 10,
                dynamic_ncols=True,
            )
        if total:
            self._bar.total = max(total, done)
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
