"""Reads a video file as a player would show it."""

from collections.abc import Generator, Iterator
from contextlib import closing
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from locus_video.errors import LocusError
from locus_video.media.clock import Clock
from locus_video.media.colour import to_rgb
from locus_video.media.deinterlace import Decoded, deinterlaced
from locus_video.media.hdr import HDR_TRANSFERS
from locus_video.media.orientation import Orientation
from locus_video.media.source import DEFAULT_RATE, WHOLE, Source, Span, Timing
from locus_video.records import Frame, Size

TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}  # FFmpeg would draw these as pictures
INDEXED_FORMATS = {"mov", "matroska"}  # these state their duration and seek exactly
FRAME_PER_PACKET = {"h264", "hevc", "vp9", "av1", "prores", "dnxhd", "mjpeg", "ffv1"}
MISSING_SECONDS_ALLOWED = 0.5
TRANSPORT_PACKET_SIZES = 188, 192, 204


class VideoFile(Source):
    """Every frame is brought to the size and orientation of the first."""

    def __init__(self, path: Path, span: Span = WHOLE) -> None:
        self.path, self.name, self.span = path, str(path), span
        self.is_damaged = False
        try:
            with av.open(path) as container:
                self._describe(container)
        except OSError as error:
            raise LocusError(f"Cannot read {path}: {error.strerror}.") from error
        except av.FFmpegError as error:
            raise self._not_a_video() from error

    def frames(self, size: Size) -> Generator[Frame, None, None]:
        scaler = VideoReformatter()
        stored_size = self._orientation.turned(size)
        try:
            with av.open(self.path) as container, closing(self._in_span(container)) as timed:
                for index, time, frame in deinterlaced(timed):
                    image = self._orientation.upright(to_rgb(frame, stored_size, scaler))
                    yield Frame(index, time, image)
        except av.FFmpegError as error:
            raise LocusError(f"Cannot read {self.path}: {error.strerror}.") from error

    def _not_a_video(self) -> LocusError:
        return LocusError(
            f"{self.path} is not a video, or is too damaged to read. Check that it plays."
        )

    def _describe(self, container: InputContainer) -> None:
        self._format = container.format.name.split(",")[0]
        if self._format in TEXT_FORMATS:
            raise self._not_a_video()
        streams = [
            s for s in container.streams.video if not s.disposition & Disposition.attached_pic
        ]
        if not streams:
            raise LocusError(f"{self.path} has no moving picture. Give a video file.")
        stream = container.streams.best("video")
        if stream not in streams:
            stream = streams[0]
        assert isinstance(stream, av.VideoStream)
        if stream.cctx is None:
            raise LocusError(f"{self.path} uses a codec that FFmpeg lacks. Convert it to H.264.")
        self._stream_index = stream.index
        first = next(self._decode(container), None)
        if first is None:
            raise self._not_a_video()

        self._orientation = Orientation.of(first)
        width = round(first.width * (stream.sample_aspect_ratio or 1))
        self.size = self._orientation.turned((width, first.height))
        self.is_hdr = first.color_trc in HDR_TRANSFERS
        self._can_seek = (
            self._format in INDEXED_FORMATS
            and stream.cctx.codec.canonical_name in FRAME_PER_PACKET
            and not first.interlaced_frame
        )
        rate = _rate_of(stream, first)
        tags = (holder.metadata.get("timecode") for holder in (*container.streams, container))
        tick = _fraction(stream.time_base) if stream.time_base else 1 / rate
        self.timing = Timing(rate, tick, self._stamp(first) or 0.0, next(filter(None, tags), None))
        self.expected_frames = self._estimate_frames(container, stream)

    def _estimate_frames(self, container: InputContainer, stream: av.VideoStream) -> int | None:
        if stream.duration:
            seconds = float(stream.duration * self.timing.tick)
        elif container.duration:
            seconds = container.duration / av.time_base
        else:
            return None
        shown = min(seconds, self.span.end) - self.span.start
        return max(0, round(shown * (stream.average_rate or self.timing.rate)))

    def _in_span(self, container: InputContainer) -> Generator[Decoded, None, None]:
        has_sought = self.span.start > 0 and self._can_seek
        index = self._seek(container) if has_sought else 0
        clock = Clock(container)
        for frame in self._decode(container):
            time = clock.time_of(self._stamp(frame), float(1 / self.timing.rate))
            time -= self.timing.origin
            if self.span.is_over(time):
                return
            if not self.span.is_yet_to_start(time):
                yield Decoded(index, time, frame)
                index += 1
            elif not has_sought:
                index += 1

    def _seek(self, container: InputContainer) -> int:
        """Go to a key frame before the span; return the number of frames that precede the span."""
        stream = container.streams[self._stream_index]
        tick, origin = self.timing.tick, self.timing.origin
        before, key_frame = 0, None
        for packet in container.demux(stream):
            if packet.pts is None:
                continue
            time = float(packet.pts * tick) - origin
            if self.span.is_yet_to_start(time):
                before += time > -Span.SLACK
                key_frame = packet.pts if packet.is_keyframe else key_frame
            elif time > self.span.start + 10:  # past any reordering
                break
        container.seek(key_frame or 0, stream=stream)
        return before

    def _stamp(self, frame: av.VideoFrame) -> float | None:
        # AVI stores no presentation times, and FFmpeg's guesses are out of order with B-frames.
        ticks = frame.dts if self._format == "avi" else frame.pts
        return None if ticks is None or not frame.time_base else float(ticks * frame.time_base)

    def _decode(self, container: InputContainer) -> Iterator[av.VideoFrame]:
        """Yield every frame that decodes, and note any sign of damage."""
        stream = container.streams[self._stream_index]
        assert isinstance(stream, av.VideoStream)
        for packet in self._packets(container):
            try:
                frames = stream.decode(packet)
            except av.FFmpegError:
                self.is_damaged = True
                continue
            for frame in frames:
                self.is_damaged |= frame.is_corrupt
                frame.time_base = stream.time_base  # flushed frames come without one
                yield frame

    def _packets(self, container: InputContainer) -> Iterator[av.Packet | None]:
        """Yield the picture's packets and then None, which flushes the decoder."""
        reached = 0.0
        try:
            for packet in container.demux():
                if packet.pts is not None:
                    end = packet.pts + (packet.duration or 0)
                    reached = max(reached, float(end * packet.time_base))
                if packet.size and packet.stream_index == self._stream_index:
                    self.is_damaged |= packet.is_corrupt
                    yield packet
        except av.FFmpegError:
            self.is_damaged = True
        if self._format in INDEXED_FORMATS and container.duration:
            missing = container.duration / av.time_base - reached
            self.is_damaged |= missing > MISSING_SECONDS_ALLOWED
        if self._format == "mpegts":  # which states no duration, but comes in whole packets
            self.is_damaged |= all((container.size or 0) % size for size in TRANSPORT_PACKET_SIZES)
        yield None


def _rate_of(stream: av.VideoStream, first: av.VideoFrame) -> Fraction:
    """The nominal rate; a variable-rate file may give its clock's frequency instead."""
    rates = [stream.guessed_rate, stream.average_rate]
    if first.interlaced_frame:  # the guess may count fields
        rates.reverse()
    return next((_fraction(rate) for rate in rates if rate and rate < 1000), DEFAULT_RATE)


def _fraction(ratio: av.AVRational) -> Fraction:
    return Fraction(ratio.num, ratio.den)
