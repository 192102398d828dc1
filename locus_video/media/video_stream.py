"""Reads a camera, a pipe or a network stream, once."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import chain
from threading import Event

import av

from locus_video.errors import LocusError
from locus_video.media.addresses import Address
from locus_video.media.clock import Clock
from locus_video.media.decoding import DecodedSource
from locus_video.media.deinterlace import Decoded
from locus_video.media.receiver import SILENCE_SECONDS, Receiver
from locus_video.media.source import Soundtrack, Span
from locus_video.records import Frame, Size

MOST_SOUND_PACKETS = 4096  # a minute or more; nobody takes them if no output has sound
LONGEST_DROP = 2.0  # seconds


class VideoStream(DecodedSource):
    """Frames of a real-time source are dropped while we are over `lag` seconds behind it."""

    NOT_A_VIDEO = "sends no video that can be read as it comes. Send Matroska or MPEG-TS."
    can_be_reread = False

    def __init__(
        self, address: Address, span: Span, rate: Fraction | None, lag: float, stop: Event
    ) -> None:
        self.path, self.name, self.span = address.path, address.name, span
        self._address, self._lag, self._stop = address, lag, stop
        self._sound: deque[av.Packet] = deque(maxlen=MOST_SOUND_PACKETS)
        self._receiver = Receiver(address, {"framerate": str(rate)} if rate else {}, stop)
        try:
            self._begin()
        except BaseException:
            self.close()
            raise

    def frames(self, size: Size) -> Generator[Frame, None, None]:
        timed = self._in_span(self._decoded, Clock(self._container))
        yield from self._shown(self._kept(timed), size)
        self.has_ended &= not self._stop.is_set()

    @contextmanager
    def being_read(self) -> Iterator[None]:
        try:
            yield
        finally:
            self._receiver.halt()

    @contextmanager
    def sound(self) -> Iterator[Soundtrack]:
        def packets() -> Iterator[av.Packet | None]:
            while True:
                yield self._sound.popleft() if self._sound else None

        yield Soundtrack(self._container, packets())

    def close(self) -> None:
        self._receiver.close()

    def _begin(self) -> None:
        container = self._receiver.container()
        if container is None:
            raise self._failure()
        self._container, self._stream = container, self._choose_stream(container)
        decoded = self._decode(self._stream, self._packets())
        first = next(decoded, None)
        if first is None:
            raise self._failure()
        self.is_damaged = False  # a broadcast is joined between key frames
        self._describe(container, self._stream, first)
        self._decoded = chain([first], decoded)

    def _failure(self) -> LocusError:
        error = self._receiver.error
        if self._stop.is_set():
            return LocusError(f"Stopped before {self.name} sent a frame.")
        if isinstance(error, av.ExitError):
            return LocusError(f"{self.name} sent nothing for {SILENCE_SECONDS:g} seconds.")
        is_pipe = not (self._address.camera or self._address.is_network)
        if error is None or is_pipe or isinstance(error, av.InvalidDataError):
            return self._refusal(error)
        cause = getattr(error, "strerror", None) or error
        return LocusError(f"Cannot open {self.name}: {cause}. Check the address.")

    def _packets(self) -> Iterator[av.Packet | None]:
        sounds = {stream.index for stream in self._container.streams.audio}
        for packet in self._receiver.packets():
            if packet.stream_index == self._stream.index:
                yield packet
            elif packet.stream_index in sounds:
                self._sound.append(packet)
        if not self._stop.is_set():
            self.is_damaged |= self._receiver.error is not None
            yield None

    def _kept(self, frames: Iterable[Decoded]) -> Iterator[Decoded]:
        allowed = max(1, round(self._lag * self.timing.rate))
        last_kept = None
        for decoded in frames:
            # Where decoding alone is too slow, dropping could otherwise go on for ever.
            may_drop = last_kept is not None and decoded.time - last_kept < LONGEST_DROP
            may_drop &= self._receiver.is_real_time
            if may_drop and self._receiver.has_more_than(allowed, self._stream):
                self.dropped += 1
            else:
                last_kept = decoded.time
                yield decoded
