"""Encodes pictures into a video file with the source's timing, sound and timecode."""

import math
from contextlib import ExitStack, suppress
from fractions import Fraction
from pathlib import Path

import av
from av.video.reformatter import VideoReformatter

from locus_video.cores import usable_cores
from locus_video.media.collage import Collage
from locus_video.media.colour import from_planar, from_rgb, tag_as_bt709
from locus_video.media.formats import Format
from locus_video.media.scaling import with_even_sides
from locus_video.media.sound import Sound
from locus_video.media.source import Source
from locus_video.media.timecode import advanced
from locus_video.records import Image

MOST_THREADS = 4  # each holds frames of its own, and more would only wait for the learner


class VideoWriter:
    """The first frame decides the size, whether there is alpha, and what time 0 is."""

    def __init__(self, path: Path, format: Format, quality: int, source: Source) -> None:
        self._format, self._quality, self._source = format, quality, source
        self._files = ExitStack()
        self._output = self._files.enter_context(
            av.open(path, "w", format.muxer, container_options=format.muxer_options)
        )
        self._scaler = VideoReformatter()
        self._sound: Sound | None = None
        self._tick = _tick_for(source)
        self._step = round(1 / (source.timing.rate * self._tick))
        self._last_pts: int | None = None

    def write(self, frame: Collage) -> None:
        picture = from_planar(frame) if frame.is_planar else self._converted(frame.image())
        if self._last_pts is None:
            self._start(frame.time, picture)
        pts = round((frame.time - self._start_time) / self._tick)
        if self._last_pts is not None:
            pts = max(pts, self._last_pts + 1)
        self._last_pts = pts

        picture.pts, picture.time_base = pts, self._tick
        self._encode(picture)
        if self._sound:
            self._sound.write_until(frame.time - self._start_time)

    def finish(self) -> None:
        assert self._last_pts is not None
        self._encode(None)
        if self._sound:
            end = float((self._last_pts + self._step) * self._tick)
            self._sound.finish(math.inf if self._source.has_ended else end)
        self._files.close()

    def close(self) -> None:
        """Let go of the files; an unfinished one is about to be removed."""
        with suppress(av.FFmpegError):
            self._files.close()

    def _converted(self, image: Image) -> av.VideoFrame:
        format = self._format
        pixels = format.alpha_pixels if image.shape[2] == 4 else format.pixels
        assert pixels
        if format.codec == "libx264":
            image = with_even_sides(image)
        return from_rgb(image, pixels, self._scaler)

    def _start(self, time: float, first: av.VideoFrame) -> None:
        format, timing = self._format, self._source.timing
        self._start_time = time
        options = format.options(self._quality)
        if first.format.name == format.alpha_pixels:
            options.pop("profile", None)  # ProRes then takes 4444, the one with alpha
        # The quick ProRes encoder takes only even widths.
        codec = "prores_ks" if format.codec == "prores_aw" and first.width % 2 else format.codec
        stream = self._output.add_stream(codec, timing.rate, options)
        assert isinstance(stream, av.VideoStream)
        stream.cctx.height, stream.cctx.width = first.height, first.width
        stream.cctx.pix_fmt = first.format.name
        stream.time_base = stream.cctx.time_base = self._tick
        stream.cctx.thread_type = "AUTO"
        # The learner needs half of the cores, and one thread encodes a sixth cheaper than two.
        stream.cctx.thread_count = min(math.ceil(usable_cores() / 2), MOST_THREADS)
        tag_as_bt709(stream.cctx)
        timecode = advanced(timing.timecode or "", time, timing.rate)
        if timecode and format.muxer == "mov":
            stream.metadata["timecode"] = timecode
        self._stream = stream
        if original := self._files.enter_context(self._source.sound()):
            self._sound = Sound(original, self._output, format, timing.origin + time)

    def _encode(self, picture: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(picture):
            packet.duration = self._step  # else the last frame would have none
            self._output.mux(packet)


def _tick_for(source: Source) -> Fraction:
    """A time base that holds the source's frame times, fine enough to squeeze strays between."""
    timing = source.timing
    per_second = math.lcm(timing.tick.denominator, timing.rate.numerator)
    if per_second > 1_000_000:  # QuickTime's 32-bit durations would overflow
        per_second = timing.rate.numerator
    return Fraction(1, per_second * math.ceil(10_000 / per_second))
