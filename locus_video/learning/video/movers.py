"""The second stage of a video: where things move of their own accord."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, pairwise

import cv2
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


def with_motion(moments: Iterable[Moment]) -> Iterator[Moment]:
    """Fill in each moment's motion: its own, averaged with what flow carries from both sides."""
    linked = (moment for moment, _ in pairwise(chain(moments, [None])) if moment)
    for _, shot in groupby(linked, lambda moment: moment.shot):
        held: list[tuple[Moment, Floats, Floats]] = []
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
            past = own if past is None else own + _carried(past, moment.back)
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
            past = _own_motion(moment, speed) + LIVE_DECAY * moment.back.fetch(past)
        _settle(moment, past)
        yield moment
        last = moment


def _own_motion(moment: Moment, speed: Floats | None) -> Floats:
    """The frame's motion, times a weight for how well it stands out; the weight; and a count."""
    if speed is None:
        return np.zeros((*moment.grey.shape, 3), np.float32)
    if moment.allowed is not None:
        speed = speed * shrink(moment.allowed, size_of(speed))
    ranked = np.sort(speed[::2, ::2], axis=None)
    typical, peak = float(ranked[len(ranked) // 2]), float(ranked[int(PEAK_RANK * len(ranked))])
    weight = peak / (peak + 10 * typical + 0.1)
    scaled = np.minimum(speed / (SATURATION * peak + 0.05), 1)
    return cv2.merge([scaled * weight, np.full_like(speed, weight), np.ones_like(speed)])


def _carried(sums: Floats, step: Step | None) -> Floats:
    return sums if step is None else DECAY * step.fetch(sums)


def _settled(held: list[tuple[Moment, Floats, Floats]]) -> list[Moment]:
    future = np.zeros_like(held[0][1])
    for moment, own, past in reversed(held):
        carried = _carried(future, moment.forward)
        future = own + carried
        _settle(moment, past + carried)
    return [moment for moment, _, _ in held]


def _settle(moment: Moment, sums: Floats) -> None:
    total, weight, count = cv2.split(sums)
    moment.motion = total / (weight + 1e-6)
    moment.clarity = float(weight[0, 0] / (count[0, 0] + 1e-6))
