"""Time `locus-video` beside the flow-grabcut peer and a bare transcode.

The start of VIDEO is played to and fro to the length asked for. Each figure is the median over
the rounds. Options after `--` reach the command only, so the Python API, which would then do
another job, is timed only without them. The command's time includes its start-up; the API's
does not. `tools.benchmark_all` times every other job.
"""

from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import av
import click
import cv2
import numpy as np

import locus_video
from locus_video.records import Image
from tools import arguments
from tools.command import run_locus_video, scratch_folder
from tools.datasets import read_bgr
from tools.encoding import write_h264
from tools.yardsticks import flow_grabcut_seconds, seconds_for, transcode_seconds

LOOP_FRAMES = 120


def load_loop(video: Path, height: int) -> list[Image]:
    """The video's first frames in RGB, forwards and then backwards, so that a repeat has no cut."""
    forwards = []
    for frame in islice(read_bgr(video), LOOP_FRAMES):
        even_width = 2 * round(frame.shape[1] * height / frame.shape[0] / 2)
        method = cv2.INTER_AREA if height < frame.shape[0] else cv2.INTER_CUBIC
        resized = cv2.resize(frame, (even_width, height), interpolation=method)
        forwards.append(np.ascontiguousarray(resized[..., ::-1], np.uint8))
    return forwards + forwards[::-1]


def time_command(clip: Path, frames: int, options: Sequence[str]) -> dict[str, float]:
    with scratch_folder() as scratch:
        cost = run_locus_video(clip, scratch / "layers.mp4", *options)
    transcode, peer = transcode_seconds(clip), flow_grabcut_seconds(clip, frames)
    return {
        "command, frames/s": frames / cost.seconds,
        "command, peak MB": cost.peak_megabytes,
        "peer, frames/s": frames / peer,
        "times the peer": peer / cost.seconds,
        "bare transcode, frames/s": frames / transcode,
        "cost in transcodes": cost.seconds / transcode,
    }


def time_api(clip: Path, pictures: Sequence[Image]) -> dict[str, float]:
    with scratch_folder() as scratch:
        splitting = seconds_for(lambda: locus_video.split(clip, scratch / "layers.mp4"))
    segmenting = seconds_for(lambda: sum(1 for _ in locus_video.segment(pictures)))
    return {
        "split(), frames/s": len(pictures) / splitting,
        "segment(), frames/s": len(pictures) / segmenting,
    }


def time_cold_start(clip: Path, options: Sequence[str]) -> dict[str, float]:
    with scratch_folder() as scratch:
        empty_cache = {"NUMBA_CACHE_DIR": str(scratch / "numba")}
        cold, warm = (
            run_locus_video(clip, scratch / name, *options, environment=empty_cache).seconds
            for name in ("cold.mp4", "warm.mp4")
        )
    return {"first run, s": cold, "of which compiling, s": cold - warm}


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("video", type=click.Path(exists=True, path_type=Path))
@click.option("--height", type=click.IntRange(min=16), default=480, help="Lines; an even number.")
@click.option("--frames", type=click.IntRange(min=2), default=480, help="Length of the clip.")
@click.option("--rounds", type=click.IntRange(min=1), default=3, help="Repeats of each timing.")
@click.option("--cold", is_flag=True, help="Also time a first run, with no kernel compiled.")
@arguments.passed_on
def main(
    video: Path, height: int, frames: int, rounds: int, cold: bool, options: tuple[str, ...]
) -> None:
    if height % 2:
        raise click.UsageError("--height must be even for H.264")
    pictures = list(islice(cycle(load_loop(video, height)), frames))
    with scratch_folder() as scratch:
        clip = scratch / "clip.mp4"
        write_h264(clip, map(av.VideoFrame.from_ndarray, pictures), "veryfast", 20)
        run_locus_video(clip, scratch / "warm-up.mp4", *options)
        if cold:
            _print_medians([time_cold_start(clip, options)])
        _print_medians([time_command(clip, frames, options) for _ in range(rounds)])
        # Last, because the API may set thread limits in this process, which the peer would feel.
        if not options:
            locus_video.split(clip, scratch / "api-warm-up.mp4")  # imports, and loads the kernels
            _print_medians([time_api(clip, pictures) for _ in range(rounds)])


def _print_medians(rounds: list[dict[str, float]]) -> None:
    for name in rounds[0]:
        click.echo(f"{name:26}{median(figures[name] for figures in rounds):9.2f}")


if __name__ == "__main__":
    main()
