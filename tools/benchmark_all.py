"""Time every command, view, format and feature set, as a command and through the Python API.

The inputs are generated. A job's distance is its command's time over that of a yardstick on the
same input. One is the peer: flow and GrabCut for video, and GrabCut from a box for photos. Video
also has a bare transcode. The table, in Markdown, has the farthest from the peer first, and gives
each distance also as a multiple of the main job's.

The command's time includes its start-up; the API's does not. A run on a tiny input first compiles
what a job needs. Other load only ever adds time, so the whole list is run several times, and each
time is the least of its rounds. The longest inputs are timed once, as commands alone.
"""

import shutil
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from math import isnan, nan
from multiprocessing import get_context
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import click

import locus_video
from locus_video.cli.entry import SUBCOMMANDS
from tools import arguments, workloads
from tools.command import Cost, run_locus_video, scratch_folder
from tools.datasets import read_bgr
from tools.tables import print_head, print_row
from tools.workloads import Footage, Job, Photos
from tools.yardsticks import (
    box_grabcut_seconds,
    flow_grabcut_seconds,
    seconds_for,
    transcode_seconds,
)


@dataclass(frozen=True)
class Timing:
    """`yardsticks` are the peer's seconds and a transcode's. What a job lacks is `nan`."""

    job: Job
    command: Cost
    api_seconds: float
    yardsticks: tuple[float, ...]

    @property
    def distances(self) -> tuple[float, ...]:
        seconds = self.api_seconds if isnan(self.command.seconds) else self.command.seconds
        return tuple(seconds / yardstick for yardstick in self.yardsticks)

    def best_with(self, other: "Timing") -> "Timing":
        return Timing(
            self.job,
            min(self.command, other.command, key=lambda cost: cost.seconds),
            min(self.api_seconds, other.api_seconds),
            tuple(map(min, self.yardsticks, other.yardsticks)),
        )


class Bench:
    """Keeps inputs, yardsticks and outputs in `folder`, so that a round makes each once."""

    def __init__(self, folder: Path, api: ProcessPoolExecutor) -> None:
        self._folder, self._api = folder, api
        self._inputs: dict[Footage | Photos, Path] = {}
        self._yardsticks: dict[Footage | Photos, tuple[float, float]] = {}
        self._calls: dict[str, tuple[Path, float]] = {}

    def begin_round(self) -> None:
        for out, _ in self._calls.values():
            shutil.rmtree(out)
        self._calls.clear()
        self._yardsticks.clear()

    def time(self, job: Job) -> Timing:
        command = Cost(nan, nan, nan)
        api_seconds = nan if job.input.is_long else self.call(job)[1]
        if job.function in SUBCOMMANDS:
            with scratch_folder() as out:
                command = run_locus_video(job.function, *command_words(*self._filled(job, out)))
        return Timing(job, command, api_seconds, self._yardstick_seconds(job.input))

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

    def _yardstick_seconds(self, source: Footage | Photos) -> tuple[float, float]:
        if source not in self._yardsticks:
            folder = self._input(source)
            if isinstance(source, Photos):
                self._yardsticks[source] = box_grabcut_seconds(folder, source.count), nan
            else:
                self._yardsticks[source] = (
                    flow_grabcut_seconds(folder / "0.mp4", source.count),
                    transcode_seconds(folder / "0.mp4") * source.copies,
                )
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


def print_table(timings: list[Timing]) -> None:
    main_job = next((t.distances for t in timings if t.job.name == workloads.MAIN_JOB), (nan, nan))
    costs = "command, s", "CPU, s", "API, s", "peak MB"
    distances = "in peers", "in main jobs", "in transcodes", "in main jobs"
    print_head(["job", "input", *costs, *distances], names=2)
    for timing in sorted(timings, key=lambda timing: -timing.distances[0]):
        job, cost = timing.job, timing.command
        name = f"`{job.name}`" if "--" in job.name or job.name.startswith(".") else job.name
        figures = [(each, 1) for each in (cost.seconds, cost.cpu_seconds, timing.api_seconds)]
        figures.append((cost.peak_megabytes, 0))
        for distance, usual, digits in zip(timing.distances, main_job, (2, 1), strict=True):
            figures += [(distance, digits), (distance / usual, 2)]
        cells = ("" if isnan(figure) else f"{figure:.{digits}f}" for figure, digits in figures)
        print_row([name, str(job.input), *cells])


@click.command(help=__doc__)
@click.option("--quick", is_flag=True, help="Short videos and few photos.")
@click.option("--rounds", type=click.IntRange(min=1), default=3, help="Runs of the whole list.")
@arguments.names("--only", "Only jobs whose names match, such as 'main job,--view *'.")
def main(quick: bool, rounds: int, only: list[str]) -> None:
    jobs = arguments.matching(list(workloads.jobs(quick)), only, lambda job: job.name)
    best: dict[int, Timing] = {}
    # The API has a process of its own, since it sets thread limits that the yardsticks would feel.
    with scratch_folder() as folder, ProcessPoolExecutor(1, get_context("spawn")) as api:
        bench = Bench(folder, api)
        for job in jobs:
            bench.call(_tiny(job))
        for turn in range(rounds):
            bench.begin_round()
            for index, job in enumerate(jobs):
                if not (turn and job.input.is_long):
                    timing = bench.time(job)
                    best[index] = timing.best_with(best.get(index, timing))
                    done = f"round {turn + 1}, job {index + 1} of {len(jobs)}"
                    took = f"{timing.command.seconds:.1f} s"
                    click.echo(f"{done}: {job.name} ({job.input}), {took}", err=True)
    print_table(list(best.values()))


if __name__ == "__main__":
    main()
