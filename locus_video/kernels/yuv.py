"""Between RGB and the planes that video codecs use.

The arithmetic runs on one row's separate channels, where it vectorises three times as well as on
interleaved ones.
"""

import numpy as np
from numpy.typing import NDArray

from locus_video.kernels.compile import kernel
from locus_video.records import Floats, Image

Levels = NDArray[np.uint8] | NDArray[np.uint16]
BITS = 14  # of the weights' fractions


@kernel
def to_yuv420(rgb: Image, weights: NDArray[np.int32], luma: Image, blue: Image, red: Image) -> None:
    """Fill three planes, whose rows may be padded, from a picture with even sides.

    A row of `weights` is a plane's three factors and its offset, in fixed point. Each chroma sample
    is that of the mean of four pixels.
    """
    rows, columns = rgb.shape[:2]
    lines = rgb.reshape(rows, 3 * columns)
    channels = np.empty((2, 3, columns), np.uint8)  # of an even row and an odd one
    pairs = channels.view(np.uint16)
    for y in range(rows):
        line, out = lines[y], luma[y]
        reds, greens, blues = channels[y % 2, 0], channels[y % 2, 1], channels[y % 2, 2]
        for x in range(columns):
            reds[x], greens[x], blues[x] = line[3 * x], line[3 * x + 1], line[3 * x + 2]
        r, g, b, offset = weights[0]
        for x in range(columns):
            level = r * reds[x] + g * greens[x] + b * blues[x]
            out[x] = np.int32(level + offset + (1 << (BITS - 1))) >> BITS
        if y % 2 == 0:
            continue
        out_u, out_v = blue[y // 2], red[y // 2]
        ur, ug, ub, u_offset = weights[1]
        vr, vg, vb, v_offset = weights[2]
        for x in range(columns // 2):
            r = _sum_of_bytes(pairs[0, 0, x], pairs[1, 0, x])
            g = _sum_of_bytes(pairs[0, 1, x], pairs[1, 1, x])
            b = _sum_of_bytes(pairs[0, 2, x], pairs[1, 2, x])
            out_u[x] = np.int32(ur * r + ug * g + ub * b + 4 * u_offset + (2 << BITS)) >> (BITS + 2)
            out_v[x] = np.int32(vr * r + vg * g + vb * b + 4 * v_offset + (2 << BITS)) >> (BITS + 2)


@kernel
def _sum_of_bytes(upper: int, lower: int) -> np.int32:
    return np.int32((upper & 255) + (upper >> 8) + (lower & 255) + (lower >> 8))


@kernel
def from_yuv420(luma: Levels, blue: Levels, red: Levels, weights: Floats, rgb: Levels) -> None:
    """Fill `rgb` from three planes, whose rows may be padded, with chroma interpolated bilinearly.

    The planes and `rgb` may each have 8 or 16 bits.
    """
    rows, columns = rgb.shape[:2]
    halves, lines = (columns + 1) // 2, rgb.reshape(rows, 3 * columns)
    white = np.float32(np.iinfo(rgb.dtype).max)
    u, v = np.empty(2 * halves, np.int32), np.empty(2 * halves, np.int32)
    spare = np.empty(halves + 2, np.int32)
    channels = np.empty((3, columns), rgb.dtype)
    reds, greens, blues = channels[0], channels[1], channels[2]
    for y in range(rows):
        other = min(max(y // 2 + 2 * (y % 2) - 1, 0), len(blue) - 1)
        _doubled(blue[y // 2], blue[other], spare, u)
        _doubled(red[y // 2], red[other], spare, v)
        line, out = luma[y], lines[y]
        for c in range(3):
            channel = channels[c]
            by_y, offset = np.float32(weights[c, 0]), np.float32(weights[c, 3] + 0.5)
            by_u, by_v = np.float32(weights[c, 1] / 16), np.float32(weights[c, 2] / 16)
            for x in range(columns):
                level = by_y * line[x] + by_u * np.float32(u[x]) + by_v * np.float32(v[x]) + offset
                channel[x] = np.int32(min(max(level, np.float32(0)), white))
        for x in range(columns):
            out[3 * x], out[3 * x + 1], out[3 * x + 2] = reds[x], greens[x], blues[x]


@kernel
def _doubled(near: Levels, far: Levels, spare: NDArray[np.int32], out: NDArray[np.int32]) -> None:
    """Set `out` to 16 times the chroma a quarter of the way from `near` to `far`, twice as wide."""
    halves = len(spare) - 2
    for x in range(halves):
        spare[x + 1] = 3 * near[x] + far[x]
    spare[0], spare[halves + 1] = spare[1], spare[halves]
    for x in range(halves):
        out[2 * x] = 3 * spare[x + 1] + spare[x]
        out[2 * x + 1] = 3 * spare[x + 1] + spare[x + 2]
