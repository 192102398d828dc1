"""What a video file, a stream and a folder of frames have in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
from av.container import InputContainer

from locus_video.errors import LocusError
from locus_video.records import Frame, Size

SHORTEST_SIDE = 32
LONGEST_SIDE = 8192
MOST_PIXELS = 8192 * 4320
DEFAULT_RATE = Fraction(25)


@dataclass(frozen=True)
class Span:
    """The frames shown from `start` up to but not at `end`, in seconds from the first."""

    start: float = 0.0
    end: float = math.inf

    # Containers round times, Matroska to the millisecond.
    SLACK = 6e-4

    def is_yet_to_start(self, time: float) -> bool:
        return time < self.start - self.SLACK

    def is_over(self, time: float) -> bool:
        return time >= self.end - self.SLACK


WHOLE = Span()


@dataclass(frozen=True)
class Timing:
    """Frame times are multiples of `tick` seconds; `origin` is time 0 on the file's own clock."""

    rate: Fraction
    tick: Fraction
    origin: float = 0.0
    timecode: str | None = None


class Soundtrack(NamedTuple):
    """`packets` are those of the container's sound, with None while the next has yet to arrive."""

    container: InputContainer
    packets: Iterator[av.Packet | None]


class Source(ABC):
    """Footage. If it `can_be_reread`, two threads may also read it at a time.

    `is_damaged`, `dropped` and `has_ended` are final once the frames have been read. The last
    says that they reached the footage's own end.
    """

    path: Path | None
    name: str
    span: Span
    size: Size
    timing: Timing
    expected_frames: int | None
    can_be_reread = True
    is_hdr = False
    is_damaged = False
    dropped = 0
    has_ended = False

    @abstractmethod
    def frames(self, size: Size) -> Generator[Frame, None, None]:
        """Yield the span's frames, upright and at `size`."""

    def being_read(self) -> AbstractContextManager[None]:
        """Leaving this releases any thread that waits for a frame."""
        return nullcontext()

    def sound(self) -> AbstractContextManager[Soundtrack | None]:
        return nullcontext()

    def frame_name(self, index: int) -> str:
        """The name by which CVAT knows a frame."""
        return f"frame_{index:06d}.png"


def size_problem(size: Size) -> str | None:
    """The limit that `size` breaks, if any."""
    if min(size) < SHORTEST_SIDE:
        return f"each side must be at least {SHORTEST_SIDE} pixels"
    if max(size) > LONGEST_SIDE or size[0] * size[1] > MOST_PIXELS:
        return f"the limit is {LONGEST_SIDE} pixels a side and 35 megapixels"
    return None


def check_size(name: object, size: Size) -> None:
    if problem := size_problem(size):
        raise LocusError(f"{name} is {size[0]}x{size[1]}, but {problem}. Scale it first.")
