"""Between RGB and the planes that video codecs use.

RGB comes as `lines` (rows, 3 * columns), and the planes' rows may be padded. A channel's weights
are its three factors and its offset, in fixed point.
"""

import numpy as np
from numpy.typing import NDArray

from locus_video.kernels.compile import inlined, kernel
from locus_video.records import Image

Levels = NDArray[np.uint8] | NDArray[np.uint16]
Weights = tuple[np.int32, ...]
BLACK, NO_CHROMA = 16, 128  # in limited range
BITS = 14  # of the fractions, on the way to YUV
WHITE_BITS = 28  # of a level and its fraction together, on the way to RGB
CHROMA_SCALE = 16


@inlined
def _weighted(weights: Weights, a: int, b: int, c: int) -> np.int32:
    return np.int32(weights[0] * a + weights[1] * b + weights[2] * c + weights[3])


@kernel
def to_yuv420(
    lines: Image,
    weights: tuple[Weights, ...],
    planes: tuple[Image, Image, Image],
    channels: Image,
    pairs: NDArray[np.uint16],
) -> None:
    """Fill the planes from a picture with even sides. Chroma's weights are for a sum of 4 pixels.

    The arithmetic vectorises three times as well on separate `channels`, which is scratch of
    (6, columns) for red, green and blue in an even row and an odd one. `pairs` is a view of it.
    """
    luma, blue, red = planes
    columns = channels.shape[1]
    for y in range(len(lines)):
        r, g, b = channels[y & 1], channels[2 + (y & 1)], channels[4 + (y & 1)]
        for x in range(columns):
            r[x], g[x], b[x] = lines[y, 3 * x], lines[y, 3 * x + 1], lines[y, 3 * x + 2]
        for x in range(columns):
            luma[y, x] = _weighted(weights[0], r[x], g[x], b[x]) >> BITS
        for x in range(columns >> 1 if y & 1 else 0):
            reds = _sum_of_bytes(pairs[0, x], pairs[1, x])
            greens = _sum_of_bytes(pairs[2, x], pairs[3, x])
            blues = _sum_of_bytes(pairs[4, x], pairs[5, x])
            blue[y >> 1, x] = _weighted(weights[1], reds, greens, blues) >> (BITS + 2)
            red[y >> 1, x] = _weighted(weights[2], reds, greens, blues) >> (BITS + 2)


@inlined
def _sum_of_bytes(upper: int, lower: int) -> int:
    return int(np.int32((upper & 255) + (upper >> 8) + (lower & 255) + (lower >> 8)))


@kernel
def from_yuv(
    luma: Levels,
    chroma: tuple[Levels, Levels],
    weights: tuple[Weights, ...],
    lines: Levels,
    scratch: NDArray[np.uint16],
    pairs: NDArray[np.uint32],
) -> None:
    """Fill `lines` from planes of 4:4:4, or of 4:2:0 with chroma interpolated bilinearly.

    Each may have 8 or 16 bits. Chroma's weights are for CHROMA_SCALE times its levels. `scratch`
    has 3 rows of at least columns + 2, and `pairs` is a little-endian view of it.
    """
    columns = lines.shape[1] // 3
    halves, depth = (columns + 1) >> 1, np.iinfo(lines.dtype)
    fraction = WHITE_BITS - depth.bits
    for y in range(len(lines)):
        for c in range(2):
            plane = chroma[c]
            if len(plane) == len(luma):
                for x in range(columns):
                    scratch[c, x] = CHROMA_SCALE * plane[y, x]
                continue
            near, far = y >> 1, np.uint64(min(max((y >> 1) + 2 * (y & 1) - 1, 0), len(plane) - 1))
            for x in range(halves):
                scratch[2, x + 1] = 3 * plane[near, x] + plane[far, x]
            scratch[2, 0], scratch[2, halves + 1] = scratch[2, 1], scratch[2, halves]
            for x in range(halves):
                middle = 3 * scratch[2, x + 1]
                pairs[c, x] = (middle + scratch[2, x]) | (middle + scratch[2, x + 2]) << 16
        for x in range(columns):
            level, u, v = luma[y, x], scratch[0, x], scratch[1, x]
            for c in range(3):
                mixed = _weighted(weights[c], level, u, v) >> fraction
                lines[y, 3 * x + c] = min(max(np.int32(mixed), np.int32(0)), np.int32(depth.max))
