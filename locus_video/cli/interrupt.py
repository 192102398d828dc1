"""Makes Ctrl-C and a polite kill stop the command promptly and leave no drafts."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer

INTERRUPTED = 130
PATIENCE = 1.0  # seconds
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

    # Under nohup, or in the background, some are meant to be ignored.
    heeded = [number for number in STOPPING if signal.getsignal(number) != signal.SIG_IGN]
    previous = {number: signal.signal(number, interrupt) for number in heeded}
    try:
        yield
    finally:
        deadline.cancel()
        for number, handler in previous.items():
            signal.signal(number, handler)


def _exit_now() -> None:
    from locus_video.media.staging import abandon_drafts  # which `--help` should not wait for

    try:
        abandon_drafts()
        print("\nerror: Interrupted.", file=sys.stderr, flush=True)
    finally:
        os._exit(INTERRUPTED)
