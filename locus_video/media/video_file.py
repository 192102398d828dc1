"""Reads a video file as a player would show it."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import av
from av.container import InputContainer

from locus_video.media.clock import Clock
from locus_video.media.decoding import DecodedSource
from locus_video.media.source import WHOLE, Soundtrack, Span
from locus_video.records import Frame, Size

INDEXED_FORMATS = {"mov", "matroska"}  # these state their duration and seek exactly
FRAME_PER_PACKET = {"h264", "hevc", "vp9", "av1", "prores", "dnxhd", "mjpeg", "ffv1"}
MISSING_SECONDS_ALLOWED = 0.5
TRANSPORT_PACKET_SIZES = 188, 192, 204


class VideoFile(DecodedSource):
    path: Path

    def __init__(self, path: Path, span: Span = WHOLE) -> None:
        self.path, self.name, self.span = path, str(path), span
        with self._opened() as container:
            stream = self._choose_stream(container)
            self._stream_index = stream.index
            first = next(self._decode(stream, self._packets(container)), None)
            if first is None:
                raise self._refusal()
            self._describe(container, stream, first)
            self._can_seek = (
                self._format in INDEXED_FORMATS
                and stream.cctx.codec.canonical_name in FRAME_PER_PACKET
                and not first.interlaced_frame
            )

    def frames(self, size: Size) -> Generator[Frame, None, None]:
        with self._opened() as container:
            stream = container.streams[self._stream_index]
            assert isinstance(stream, av.VideoStream)
            first_index = self._seek(container) if self.span.start > 0 and self._can_seek else None
            decoded = self._decode(stream, self._packets(container))
            yield from self._shown(self._in_span(decoded, Clock(container), first_index), size)

    @contextmanager
    def sound(self) -> Iterator[Soundtrack]:
        def packets(container: InputContainer) -> Iterator[av.Packet]:
            # The picture's reader meets the same damage and reports it.
            with suppress(av.FFmpegError):
                if container.streams.audio:
                    yield from container.demux(container.streams.audio)

        with av.open(self.path) as container:
            yield Soundtrack(container, packets(container))

    @contextmanager
    def _opened(self) -> Iterator[InputContainer]:
        try:
            with av.open(self.path) as container:
                yield container
        except (OSError, av.FFmpegError) as error:
            raise self._refusal(error) from error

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

    def _packets(self, container: InputContainer) -> Iterator[av.Packet | None]:
        """Yield the picture's packets and then None, which flushes the decoder."""
        reached = 0.0
        try:
            for packet in container.demux():
                if packet.pts is not None:
                    end = packet.pts + (packet.duration or 0)
                    reached = max(reached, float(end * packet.time_base))
                if packet.size and packet.stream_index == self._stream_index:
                    yield packet
        except av.FFmpegError:
            self.is_damaged = True
        if self._format in INDEXED_FORMATS and container.duration:
            missing = container.duration / av.time_base - reached
            self.is_damaged |= missing > MISSING_SECONDS_ALLOWED
        if self._format == "mpegts":  # which states no duration, but comes in whole packets
            self.is_damaged |= all((container.size or 0) % size for size in TRANSPORT_PACKET_SIZES)
        yield None
