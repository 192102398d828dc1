"""What reading a video file and reading a stream have in common."""

from collections.abc import Generator, Iterable, Iterator
from fractions import Fraction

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
from locus_video.media.source import DEFAULT_RATE, Source, Timing
from locus_video.records import Frame, Size

TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}  # FFmpeg would draw these as pictures


class DecodedSource(Source):
    """Every frame is brought to the size and orientation of the first."""

    NOT_A_VIDEO = "is not a video, or is too damaged to read. Check that it plays."

    def _refusal(self, error: Exception | None = None) -> LocusError:
        if isinstance(error, OSError):
            return LocusError(f"Cannot read {self.name}: {error.strerror}.")
        return LocusError(f"{self.name} {self.NOT_A_VIDEO}")

    def _choose_stream(self, container: InputContainer) -> av.VideoStream:
        self._format = container.format.name.split(",")[0]
        if self._format in TEXT_FORMATS:
            raise self._refusal()
        streams = [
            s for s in container.streams.video if not s.disposition & Disposition.attached_pic
        ]
        if not streams:
            raise LocusError(f"{self.name} has no moving picture. Give a video file.")
        stream = container.streams.best("video")
        if stream not in streams:
            stream = streams[0]
        assert isinstance(stream, av.VideoStream)
        if stream.cctx is None:
            raise LocusError(f"{self.name} uses a codec that FFmpeg lacks. Convert it to H.264.")
        return stream

    def _describe(
        self, container: InputContainer, stream: av.VideoStream, first: av.VideoFrame
    ) -> None:
        self._orientation = Orientation.of(first)
        width = round(first.width * (stream.sample_aspect_ratio or 1))
        self.size = self._orientation.turned((width, first.height))
        self.is_hdr = first.color_trc in HDR_TRANSFERS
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

    def _decode(
        self, stream: av.VideoStream, packets: Iterable[av.Packet | None]
    ) -> Iterator[av.VideoFrame]:
        """Yield every frame that decodes, and note any sign of damage. None flushes the decoder."""
        for packet in packets:
            self.is_damaged |= packet is not None and packet.is_corrupt
            try:
                frames = stream.decode(packet)
            except av.FFmpegError:
                self.is_damaged = True
                continue
            for frame in frames:
                self.is_damaged |= frame.is_corrupt
                frame.time_base = stream.time_base  # flushed frames come without one
                yield frame

    def _in_span(
        self, frames: Iterable[av.VideoFrame], clock: Clock, first_index: int | None = None
    ) -> Generator[Decoded, None, None]:
        """`first_index` is the span's, for frames that do not begin at the video's start."""
        index = first_index or 0
        for frame in frames:
            time = clock.time_of(self._stamp(frame), float(1 / self.timing.rate))
            time -= self.timing.origin
            if self.span.is_over(time):
                return
            if not self.span.is_yet_to_start(time):
                yield Decoded(index, time, frame)
                index += 1
            elif first_index is None:
                index += 1
        self.has_ended = True

    def _shown(self, frames: Iterable[Decoded], size: Size) -> Iterator[Frame]:
        scaler = VideoReformatter()
        stored_size = self._orientation.turned(size)
        try:
            for index, time, frame in deinterlaced(frames):
                image = self._orientation.upright(to_rgb(frame, stored_size, scaler))
                yield Frame(index, time, image)
        except av.FFmpegError as error:
            raise LocusError(f"Cannot read {self.name}: {error.strerror}.") from error

    def _stamp(self, frame: av.VideoFrame) -> float | None:
        # AVI stores no presentation times, and FFmpeg's guesses are out of order with B-frames.
        ticks = frame.dts if self._format == "avi" else frame.pts
        return None if ticks is None or not frame.time_base else float(ticks * frame.time_base)


def _rate_of(stream: av.VideoStream, first: av.VideoFrame) -> Fraction:
    """The nominal rate; a variable-rate file may give its clock's frequency instead."""
    rates = [stream.guessed_rate, stream.average_rate]
    if first.interlaced_frame:  # the guess may count fields
        rates.reverse()
    return next((_fraction(rate) for rate in rates if rate and rate < 1000), DEFAULT_RATE)


def _fraction(ratio: av.AVRational) -> Fraction:
    return Fraction(ratio.num, ratio.den)
