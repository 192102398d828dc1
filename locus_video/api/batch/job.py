"""Splits one video of a batch. Local processes and Dask's workers all run this."""

import time
import warnings
from contextlib import chdir, nullcontext
from threading import Lock

from locus_video.api.batch.receipts import Receipt, recipe_of
from locus_video.api.batch.records import Job, Outcome
from locus_video.api.video import split
from locus_video.errors import LocusError, LocusWarning
from locus_video.media.staging import remove_drafts_of, writing

# The working folder and the warnings' handler belong to the whole process.
_one_at_a_time = Lock()


def run_job(job: Job) -> Outcome:
    # A cluster's workers need not share the caller's folder if all its paths are absolute.
    has_folder = job.working_folder.is_dir()
    with _one_at_a_time, chdir(job.working_folder) if has_folder else nullcontext():
        try:
            return _receipted(job)
        except LocusError as error:
            return Outcome(job.file, "failed", message=str(error))
        except Exception as error:  # one video's fault must not end the batch
            return Outcome(job.file, "failed", message=f"{type(error).__name__}: {error}")


def lost(job: Job, cause: str) -> Outcome:
    """Clear up after a worker that died."""
    for path in job.outputs:
        remove_drafts_of(path)
    return Outcome(job.file, "failed", message=cause)


def _receipted(job: Job) -> Outcome:
    earlier, recipe = Receipt.read(job), recipe_of(job)
    if outcome := earlier.finished(job, recipe):  # by a worker that died before it could say so
        return outcome
    for path in job.outputs:
        remove_drafts_of(path)
        is_taken = any(path.glob("*.png")) if path.is_dir() else path.exists()
        if is_taken and not job.overwrite and not earlier.covers(job, path):
            raise LocusError(f"{path} already exists. Add --overwrite to replace it.")
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
    earlier.begun(job).write(job)
    try:
        outcome = _split(job)
    except Exception:
        earlier.write(job)
        raise
    earlier.ended(job, recipe, outcome).write(job)
    return outcome


def _split(job: Job) -> Outcome:
    began = time.perf_counter()
    with warnings.catch_warnings(record=True, action="always", category=LocusWarning) as caught:
        summary = split(job.input, **job.options, overwrite=True)
    notes = " ".join(str(each.message) for each in caught if each.category is LocusWarning)
    seconds = round(time.perf_counter() - began, 2)
    return Outcome(job.file, "done", summary.frames, summary.objects, seconds, notes)
