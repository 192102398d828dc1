"""The seconds that a peer or a bare transcode takes, which ours are measured against.

A peer is slow, and keeps no state that a longer run would change, so it is timed on a sample.
"""

import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import av
import numpy as np

from tools.command import scratch_folder
from tools.datasets import read_bgr
from tools.encoding import write_h264
from tools.peers import box_grabcut, flow_grabcut

PEER_PAIRS, PEER_PHOTOS = 24, 10


def seconds_for(job: Callable[[], object]) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def flow_grabcut_seconds(clip: Path, frames: int) -> float:
    """For `frames` like the first of `clip`, decoding included."""
    pairs = min(PEER_PAIRS, frames - 1)
    sample = islice(read_bgr(clip), pairs + 1)
    return seconds_for(lambda: sum(1 for _ in flow_grabcut(sample))) * frames / pairs


def box_grabcut_seconds(folder: Path, photos: int) -> float:
    """For so many `photos` like the first in `folder`."""
    sample = list(islice(read_bgr(folder), PEER_PHOTOS))
    return seconds_for(lambda: list(box_grabcut(sample))) * photos / len(sample)


def transcode_seconds(clip: Path) -> float:
    with scratch_folder() as scratch:
        bare = scratch / "bare.mp4"
        return seconds_for(lambda: write_h264(bare, _two_panes(clip), "veryfast", 23))


def _two_panes(clip: Path) -> Iterator[av.VideoFrame]:
    """Each frame beside itself, never leaving YUV: the least that a layers video can cost."""
    with av.open(str(clip)) as container:
        stream = container.streams.video[0]
        stream.cctx.thread_type = "AUTO"
        for frame in container.decode(stream):
            planes = frame.to_ndarray()
            luma = planes[: frame.height]
            chroma = planes[frame.height :].reshape(-1, frame.width // 2)
            doubled = [np.tile(plane, 2).reshape(-1, 2 * frame.width) for plane in (luma, chroma)]
            yield av.VideoFrame.from_ndarray(np.vstack(doubled), format="yuv420p")
