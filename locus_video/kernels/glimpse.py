"""Compares a picture with what other frames showed of the background behind it."""

import numpy as np
from numpy.typing import NDArray

from locus_video.kernels.compile import inlined, kernel
from locus_video.records import Floats, Image, Mask

UNSEEN = 255
# The least and most light in a shadow; the sky's tint on it beside green, and the spread of that.
DARKEST, LIGHTEST, SKY_RED, SKY_BLUE, TINT = 0.08, 0.92, -0.025, 0.05, 0.08
BLACK = 10  # levels added before a ratio, against noise in the dark


def compare(
    distance: Image,
    nearest: Image,
    rgb: Image,
    bounds: Image,
    covered: Mask,
    matrix: Floats,
    gain: float,
) -> None:
    """Lower each `distance` to that of its pixel from the `bounds` at its place under `matrix`.

    `bounds` holds the least, then the greatest colour around each place. Where the distance falls,
    `nearest` becomes the colour midway between them. The bounds are brightened by `gain` first.
    """
    lit = np.minimum(np.arange(256) * gain + 0.5, 255).astype(np.int32)
    rows, columns = covered.shape
    ranges, places = bounds.reshape(-1, 6), np.empty(rgb.shape[1], np.int32)
    _compare(distance, nearest, rgb, ranges, covered.ravel(), rows, columns, matrix, lit, places)


@kernel
def _compare(
    distance: Image,
    nearest: Image,
    rgb: Image,
    ranges: Image,
    hidden: Mask,
    rows: int,
    columns: int,
    m: Floats,
    lit: NDArray[np.int32],
    places: NDArray[np.int32],
) -> None:
    half, width = np.float32(0.5), len(places)
    for y in range(len(rgb)):
        down = np.float32(y)
        u0, v0, w0 = m[0, 1] * down + m[0, 2], m[1, 1] * down + m[1, 2], m[2, 1] * down + m[2, 2]
        du, dv, dw = m[0, 0], m[1, 0], m[2, 0]
        for x in range(width):
            across = np.float32(x)
            w = np.float32(1) / (w0 + dw * across)
            u, v = (u0 + du * across) * w + half, (v0 + dv * across) * w + half
            inside = (u >= 0) & (u < np.float32(columns)) & (v >= 0) & (v < np.float32(rows))
            places[x] = np.int32(v) * np.int32(columns) + np.int32(u) if inside else -1
        for x in range(width):
            at = np.uint32(places[x])
            if places[x] < 0 or distance[y, x] == 0 or hidden[at]:
                continue
            red = _beyond(rgb[y, x, 0], lit[ranges[at, 0]], lit[ranges[at, 3]])
            green = _beyond(rgb[y, x, 1], lit[ranges[at, 1]], lit[ranges[at, 4]])
            blue = _beyond(rgb[y, x, 2], lit[ranges[at, 2]], lit[ranges[at, 5]])
            light = (red + 2 * green + blue) // 4
            squared = light * light + (red - green) ** 2 + (blue - light) ** 2
            found = min(int(np.sqrt(np.float32(squared))), UNSEEN - 1)
            if found < distance[y, x]:
                distance[y, x] = found
                for c in range(3):
                    nearest[y, x, c] = (lit[ranges[at, c]] + lit[ranges[at, c + 3]]) // 2


@inlined
def _beyond(level: int, least: int, greatest: int) -> int:
    return int(np.int64(level) - np.int64(min(max(level, least), greatest)))


@kernel
def discount_shadows(odds: Floats, rgb: Image, lit: Image) -> None:
    """Take positive `odds` towards 0 as far as `rgb` is like a shadow on the `lit` colours."""
    one, black = np.float32(1), np.float32(BLACK)
    for y in range(odds.shape[0]):
        for x in range(odds.shape[1]):
            if odds[y, x] <= 0:
                continue
            red = (np.float32(rgb[y, x, 0]) + black) / (np.float32(lit[y, x, 0]) + black)
            green = (np.float32(rgb[y, x, 1]) + black) / (np.float32(lit[y, x, 1]) + black)
            blue = (np.float32(rgb[y, x, 2]) + black) / (np.float32(lit[y, x, 2]) + black)
            tint = ((red - green - SKY_RED) ** 2 + 0.4 * (blue - green - SKY_BLUE) ** 2) / TINT**2
            dark = min(max(9 * min(LIGHTEST - float(green), float(green) - DARKEST), 0.0), 1.0)
            odds[y, x] *= one - dark / (one + tint * tint)
