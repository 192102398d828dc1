"""The second stage of a video: where things move of their own accord."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby, pairwise

import numpy as np

from locus_video.features.motion import Step
from locus_video.features.view import shrink
from locus_video.geometry import size_of
from locus_video.learning.video.moments import Moment
from locus_video.records import Floats

SETTLING = 12  # frames over which later motion is carried back, at least
DECAY, LIVE_DECAY = 0.8, 0.5
PEAK_RANK = 0.995
SATURATION = 0.5  # of the peak speed


@dataclass(frozen=True)
class _Sums:
    """Over `count` frames: their weighted motion, and their weights."""

    motion: Floats
    weight: float
    count: float

    def __add__(self, other: "_Sums") -> "_Sums":
        return _Sums(
            self.motion + other.motion, self.weight + other.weight, self.count + other.count
        )

    def carried(self, step: Step | None, decay: float = DECAY) -> "_Sums":
        if step is None:
            return self
        return _Sums(decay * step.fetch(self.motion), decay * self.weight, decay * self.count)


def with_motion(moments: Iterable[Moment]) -> Iterator[Moment]:
    """Fill in each moment's motion: its own, averaged with what flow carries from both sides."""
    linked = (moment for moment, _ in pairwise(chain(moments, [None])) if moment)
    for _, shot in groupby(linked, lambda moment: moment.shot):
        held: list[tuple[Moment, _Sums, _Sums]] = []
        arrival: Step | None = None
        past = None
        for moment in shot:
            if len(held) == 2 * SETTLING:
                yield from _settled(held)[:SETTLING]
                del held[:SETTLING]
            arrival = moment.back or arrival
            speed = None
            if moment.forward:
                # Flow bleeds over what is being covered or uncovered, but on a different side
                # each way.
                speed = np.minimum(moment.forward.own, (arrival or moment.forward).own)
            own = _own_motion(moment, speed)
            past = own if past is None else own + past.carried(moment.back)
            held.append((moment, own, past))
        yield from _settled(held)


def with_past_motion(moments: Iterable[Moment]) -> Iterator[Moment]:
    """The same from earlier frames alone, for a live source."""
    last: Moment | None = None
    for moment in moments:
        if last is None or last.shot != moment.shot:
            past = _own_motion(moment, None)
        elif moment.back and last.forward:
            speed = np.minimum(moment.back.own, moment.back.fetch(last.forward.own))
            past = _own_motion(moment, speed) + past.carried(moment.back, LIVE_DECAY)
        _settle(moment, past)
        yield moment
        last = moment


def _own_motion(moment: Moment, speed: Floats | None) -> _Sums:
    """A frame's motion counts as far as it stands out."""
    if speed is None:
        return _Sums(np.zeros(moment.grey.shape, np.float32), 0.0, 0.0)
    if moment.allowed is not None:
        speed = speed * shrink(moment.allowed, size_of(speed))
    ranked = np.sort(speed[::2, ::2], axis=None)
    typical, peak = float(ranked[len(ranked) // 2]), float(ranked[int(PEAK_RANK * len(ranked))])
    weight = peak / (peak + 10 * typical + 0.1)
    return _Sums(np.minimum(speed / (SATURATION * peak + 0.05), 1) * weight, weight, 1.0)


def _settled(held: list[tuple[Moment, _Sums, _Sums]]) -> list[Moment]:
    future = _own_motion(held[0][0], None)
    for moment, own, past in reversed(held):
        carried = future.carried(moment.forward)
        future = own + carried
        _settle(moment, past + carried)
    return [moment for moment, _, _ in held]


def _settle(moment: Moment, sums: _Sums) -> None:
    moment.motion = sums.motion / (sums.weight + 1e-6)
    moment.clarity = sums.weight / (sums.count + 1e-6)
