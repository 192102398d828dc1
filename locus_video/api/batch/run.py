"""Runs a batch from its plan to its summary."""

import warnings
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing
from dataclasses import astuple, fields, replace
from functools import cache
from pathlib import Path
from typing import Any

from locus_video.api.batch.cluster import connect, run_on_cluster
from locus_video.api.batch.local import run_locally
from locus_video.api.batch.plan import RECEIPTS, SUMMARY, plan
from locus_video.api.batch.receipts import Receipt, recipe_of
from locus_video.api.batch.records import Job, Outcome
from locus_video.api.options import PathName, Progress, require
from locus_video.cores import usable_cores
from locus_video.errors import LocusWarning
from locus_video.features.looks import Eye
from locus_video.media.file_names import printable
from locus_video.media.staging import Staging, writing
from locus_video.media.tables import as_csv, inert

CORES_PER_VIDEO = 2  # its stages keep so many busy


def batch(
    input_dir: PathName,
    output_dir: PathName,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> list[Outcome]:
    """Split every video under `input_dir`, and write `summary.csv` beside the outputs.

    `options` are the keywords of `split` but `stop`, and `settings` has more of them by video.
    Outputs are patterns under `output_dir`, such as `{name}.csv`. A video that fails is warned of,
    and the rest go on. Workers import the calling script, so call this under
    `if __name__ == "__main__"`.
    """
    require(jobs is None or jobs >= 1, f"--jobs must be at least 1, not {jobs}.")
    require(jobs is None or scheduler is None, "With --scheduler, its workers stand for --jobs.")
    require("" not in (input_dir, output_dir), "A folder's name is empty.")
    folder = Path(output_dir)
    planned = _with_resolved_features(plan(Path(input_dir), folder, options, settings or {}))
    with ExitStack() as stack:
        client = stack.enter_context(connect(scheduler)) if scheduler else None
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            is_ours = (folder / RECEIPTS).is_dir()
            staging = stack.enter_context(Staging([], is_ours or options.get("overwrite", False)))
            summary = staging.file(folder / SUMMARY)
            (folder / RECEIPTS).mkdir(exist_ok=True)

        outcomes = {
            job.file: replace(earlier, status="skipped")
            for job in planned
            if (earlier := Receipt.read(job).finished(job, recipe_of(job)))
        }
        left = [job for job in planned if job.file not in outcomes]
        if client:
            arrivals = run_on_cluster(left, client)
        else:
            arrivals = run_locally(left, jobs or max(1, usable_cores() // CORES_PER_VIDEO))
        if progress and left:
            progress(0, len(left))
        for done, outcome in enumerate(stack.enter_context(closing(arrivals)), 1):
            outcome = outcomes[outcome.file] = replace(outcome, message=printable(outcome.message))
            if outcome.message:
                failed = " failed" if outcome.status == "failed" else ""
                message = f"{outcome.file}{failed}: {outcome.message}"
                warnings.warn(message, LocusWarning, stacklevel=2)
            if progress:
                progress(done, len(left))

        in_order = [outcomes[job.file] for job in planned]
        with writing(summary.name):
            # Excel takes a file for UTF-8 only if it begins with the mark.
            summary.path.write_text(_table(in_order), "utf-8-sig", newline="")
        staging.commit()
    return in_order


def _with_resolved_features(jobs: list[Job]) -> list[Job]:
    """Settle `auto` once, so that no worker quietly does without the network."""
    automatic = cache(lambda: Eye("auto").features)

    def resolved(job: Job) -> Job:
        options = job.options
        if options["features"] != "auto" or options["from_masks"] or options["model"]:
            return job
        return replace(job, options={**options, "features": automatic()})

    return list(map(resolved, jobs))


def _table(outcomes: Iterable[Outcome]) -> str:
    rows = (
        astuple(replace(each, file=inert(each.file, "./"), message=inert(each.message, "'")))
        for each in outcomes
    )
    return as_csv([[field.name for field in fields(Outcome)], *rows])
