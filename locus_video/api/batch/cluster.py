"""Runs jobs on a Dask cluster, which gives the work of a lost worker to another."""

import logging
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from functools import partial
from typing import TYPE_CHECKING

from locus_video.api.batch.job import lost, run_job
from locus_video.api.batch.records import Job, Outcome
from locus_video.errors import LocusError

if TYPE_CHECKING:
    from distributed import Client

CONNECTING_SECONDS = 10

log = logging.getLogger("locus_video")


def connect(address: str) -> "Client":
    try:
        from distributed import Client
    except ImportError:
        raise LocusError(
            "--scheduler needs Dask. Install locus-video with its [cluster] extra."
        ) from None
    try:
        return Client(address, timeout=CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LocusError(
            f"No Dask scheduler answers at {address}. Give the one that `dask scheduler` prints."
        ) from error


def run_on_cluster(jobs: Sequence[Job], client: "Client") -> Generator[Outcome, None, None]:
    from distributed import KilledWorker, as_completed

    if not client.nthreads():
        log.info("The scheduler has no workers yet; waiting for some.")
    # Bound beforehand, because Dask would search the job's options for its own keys.
    futures = {client.submit(partial(run_job, job), pure=False): job for job in jobs}
    for future in as_completed(futures, loop=client.loop):
        job = futures[future]
        try:
            yield future.result()
        except KilledWorker:
            yield lost(job, "Every worker that tried it died, perhaps for lack of memory.")
        except CancelledError:
            yield Outcome(
                job.file, "failed", message="The scheduler was lost. Run the batch again."
            )
        except Exception as error:
            message = f"A worker could not run it ({error}). Install the same locus-video there."
            yield Outcome(job.file, "failed", message=message)
