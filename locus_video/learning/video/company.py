"""Tracks that meet: which is in front, and whether they are one thing after all."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from locus_video.features.view import View
from locus_video.geometry import Box, area, intersection
from locus_video.inference.owners import SOLID, beside
from locus_video.learning.video.moments import Moment
from locus_video.learning.video.trace import colours_of
from locus_video.learning.video.track import Track
from locus_video.records import Floats, Mask

PROVEN = 0.3  # seconds apart after which a track's own speed also shows that it is a thing
PASSING = 0.4  # sides per second, of the larger, at which two things move independently
FOLLOW_DEPTH = 0.3


def order_in_depth(
    tracks: Sequence[Track], presences: Sequence[Floats], view: View, moment: Moment
) -> list[float]:
    """Where tracks overlap, the one in front has the overlap's colours and moves as it does."""
    if len(tracks) > 1:
        solid = np.greater(presences, SOLID)
        contested = solid & (solid.sum(axis=0) > 1)
        for track, overlap in zip(tracks, contested, strict=True):
            if overlap.any():
                fit = 4 * track.trace.likeness(colours_of(view, overlap))
                speed = np.hypot(*track.trace.velocity)
                misfit = np.hypot(*(moment.velocity(view, overlap) - track.trace.velocity))
                fit -= misfit / (speed + misfit + 1)
                track.nearness += FOLLOW_DEPTH * (fit - track.nearness)
            else:
                track.nearness = 3.0
    return [track.nearness for track in tracks]


def touching(a: Box, b: Box, share: float = 0.05) -> bool:
    """Whether two boxes come within `share` of the larger one's mean side."""
    gap = share * max(area(a), area(b)) ** 0.5
    return area(intersection((a[0] - gap, a[1] - gap, a[2] + gap, a[3] + gap), b)) > 0


def absorb_parts(bodies: Mapping[Track, Mask], gap: float, seconds: float) -> None:
    """Time apart earns a track credit, and moving with a larger one within `gap` spends it.

    A track without credit is a part of that one: a limb, a rider, a piece behind a post.
    """
    by_size = sorted(bodies, key=lambda track: -track.trace.side)
    around = cache(lambda track: beside(bodies[track], gap))
    for i, track in enumerate(by_size):
        near = (t for t in by_size[:i] if not t.heir and touching(t.box, track.box, gap))
        body = next((t for t in near if around(t)[bodies[track]].any()), None)
        if body is None:
            track.credit += seconds
            continue
        speed = np.hypot(*(track.trace.velocity - body.trace.velocity))
        if min(track.credit, body.credit) < PROVEN or speed < PASSING * body.trace.side * seconds:
            track.credit -= seconds
        if track.credit < 0 or (body.number is None and body.credit < PROVEN):
            track.heir = body
            if body.number is None:
                body.number, track.number = track.number, None
