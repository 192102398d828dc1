"""RGB to the planes that video encoders take."""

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
