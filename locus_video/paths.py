"""Turns an object's jittery centres into the path that it took."""

import math

import numpy as np

from locus_video.records import Floats

SMOOTHING_SECONDS = 0.2
LEAST_MOVE = 0.1  # of the square root of the object's area
LONGEST_BRIDGED_GAP = 1.0  # seconds


def smoothed(times: Floats, points: Floats) -> Floats:
    """A running mean that narrows towards the ends, so that a straight run keeps its length."""
    if len(times) < 3:
        return points
    step = (times[-1] - times[0]) / (len(times) - 1)
    places = np.arange(len(times))
    reach = min(int(SMOOTHING_SECONDS / 2 / step + 0.01), len(times))
    reaches = np.minimum(reach, np.minimum(places, places[::-1]))
    sums = np.vstack([(0, 0), np.cumsum(points, axis=0)])
    return (sums[places + reaches + 1] - sums[places - reaches]) / (2 * reaches + 1)[:, None]


def strides(points: Floats, area: float) -> Floats:
    """The distance that counts at each point: none until it is clear of the last that counted."""
    least = max(LEAST_MOVE * math.sqrt(area), 1.0)
    counted = np.zeros(len(points))
    anchor = points[0]
    for place, point in enumerate(points.tolist()):
        if (distance := math.dist(point, anchor)) >= least:
            counted[place], anchor = distance, point
    return counted
