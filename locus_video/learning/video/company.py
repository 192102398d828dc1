"""Tracks that meet: whose each pixel is, and whether they are one thing after all."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import combinations

import cv2
import numpy as np

from locus_video.features.view import View
from locus_video.geometry import Box, area, intersection
from locus_video.inference.owners import SOLID, beside
from locus_video.learning.video.moments import Moment
from locus_video.learning.video.trace import Patch, colour_bins, colours_of
from locus_video.learning.video.track import Track
from locus_video.records import Floats, Mask

# Seconds of credit: for a number beside another object, and for staying a thing while they touch.
GLIMPSED, PROVEN = 0.1, 0.3
PASSING = 0.4  # sides per second, of the larger, at which two things move independently
LESSER, REACH = 0.4, 0.6  # a loose part's bulk and distance, as shares of its body's
FOLLOW_DEPTH, IN_FRONT = 0.3, 0.3
RARE, PALETTE_SIDE = 0.002, 7  # the least share of any colour; the pixels that are judged together
CLEARLY = 0.08  # the gain in likeness for which two tracks trade places


def bids_for(
    tracks: Sequence[Track], presences: Sequence[Floats], view: View, moment: Moment
) -> list[Floats]:
    """Log-odds, up to a constant, that a pixel is each track's: by shape, palette and depth."""
    bids = list(presences)
    if len(tracks) > 1:
        solid, bins = np.greater(presences, SOLID), colour_bins(view)
        _order_in_depth(tracks, solid & (solid.sum(axis=0) > 1), view, moment)
        uncovered = np.full(bins.shape, IN_FRONT, np.float32)
        for i in sorted(range(len(tracks)), key=lambda i: -tracks[i].nearness):
            palette = np.log(tracks[i].trace.colours + RARE).take(bins)
            bids[i] = presences[i] + cv2.blur(palette, (PALETTE_SIDE,) * 2) + solid[i] * uncovered
            uncovered[solid[i]] = 0
    return bids


def _order_in_depth(tracks: Sequence[Track], overlaps: Mask, view: View, moment: Moment) -> None:
    """Where tracks overlap, the one in front has the overlap's colours and moves as it does."""
    for track, overlap in zip(tracks, overlaps, strict=True):
        if overlap.any():
            fit = 4 * track.trace.likeness(colours_of(view, overlap))
            speed = np.hypot(*track.trace.velocity)
            misfit = np.hypot(*(moment.velocity(view, overlap) - track.trace.velocity))
            fit -= misfit / (speed + misfit + 1)
            track.nearness += FOLLOW_DEPTH * (fit - track.nearness)
        else:
            track.nearness = 3.0


def untangled(tracks: Sequence[Track], patches: Sequence[Patch | None]) -> list[Track]:
    """The track for each patch. Two that have met trade places if their colours clearly say so."""
    order = list(tracks)
    for i, j in combinations(range(len(order)), 2):
        a, b = order[i], order[j]
        if a.number and b.number and (a.number in b.went_to or b.number in a.went_to):
            gain = sum(
                min(1, patch.side / other.trace.side) ** 2
                * (other.trace.likeness(patch.colours) - own.trace.likeness(patch.colours))
                for patch, own, other in ((patches[i], a, b), (patches[j], b, a))
                if patch
            )
            if gain > CLEARLY:
                a.trade_places(b)
                order[i], order[j] = b, a
    return order


def touching(a: Box, b: Box, share: float = 0.05) -> bool:
    """Whether two boxes come within `share` of the larger one's mean side."""
    gap = share * max(area(a), area(b)) ** 0.5
    return area(intersection((a[0] - gap, a[1] - gap, a[2] + gap, a[3] + gap), b)) > 0


def find_hosts(tracks: Sequence[Track]) -> None:
    """A lesser thing near a body, such as a shoe or a lead, is its part until seen elsewhere."""
    for track in tracks:
        distances = {
            other: np.hypot(*(other.trace.last_seen - track.trace.last_seen))
            for other in (() if track.number else tracks)
            if track.trace.bulk < LESSER * other.trace.bulk
            and touching(other.box, track.box, REACH)
        }
        track.host = min(distances, key=distances.__getitem__, default=None)
        if track.host:
            track.hosted, track.credit = track.frames, 0.0


def absorb_parts(
    bodies: Mapping[Track, Mask], view: View, moment: Moment, gap: float, seconds: float
) -> None:
    """A track earns credit by moving apart from others, and spends it within `gap` of a larger one.

    A track in debt is a part of that one: a limb, a rider, a piece behind a post.
    """
    by_size = sorted(bodies, key=lambda track: -track.trace.side)
    around = cache(lambda track, gap: beside(bodies[track], gap))
    velocity = cache(lambda track: moment.velocity(view, bodies[track]))
    for i, track in enumerate(by_size):
        near = (t for t in by_size[:i] if not t.heir and touching(t.box, track.box, gap))
        body = next((t for t in near if around(t, gap)[bodies[track]].any()), None)
        if body is None:
            track.credit += seconds
            continue
        differ = np.hypot(*(velocity(track) - velocity(body)))
        common = min(np.hypot(*velocity(track)), np.hypot(*velocity(body)))
        brisk = PASSING * body.trace.side * seconds
        comparable = track.trace.bulk > LESSER * body.trace.bulk
        if track.credit >= PROVEN:  # resting side by side says nothing
            track.credit -= seconds * (differ < brisk < 2 * common)
        elif comparable and differ > brisk + common / 2:
            track.credit += seconds * (not around(body, 0)[bodies[track]].any())
        else:
            track.credit -= seconds
        if track.credit < GLIMPSED:
            track.host = track.host or body
        newcomer = body.number is None and body.credit < PROVEN <= track.credit
        if newcomer or track.credit < -GLIMPSED * comparable:
            track.heir = body
            if body.number is None:
                body.number, track.number = track.number, None
