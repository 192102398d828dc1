"""Makes Ctrl-C and a polite kill stop the command promptly and leave no drafts."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Timer
from types import FrameType
from typing import Any

INTERRUPTED = 130
PATIENCE = 1.0  # seconds
ECHO = 0.5  # seconds within which wrappers such as timeout pass one signal on twice
STOPPING = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


@contextmanager
def prompt_interrupts() -> Iterator[None]:
    """Raise KeyboardInterrupt once, and exit outright if unwinding takes too long.

    It waits for every thread, and one may be compiling, downloading or deep in a large frame.
    """
    deadline = Timer(PATIENCE, _exit_now)

    def interrupt(*_: object) -> None:
        if deadline.ident is None:  # a second one would cut the cleaning up short
            deadline.start()
            raise KeyboardInterrupt

    try:
        with _handled_by(interrupt):
            yield
    finally:
        deadline.cancel()


@contextmanager
def stop_requests() -> Iterator[Event]:
    """The first Ctrl-C sets the event, so that a live run can finish. Another interrupts that."""
    stop, first = Event(), 0.0

    def request(number: int, frame: FrameType | None) -> None:
        nonlocal first
        if not first:
            first = time.monotonic()
            stop.set()
        elif time.monotonic() - first > ECHO:
            previous[number](number, frame)

    with _handled_by(request) as previous:
        yield stop


@contextmanager
def _handled_by(handler: Callable[[int, FrameType | None], None]) -> Iterator[dict[int, Any]]:
    """Yields the handlers that were there before."""
    # Under nohup, or in the background, some are meant to be ignored.
    heeded = [number for number in STOPPING if signal.getsignal(number) != signal.SIG_IGN]
    previous = {number: signal.signal(number, handler) for number in heeded}
    try:
        yield previous
    finally:
        for number, earlier in previous.items():
            signal.signal(number, earlier)


def _exit_now() -> None:
    from locus_video.media.staging import abandon_drafts  # which `--help` should not wait for

    try:
        abandon_drafts()
        print("\nerror: Interrupted.", file=sys.stderr, flush=True)
    finally:
        os._exit(INTERRUPTED)
