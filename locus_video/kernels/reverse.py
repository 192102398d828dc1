"""Turns the flow from one frame to another into the flow back."""

import numpy as np

from locus_video.kernels.compile import kernel
from locus_video.records import Floats


def reverse_flow(flow: Floats, own: Floats, onward: Floats, onward_own: Floats) -> None:
    """Write the opposite of each `onward` vector into `flow`, at the four pixels around its end.

    A pixel takes the vector that ends nearest, or a clearly faster mover's. Others keep theirs.
    """
    _scatter(flow, own, onward, onward_own, np.full_like(own, -1e9))


@kernel
def _scatter(flow: Floats, own: Floats, onward: Floats, onward_own: Floats, best: Floats) -> None:
    rows, columns = own.shape
    for y in range(rows):
        for x in range(columns):
            across, down, speed = onward[y, x, 0], onward[y, x, 1], onward_own[y, x]
            u, v = np.float32(x) + across, np.float32(y) + down
            if not (0 <= u < columns - 1 and 0 <= v < rows - 1):
                continue
            for corner in range(4):
                i, j = np.uint32(np.uint32(u) + corner % 2), np.uint32(np.uint32(v) + corner // 2)
                claim = np.float32(0.3) * speed - abs(np.float32(i) - u) - abs(np.float32(j) - v)
                if claim > best[j, i]:
                    best[j, i], own[j, i] = claim, speed
                    flow[j, i, 0], flow[j, i, 1] = -across, -down
