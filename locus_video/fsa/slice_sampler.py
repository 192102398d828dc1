"""Elliptical slice sampling (Murray, Adams and MacKay 2010), under a standard normal prior."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from locus_video.records import Floats

NARROWEST = 1e-9  # radians; rounding could otherwise reject the present point for ever


def slice_samples(
    start: Floats, log_likelihood: Callable[[Floats], float], random: np.random.Generator
) -> Iterator[Floats]:
    """An endless Markov chain from `start`, whose stationary distribution is the posterior."""
    point, height = start, log_likelihood(start)
    while True:
        other = random.standard_normal(len(point))
        level = height - random.standard_exponential()
        angle = random.uniform(0, math.tau)
        low, high = angle - math.tau, angle
        while high - low > NARROWEST:
            tried = point * math.cos(angle) + other * math.sin(angle)
            if (reached := log_likelihood(tried)) > level:
                point, height = tried, reached
                break
            low, high = (angle, high) if angle < 0 else (low, angle)
            angle = low + (high - low) * random.random()
        yield point
