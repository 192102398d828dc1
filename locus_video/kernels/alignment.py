"""Fits another frame to the background around this one's objects, by robust Lucas-Kanade steps."""

import numpy as np

from locus_video.kernels.compile import inlined, kernel
from locus_video.kernels.plate import project
from locus_video.records import Floats, Image

OUTLIER = 10.0  # levels of luma
FEWEST_SAMPLES = 40
MOST_STEPS = 4
SETTLED = 0.15  # pixels
# Holds shift, distortion and gain where the surround is too plain to decide them.
DAMPING = np.array([220.0, 220, 1100, 1100, 1100, 1100, 750])
UNKNOWNS = len(DAMPING)


@kernel
def sample_ring(
    grey: Image, ring: Image, left: int, top: int, step: int, to_unit: Floats, samples: Floats
) -> int:
    """Fill `samples` from every `step`th pixel of `ring`, whose corner is at (`left`, `top`).

    A row is x, y, the grey level there, and that level's derivatives by the shift, by the
    distortion of the places that `to_unit` gives, and by the gain. Returns the number of rows.
    """
    n = 0
    for y in range(top + 1, top + ring.shape[0] - 1, step):
        for x in range(left + 1, left + ring.shape[1] - 1, step):
            if not ring[y - top, x - left]:
                continue
            p, q = project(to_unit, float(x), float(y))
            dx = (np.float64(grey[y, x + 1]) - grey[y, x - 1]) / 2
            dy = (np.float64(grey[y + 1, x]) - grey[y - 1, x]) / 2
            level = np.float64(grey[y, x])
            row = float(x), float(y), level, dx, dy, dx * p, dx * q, dy * p, dy * q, level
            for column in range(len(row)):
                samples[n, column] = row[column]
            n += 1
    return n


@kernel
def align(
    samples: Floats,
    to_unit: Floats,
    grey: Image,
    cover: Image,
    to_donor: Floats,
    gain: float,
    sums: Floats,
) -> tuple[float, float]:
    """Improve `to_donor` in place; return the gain and the samples' mean absolute residual.

    The residual is -1 if the donor shows too few of them. `sums` is scratch of 7x8.
    """
    mismatch = 0.0
    for _ in range(MOST_STEPS):
        for a in range(UNKNOWNS):
            for b in range(UNKNOWNS + 1):
                sums[a, b] = DAMPING[a] if a == b else 0.0
        seen, mismatch = 0, 0.0
        for n in range(len(samples)):
            u, v = project(to_donor, samples[n, 0], samples[n, 1])
            if not (0 <= u < grey.shape[1] - 1 and 0 <= v < grey.shape[0] - 1):
                continue
            i, j = int(u), int(v)
            if cover[j, i]:
                continue
            across, down = u - i, v - j
            upper = (1 - across) * grey[j, i] + across * grey[j, i + 1]
            lower = (1 - across) * grey[j + 1, i] + across * grey[j + 1, i + 1]
            residual = samples[n, 2] - gain * ((1 - down) * upper + down * lower)
            weight = 1 / (1 + residual * residual / (OUTLIER * OUTLIER))
            for a in range(UNKNOWNS):
                weighted = weight * samples[n, 3 + a]
                for b in range(UNKNOWNS):
                    sums[a, b] += weighted * samples[n, 3 + b]
                sums[a, UNKNOWNS] += weighted * residual
            seen += 1
            mismatch += abs(residual)
        if seen < FEWEST_SAMPLES:
            return gain, -1.0
        mismatch /= seen
        _solve(sums)
        gain = min(max(gain * (1 + sums[6, UNKNOWNS]), 0.25), 4.0)
        if _moved(to_donor, sums, to_unit) < SETTLED:
            break
    return gain, mismatch


@inlined
def _solve(sums: Floats) -> None:
    """Gauss-Jordan elimination, which needs no pivots here; the last column becomes the answer."""
    for a in range(UNKNOWNS):
        for b in range(UNKNOWNS):
            factor = (sums[b, a] - (a == b)) / sums[a, a]
            for column in range(UNKNOWNS + 1):
                sums[b, column] -= factor * sums[a, column]


@inlined
def _moved(to_donor: Floats, sums: Floats, to_unit: Floats) -> float:
    """Apply the shift and distortion in the last column of `sums`; return the largest of them."""
    for row in range(3):
        x, y = to_donor[row, 0], to_donor[row, 1]
        by_p, by_q = x * sums[2, -1] + y * sums[4, -1], x * sums[3, -1] + y * sums[5, -1]
        for column in range(3):
            to_donor[row, column] += by_p * to_unit[0, column] + by_q * to_unit[1, column]
        to_donor[row, 2] += x * sums[0, -1] + y * sums[1, -1]
    largest = 0.0
    for a in range(6):
        largest = max(largest, abs(sums[a, -1]))
    return largest
