"""Time every command, view, format and feature set, as a command and through the Python API.

The inputs are generated. A job's distance is its command's time over that of a yardstick on the
same input: a bare transcode for video, and GrabCut from a box for photos. The table, in Markdown,
has the farthest first, and gives each distance also as a multiple of the main job's.

The command's time includes its start-up; the API's does not. Each is timed once, after a run
on a tiny input has compiled what it needs.
"""

import shutil
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from itertools import islice
from math import isnan, nan
from multiprocessing import get_context
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import click

import locus_video
from locus_video.cli.entry import SUBCOMMANDS
from tools import arguments, workloads
from tools.benchmark import PRESET, seconds_for, two_panes
from tools.command import Cost, run_locus_video, scratch_folder
from tools.datasets import read_bgr
from tools.encoding import write_h264
from tools.peers import box_grabcut
from tools.workloads import Footage, Job, Photos

PEER_PHOTOS = 10  # the peer keeps no state that more would change


@dataclass(frozen=True)
class Timing:
    job: Job
    command: Cost
    api_seconds: float
    distance: float


class Bench:
    """Keeps inputs, yardsticks and outputs in `folder`, so that each is made once."""

    def __init__(self, folder: Path, api: ProcessPoolExecutor) -> None:
        self._folder, self._api = folder, api
        self._inputs: dict[Footage | Photos, Path] = {}
        self._yardsticks: dict[Footage | Photos, float] = {}
        self._calls: dict[str, tuple[Path, float]] = {}

    def time(self, job: Job) -> Timing:
        command = Cost(nan, nan, nan)
        _, api_seconds = self.call(job)
        if job.function in SUBCOMMANDS:
            with scratch_folder() as out:
                command = run_locus_video(job.function, *command_words(*self._filled(job, out)))
        seconds = api_seconds if isnan(command.seconds) else command.seconds
        return Timing(job, command, api_seconds, seconds / self._yardstick(job.input))

    def call(self, job: Job) -> tuple[Path, float]:
        """Run the job through the API, once; return the folder of its outputs and its seconds."""
        if repr(job) not in self._calls:
            out = Path(mkdtemp(dir=self._folder))
            seconds = self._api.submit(_time_call, job.function, *self._filled(job, out)).result()
            for model in out.glob("class.npz"):
                shutil.copy(model, out / "twin.npz")
            self._calls[repr(job)] = out, seconds
        return self._calls[repr(job)]

    def _filled(self, job: Job, out: Path) -> tuple[list[str], dict[str, Any]]:
        folders = {"input": self._input(job.input), "out": out}
        if job.needs:
            folders["kept"], _ = self.call(job.needs)

        def fill(value: Any) -> Any:
            if isinstance(value, list | tuple):
                return list(map(fill, value))
            return value.format(**folders) if isinstance(value, str) else value

        return fill(job.arguments), {name: fill(value) for name, value in job.options.items()}

    def _input(self, source: Footage | Photos) -> Path:
        if source not in self._inputs:
            self._inputs[source] = Path(mkdtemp(dir=self._folder))
            source.write(self._inputs[source])
        return self._inputs[source]

    def _yardstick(self, source: Footage | Photos) -> float:
        if source not in self._yardsticks:
            folder, bare = self._input(source), self._folder / "bare.mp4"
            if isinstance(source, Photos):
                photos = list(islice(read_bgr(folder), PEER_PHOTOS))
                times = source.count / len(photos)
                seconds = seconds_for(lambda: list(box_grabcut(photos)))
            else:
                times = source.copies
                seconds = seconds_for(
                    lambda: write_h264(bare, two_panes(folder / "0.mp4"), PRESET, 23)
                )
            self._yardsticks[source] = times * seconds
        return self._yardsticks[source]


def command_words(positional: list[str], options: Mapping[str, Any]) -> Iterator[str]:
    yield from positional
    for name, value in options.items():
        option = "--model" if name == "models" else f"--{name.replace('_', '-')}"
        for each in value if isinstance(value, list) else [value]:
            yield option if each is True else f"{option}={each}"


def _time_call(name: str, positional: list[str], options: Mapping[str, Any]) -> float:
    function = getattr(locus_video, name)
    if name == "segment":
        pictures = [picture[..., ::-1] for picture in read_bgr(Path(positional[0]))]
        return seconds_for(lambda: sum(1 for _ in function(pictures, **options)))
    return seconds_for(lambda: function(*positional, **options))


def _tiny(job: Job) -> Job:
    tiny = Photos(3) if isinstance(job.input, Photos) else Footage((256, 144), 1)
    return replace(job, input=tiny, needs=job.needs and _tiny(job.needs))


def _print_table(timings: list[Timing]) -> None:
    main_job = next((t.distance for t in timings if t.job.name == workloads.MAIN_JOB), nan)
    click.echo("| job | input | command, s | CPU, s | API, s | peak MB | distance | in main jobs |")
    click.echo("|---|---|---:|---:|---:|---:|---:|---:|")
    for timing in sorted(timings, key=lambda timing: -timing.distance):
        job, cost = timing.job, timing.command
        name = f"`{job.name}`" if "--" in job.name or job.name.startswith(".") else job.name
        figures = [(each, 1) for each in (cost.seconds, cost.cpu_seconds, timing.api_seconds)]
        figures += [(cost.peak_megabytes, 0), (timing.distance, 1), (timing.distance / main_job, 2)]
        cells = ("" if isnan(figure) else f"{figure:.{digits}f}" for figure, digits in figures)
        click.echo(f"| {name} | {job.input} | {' | '.join(cells)} |")


@click.command(help=__doc__)
@click.option("--quick", is_flag=True, help="Short videos and few photos.")
@click.option(
    "--only",
    metavar="A,B",
    callback=arguments.comma_list,
    help="Only jobs whose names match, such as 'main job,--view *'.",
)
def main(quick: bool, only: list[str]) -> None:
    every = list(workloads.jobs(quick))
    jobs = [job for job in every if any(fnmatch(job.name, each) for each in only or ["*"])]
    if not jobs:
        raise click.UsageError(f"no such job; choose from {', '.join(job.name for job in every)}")
    timings, began = [], time.perf_counter()
    # The API has a process of its own, since it sets thread limits that the yardsticks would feel.
    with scratch_folder() as folder, ProcessPoolExecutor(1, get_context("spawn")) as api:
        bench = Bench(folder, api)
        for job in jobs:
            bench.call(_tiny(job))
            timings.append(bench.time(job))
            done = f"{len(timings)}/{len(jobs)} after {time.perf_counter() - began:.0f} s"
            click.echo(f"{done}: {job.name} ({job.input})", err=True)
    _print_table(timings)


if __name__ == "__main__":
    main()
