"""Carries the source's sound tracks into an output, in step with the picture."""

import warnings
from collections.abc import Iterator
from fractions import Fraction

import av
from av.container import OutputContainer

from locus_video.errors import LocusWarning
from locus_video.media.clock import Clock
from locus_video.media.formats import Format
from locus_video.media.source import Soundtrack

SAMPLE_RATE = 48000


class Sound:
    """`origin` is the time on the source's clock that becomes 0 in the output."""

    def __init__(
        self, source: Soundtrack, output: OutputContainer, format: Format, origin: float
    ) -> None:
        self._source, self._output, self._origin = source, output, origin
        self._tracks: dict[int, _Copied | _Encoded] = {}
        for number, stream in enumerate(source.container.streams.audio, 1):
            if stream.cctx is None or not stream.cctx.sample_rate:
                message = f"Sound track {number} cannot be read and is left out."
                warnings.warn(message, LocusWarning, stacklevel=1)
                continue
            is_copied = stream.cctx.codec.canonical_name in format.copied_sound
            track = _Copied(stream, output) if is_copied else _Encoded(stream, output, format)
            track.stream.disposition = stream.disposition
            for key in {"language", "title"} & stream.metadata.keys():
                # Bytes that are not UTF-8 arrive as surrogates, and outputs must hold UTF-8.
                track.stream.metadata[key] = stream.metadata[key].encode(errors="replace").decode()
            self._tracks[stream.index] = track
        self._packets = self._timed_packets()
        self._next: tuple[float, av.Packet] | None = None

    def write_until(self, time: float) -> None:
        while due := self._next or next(self._packets, None):
            start, packet = self._next = due
            if start >= time:
                return
            self._output.mux(self._tracks[packet.stream_index].convert(packet, start))
            self._next = None

    def finish(self, end: float) -> None:
        self.write_until(end)
        for track in self._tracks.values():
            if isinstance(track, _Encoded):
                self._output.mux(track.stream.encode(None))

    def _timed_packets(self) -> Iterator[tuple[float, av.Packet] | None]:
        clocks = {index: Clock(self._source.container) for index in self._tracks}
        for packet in self._source.packets:
            if packet is None:
                yield None
            elif packet.size and not packet.is_corrupt and packet.stream_index in clocks:
                stamp = None if packet.pts is None else float(packet.pts * packet.time_base)
                duration = float((packet.duration or 1) * packet.time_base)
                start = clocks[packet.stream_index].time_of(stamp, duration) - self._origin
                # The packet that ends at 0 primes the decoder.
                if start + duration > -1e-3:
                    yield start, packet


class _Copied:
    def __init__(self, source: av.AudioStream, output: OutputContainer) -> None:
        self.stream = output.add_stream_from_template(source)

    def convert(self, packet: av.Packet, start: float) -> list[av.Packet]:
        packet.pts = packet.dts = round(start / packet.time_base)
        packet.stream = self.stream
        return [packet]


class _Encoded:
    def __init__(self, source: av.AudioStream, output: OutputContainer, format: Format) -> None:
        assert format.sound_codec
        layout = "mono" if source.cctx.channels == 1 else "stereo"
        stream = output.add_stream(format.sound_codec, rate=SAMPLE_RATE, layout=layout)
        assert isinstance(stream, av.AudioStream)
        stream.cctx.bit_rate = 96000 * stream.cctx.channels
        self.stream, self._source = stream, source
        self._resamplers: dict[tuple[str, str, int], av.AudioResampler] = {}
        self._next_sample: int | None = None

    def convert(self, packet: av.Packet, start: float) -> list[av.Packet]:
        try:
            frames = self._source.decode(packet)
        except av.FFmpegError:
            return []
        # Counting samples avoids clicks from rounded timestamps; only a real gap moves the count.
        sample = round(start * SAMPLE_RATE)
        if self._next_sample is None or sample > self._next_sample + SAMPLE_RATE // 20:
            self._next_sample = sample
        packets = []
        for frame in frames:
            for part in self._resampled(frame):
                part.pts, part.time_base = self._next_sample, Fraction(1, SAMPLE_RATE)
                self._next_sample += part.samples
                if self._next_sample > 0:
                    packets += self.stream.encode(part)
        return packets

    def _resampled(self, frame: av.AudioFrame) -> list[av.AudioFrame]:
        # Broadcasts change layout in mid-stream, and a resampler serves only one.
        kind = frame.format.name, frame.layout.name, frame.sample_rate
        if kind not in self._resamplers:
            self._resamplers[kind] = av.AudioResampler(
                self.stream.cctx.format, self.stream.cctx.layout, SAMPLE_RATE
            )
        frame.pts = None
        return self._resamplers[kind].resample(frame)
