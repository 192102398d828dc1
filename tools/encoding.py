"""Write H.264 with PyAV alone, so that test footage owes nothing to the code under test."""

from collections.abc import Iterable
from pathlib import Path

import av

FRAME_RATE = 24


def write_h264(
    path: Path, frames: Iterable[av.VideoFrame], preset: str, crf: int, rate: int = FRAME_RATE
) -> None:
    with av.open(str(path), "w", options={"movflags": "+faststart"}) as container:
        stream = container.add_stream("libx264", rate, {"preset": preset, "crf": str(crf)})
        assert isinstance(stream, av.VideoStream)
        stream.cctx.pix_fmt = "yuv420p"
        stream.cctx.thread_type = "FRAME"  # as the ffmpeg command has it
        for index, frame in enumerate(frames):
            if index == 0:
                stream.cctx.width, stream.cctx.height = frame.width, frame.height
            frame.pts = index
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
