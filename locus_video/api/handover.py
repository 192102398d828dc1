"""Runs the last stage of the pipeline in a thread, a bounded distance behind its producer."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from queue import SimpleQueue
from threading import Event, Semaphore
from typing import TypeVar

T = TypeVar("T")


def hand_over(
    items: Iterable[T], stage: Callable[[Iterator[T]], Generator[None, None, None]], depth: int
) -> None:
    """Produce `items` here, where Ctrl-C arrives, while a thread runs `stage` over them.

    An error on either side stops both and is raised here. The stage is stopped where it yields.
    """
    inbox: SimpleQueue[T | None] = SimpleQueue()
    room, stopped = Semaphore(depth), Event()

    def received() -> Iterator[T]:
        while (item := inbox.get()) is not None and not stopped.is_set():
            room.release()
            yield item

    def work() -> None:
        try:
            with closing(stage(received())) as steps:
                for _ in steps:
                    if stopped.is_set():
                        return
        finally:
            stopped.set()
            room.release()

    with ThreadPoolExecutor(1, "locus-output") as worker:
        try:
            outcome = worker.submit(work)
            for item in items:
                room.acquire()
                if stopped.is_set():
                    break
                inbox.put(item)
            inbox.put(None)
            outcome.result()
        finally:
            stopped.set()
            inbox.put(None)
