"""Opens the input of a run."""

import math
from contextlib import ExitStack, closing
from fractions import Fraction
from pathlib import Path
from threading import Event

from locus_video.api.options import PathName, require
from locus_video.media.addresses import address_of
from locus_video.media.reading import open_source
from locus_video.media.source import DEFAULT_RATE, Source, Span, check_size
from locus_video.media.video_stream import VideoStream

# Seconds that we may fall behind a real-time source. With look-ahead, frames are taken in bursts.
LAG, LIVE_LAG = 10.0, 0.25


def checked_span(start: float, end: float | None) -> Span:
    require(0 <= start < math.inf, f"--start must be 0 or later, not {start}.")
    require(end is None or end > start, "--end must be after --start.")
    return Span(start, math.inf if end is None else end)


def open_input(
    input: PathName,
    span: Span,
    fps: float | Fraction | None,
    lag: float,
    stop: Event,
    stack: ExitStack,
) -> Source:
    require(fps is None or 0.01 <= fps <= 1000, f"--fps must be from 0.01 to 1000, not {fps}.")
    rate = None if fps is None else Fraction(fps).limit_denominator(1001)
    address = address_of(input)
    require(
        rate is None or (address.camera if address else not Path(input).is_file()),
        "--fps is for folders and cameras; a video has its own frame times.",
    )
    source: Source
    if address:
        source = stack.enter_context(closing(VideoStream(address, span, rate, lag, stop)))
    else:
        source = open_source(Path(input), span, rate or DEFAULT_RATE)
    check_size(source.name, source.size)
    return source
