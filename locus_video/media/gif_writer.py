"""Encodes pictures as a looping GIF, each with a palette of its own so that nothing is held."""

from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import PIL.Image

from locus_video.media.collage import Collage

TICK = Fraction(1, 100)
SHORTEST_DELAY = 2  # browsers stretch anything shorter to a tenth of a second


class GifWriter:
    def __init__(self, path: Path, quality: int, rate: Fraction) -> None:
        self._output = av.open(path, "w", "gif")
        self._stream = self._output.add_stream("gif", rate)
        self._colours = min(256, 16 + 4 * quality)
        self._step = max(SHORTEST_DELAY, round(1 / (rate * TICK)))
        self._start_time: float | None = None
        self._due = 0

    def write(self, frame: Collage) -> None:
        if self._start_time is None:
            self._start_time = frame.time
            self._stream.cctx.width, self._stream.cctx.height = frame.size
            self._stream.cctx.pix_fmt = "pal8"
            self._stream.cctx.time_base = TICK
        pts = round((frame.time - self._start_time) / TICK)
        if pts < self._due:
            return
        self._due = pts + SHORTEST_DELAY
        indexed = PIL.Image.fromarray(frame.image()).quantize(
            self._colours, PIL.Image.Quantize.FASTOCTREE
        )
        colours = np.reshape(indexed.getpalette() or [], (-1, 3))
        argb = np.full((256, 4), 255, np.uint8)
        argb[: len(colours), 1:] = colours
        picture = av.VideoFrame.from_ndarray((np.asarray(indexed), argb), "pal8")
        picture.pts, picture.time_base = pts, TICK
        self._encode(picture)

    def finish(self) -> None:
        self._encode(None)
        self._output.close()

    def close(self) -> None:
        with suppress(av.FFmpegError):
            self._output.close()

    def _encode(self, picture: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(picture):
            packet.duration = self._step  # the muxer uses it for the last frame alone
            self._output.mux(packet)
