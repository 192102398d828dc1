"""Between RGB and the planes that video codecs use."""

import numpy as np
from numpy.typing import NDArray

from locus_video.kernels.compile import kernel
from locus_video.records import Image

BITS = 14  # of the weights' fractions


@kernel
def to_yuv420(rgb: Image, weights: NDArray[np.int32], luma: Image, blue: Image, red: Image) -> None:
    """Fill three planes, whose rows may be padded, from a picture with even sides.

    A row of `weights` is a plane's three factors and its offset, in fixed point. Each chroma sample
    is that of the mean of four pixels.
    """
    rows, columns = rgb.shape[:2]
    lines = rgb.reshape(rows, 3 * columns)
    for y in range(rows):
        line, out = lines[y], luma[y]
        r, g, b, offset = weights[0]
        for x in range(columns):
            level = r * line[3 * x] + g * line[3 * x + 1] + b * line[3 * x + 2]
            out[x] = np.int32(level + offset + (1 << (BITS - 1))) >> BITS
        if y % 2 == 0:
            continue
        above, out_u, out_v = lines[y - 1], blue[y // 2], red[y // 2]
        ur, ug, ub, u_offset = weights[1]
        vr, vg, vb, v_offset = weights[2]
        for x in range(columns // 2):
            at = 6 * x
            r = np.int32(line[at] + line[at + 3] + above[at] + above[at + 3])
            g = np.int32(line[at + 1] + line[at + 4] + above[at + 1] + above[at + 4])
            b = np.int32(line[at + 2] + line[at + 5] + above[at + 2] + above[at + 5])
            out_u[x] = np.int32(ur * r + ug * g + ub * b + 4 * u_offset + (2 << BITS)) >> (BITS + 2)
            out_v[x] = np.int32(vr * r + vg * g + vb * b + 4 * v_offset + (2 << BITS)) >> (BITS + 2)


@kernel
def from_yuv420(
    luma: Image, blue: Image, red: Image, columns: int, weights: NDArray[np.int32]
) -> Image:
    """RGB from three planes, whose rows may be padded, with chroma interpolated bilinearly."""
    rows, halves = len(luma), (columns + 1) // 2
    rgb = np.empty((rows, 3 * columns), np.uint8)
    u, v = np.empty(2 * halves, np.int32), np.empty(2 * halves, np.int32)
    spare = np.empty(halves + 2, np.int32)
    ry, ru, rv, r_offset = weights[0]
    gy, gu, gv, g_offset = weights[1]
    by, bu, bv, b_offset = weights[2]
    for y in range(rows):
        other = min(max(y // 2 + 2 * (y % 2) - 1, 0), len(blue) - 1)
        _doubled(blue[y // 2], blue[other], spare, u)
        _doubled(red[y // 2], red[other], spare, v)
        line, out = luma[y], rgb[y]
        for x in range(columns):
            level = np.int32(16 * line[x])
            out[3 * x] = _to_byte(ry * level + ru * u[x] + rv * v[x] + 16 * r_offset)
            out[3 * x + 1] = _to_byte(gy * level + gu * u[x] + gv * v[x] + 16 * g_offset)
            out[3 * x + 2] = _to_byte(by * level + bu * u[x] + bv * v[x] + 16 * b_offset)
    return rgb.reshape(rows, columns, 3)


@kernel
def _doubled(near: Image, far: Image, spare: NDArray[np.int32], out: NDArray[np.int32]) -> None:
    """Set `out` to 16 times the chroma a quarter of the way from `near` to `far`, twice as wide."""
    halves = len(spare) - 2
    for x in range(halves):
        spare[x + 1] = 3 * near[x] + far[x]
    spare[0], spare[halves + 1] = spare[1], spare[halves]
    for x in range(halves):
        out[2 * x] = 3 * spare[x + 1] + spare[x]
        out[2 * x + 1] = 3 * spare[x + 1] + spare[x + 2]


@kernel
def _to_byte(sixteenths: int) -> np.uint8:
    level = np.int32(np.int32(sixteenths + (8 << BITS)) >> (BITS + 4))
    return np.uint8(min(max(level, np.int32(0)), np.int32(255)))
