"""Makes one progressive picture of each interlaced frame, at the time of its first field."""

from collections import deque
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain, groupby
from typing import NamedTuple

import av
import av.filter


class Decoded(NamedTuple):
    number: int
    time: float
    frame: av.VideoFrame


def deinterlaced(frames: Iterable[Decoded]) -> Iterator[Decoded]:
    # A filter graph serves one size and format.
    for _, run in groupby(frames, lambda d: (d.frame.width, d.frame.height, d.frame.format.name)):
        for decoded in run:
            if decoded.frame.interlaced_frame:
                yield from _filtered(decoded, run)  # noqa: B031 - takes the rest of the run
            else:
                yield decoded


def _filtered(first: Decoded, rest: Iterator[Decoded]) -> Iterator[Decoded]:
    graph = av.filter.Graph()
    picture = first.frame
    graph.link_nodes(
        graph.add_buffer(
            width=picture.width, height=picture.height, format=picture.format, time_base=Fraction(1)
        ),
        graph.add("bwdif", "mode=send_frame:deint=interlaced"),
        graph.add("buffersink"),
    ).configure()
    waiting: deque[Decoded] = deque()
    for decoded in chain([first], rest):
        decoded.frame.pts = decoded.number
        graph.vpush(decoded.frame)
        waiting.append(decoded)
        if len(waiting) > 1:  # the filter looks one frame ahead
            yield waiting.popleft()._replace(frame=graph.vpull())
    graph.vpush(None)
    yield waiting.popleft()._replace(frame=graph.vpull())
