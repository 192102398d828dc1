"""Takes in a stream's packets as they come, and tells whether they come in real time."""

import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from itertools import islice
from threading import Condition, Event, Thread

import av
from av.container import InputContainer

from locus_video.media.addresses import Address

MOST_BYTES, MOST_PACKETS = 256 * 2**20, 8192
SILENCE_SECONDS = 15.0  # after which a camera or a server counts as gone
POLL_SECONDS = 0.1
PROBING = {"analyzeduration": "1000000"}  # microseconds; the default holds a start up for five


class Pace:
    """A pipe or socket may carry a camera's frames or a file's, and only their pace tells which."""

    WINDOW, WINDOWS, TOLERANCE = 1.0, 2, 0.15

    def __init__(self) -> None:
        self.is_real_time = False
        self.restart()

    def restart(self) -> None:
        self._mark: tuple[float, float] | None = None
        self._steady = 0

    def note(self, now: float, stamp: float) -> None:
        if self._mark is None:
            self._mark = now, stamp
        elif (elapsed := now - self._mark[0]) >= self.WINDOW:
            is_steady = abs((stamp - self._mark[1]) / elapsed - 1) < self.TOLERANCE
            self._mark, self._steady = (now, stamp), self._steady + 1 if is_steady else 0
            self.is_real_time |= self._steady >= self.WINDOWS


class Receiver:
    """Its thread does all the waiting inside FFmpeg, where neither Ctrl-C nor `stop` can reach.

    `error` is what ended the stream, if it did not end by itself.
    """

    def __init__(self, address: Address, options: Mapping[str, str], stop: Event) -> None:
        self.error: Exception | None = None
        self._address, self._options, self._stop = address, {**PROBING, **options}, stop
        self._container: InputContainer | None = None
        self._packets: deque[av.Packet] = deque()
        self._bytes, self._pace = 0, Pace()
        self._is_over = self._is_closed = False
        self._change = Condition()
        self._thread = Thread(target=self._run, name="stream-receiver", daemon=True)
        self._thread.start()

    @property
    def is_real_time(self) -> bool:
        return self._address.is_real_time or self._pace.is_real_time

    def container(self) -> InputContainer | None:
        """Wait for the stream to open; None if it does not. It stays open until `close`."""
        with self._change:
            while self._container is None and self._waited():
                pass
            return self._container

    def packets(self) -> Iterator[av.Packet]:
        while not self._stop.is_set():
            with self._change:
                while not self._packets:
                    if not self._waited():
                        return
                packet = self._packets.popleft()
                self._bytes -= packet.size
                self._change.notify_all()
            yield packet

    def has_more_than(self, count: int, stream: av.VideoStream) -> bool:
        """Whether so many of the stream's packets wait."""
        with self._change:
            own = (packet for packet in self._packets if packet.stream_index == stream.index)
            return next(islice(own, count, None), None) is not None

    def halt(self) -> None:
        """Wait for no more packets."""
        self._is_over = True

    def close(self) -> None:
        with self._change:
            self._is_closed = True
            self._change.notify_all()
        self._thread.join(0.5)  # if the source is silent, it ends at the next packet or timeout

    def _waited(self) -> bool:
        if self._is_over or self._is_closed or self._stop.is_set():
            return False
        self._change.wait(POLL_SECONDS)
        return True

    def _run(self) -> None:
        address = self._address
        timeout = SILENCE_SECONDS if address.is_network or address.camera else None
        with ExitStack() as stack:
            try:
                container = stack.enter_context(
                    av.open(
                        address.target, "r", address.camera, None, self._options, timeout=timeout
                    )
                )
                self._container = container
                self._receive(container)
            except Exception as error:
                self.error = error
            with self._change:
                self._is_over = True
                self._change.notify_all()
                self._change.wait_for(lambda: self._is_closed)

    def _receive(self, container: InputContainer) -> None:
        picture = container.streams.best("video")
        for packet in container.demux():
            if not packet.size:
                continue
            # What states its duration is a recording, however slowly it comes.
            if packet.stream is picture and packet.dts is not None and not container.duration:
                self._pace.note(time.monotonic(), float(packet.dts * packet.time_base))
            with self._change:
                while not self._is_closed and self._is_full():
                    self._pace.restart()  # from here on it would be our own pace
                    self._change.wait()
                if self._is_closed:
                    return
                self._packets.append(packet)
                self._bytes += packet.size
                self._change.notify_all()

    def _is_full(self) -> bool:
        return self._bytes > MOST_BYTES or len(self._packets) >= MOST_PACKETS
