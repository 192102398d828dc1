"""Runs a stage of the pipeline in its own thread, a bounded distance ahead of its consumer."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import cv2
from threadpoolctl import threadpool_limits

T = TypeVar("T")
U = TypeVar("U")
WORKERS = 2


def ahead(items: Iterable[T], depth: int) -> Generator[T, None, None]:
    """Yield `items` in order while a thread prepares up to `depth` more.

    An error in the stage is raised here. Closing this generator stops the stage.
    """
    source = iter(items)
    worker = ThreadPoolExecutor(1, "locus-stage")
    try:
        pending = deque(worker.submit(next, source, None) for _ in range(depth))
        while (item := pending.popleft().result()) is not None:
            pending.append(worker.submit(next, source, None))
            yield item
    finally:
        worker.shutdown(cancel_futures=True)
        if isinstance(source, Generator):
            source.close()


def side_by_side(work: Callable[[T], U], items: Iterable[T]) -> Generator[U, None, None]:
    """Like `map`, on WORKERS threads that run only a few items ahead of the consumer."""
    workers = ThreadPoolExecutor(WORKERS, "locus-worker")
    pending: deque[Future[U]] = deque()
    try:
        for item in items:
            pending.append(workers.submit(work, item))
            if len(pending) > 2 * WORKERS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        workers.shutdown(cancel_futures=True)


@contextmanager
def single_threaded_libraries() -> Iterator[None]:
    """The stages fill the cores already, and a library's own pool would only fight them."""
    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            yield
    finally:
        cv2.setNumThreads(before)
