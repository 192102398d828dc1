"""Runs jobs in processes on this machine."""

import multiprocessing
import os
import signal
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from threading import Thread

from locus_video.api.batch.job import lost, run_job
from locus_video.api.batch.records import Job, Outcome
from locus_video.media.staging import abandon_drafts

DIED = "Its process died, perhaps for lack of memory. Try fewer --jobs."


def run_locally(jobs: Sequence[Job], count: int) -> Generator[Outcome, None, None]:
    """Each process is a pool of its own, since one that dies fails all the work of its pool."""
    context = multiprocessing.get_context("spawn")  # a fork would copy other threads' locks
    lifeline, held = context.Pipe(duplex=False)
    waiting = list(reversed(jobs))
    running: dict[Future[Outcome], tuple[Job, ProcessPoolExecutor]] = {}
    idle: list[ProcessPoolExecutor] = []
    try:
        while waiting or running:
            while waiting and len(running) < count:
                pool = idle.pop() if idle else ProcessPoolExecutor(1, context, _tie, (lifeline,))
                job = waiting.pop()
                running[pool.submit(run_job, job)] = job, pool
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job, pool = running.pop(future)
                if isinstance(future.exception(), BrokenProcessPool):
                    pool.shutdown()
                    yield lost(job, DIED)
                else:
                    idle.append(pool)
                    yield future.result()
    finally:
        held.close()
        for pool in (*idle, *(pool for _, pool in running.values())):
            pool.shutdown()
        lifeline.close()


def _tie(lifeline: Connection) -> None:
    """Make this worker clear up and exit when the batch ends, even if it was killed."""

    def watch() -> None:
        multiprocessing.connection.wait([lifeline])
        abandon_drafts()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a terminal sends it to every process
    Thread(target=watch, daemon=True).start()
