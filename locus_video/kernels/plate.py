"""Borrows other frames' background.

Pictures are planes of luma and chroma. Weights and places are by the cell: the 2x2 pixels that
share a chroma sample. Unsigned indices spare numba its test for negative ones.
"""

import numpy as np
from numpy.typing import NDArray

from locus_video.kernels.compile import inlined, kernel
from locus_video.kernels.yuv import BLACK, NO_CHROMA
from locus_video.records import Floats, Image

ONE = 1 << 16
SHARE_OF = 1024 / np.maximum(np.arange(256), 1)


@inlined
def project(matrix: Floats, x: float, y: float) -> tuple[float, float]:
    w = matrix[2, 0] * x + matrix[2, 1] * y + matrix[2, 2]
    scale = 1 / w if w > 1e-6 else np.nan
    return (
        (matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2]) * scale,
        (matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2]) * scale,
    )


@inlined
def _clearness(cover: Image, u: float, v: float) -> int:
    """255 where (u, v) shows background; 0 on the object and outside the picture."""
    if -0.5 < u < cover.shape[1] - 0.5 and -0.5 < v < cover.shape[0] - 0.5:
        return 255 - cover[np.uint64(v + 0.5), np.uint64(u + 0.5)]
    return 0


@kernel
def shows_any(blocks: NDArray[np.int64], side: int, cover: Image, to_donor: Floats) -> bool:
    """Whether a donor shows the middle of any of the blocks, which are given by their (x, y)."""
    for n in range(len(blocks)):
        u, v = project(to_donor, blocks[n, 0] + side / 2, blocks[n, 1] + side / 2)
        if _clearness(cover, u, v) == 255:
            return True
    return False


@inlined
def _blend(plane: Image, x: int, y: int, donor: Image, u: int, v: int, shares: tuple) -> None:
    """Mix in the donor's level at (u, v), which are in 256ths of a sample."""
    new, old, offset = shares
    i, j, across, down = np.uint64(u >> 8), np.uint64(v >> 8), u & 255, v & 255
    right, below = i + np.uint64(1), j + np.uint64(1)
    upper = (256 - across) * donor[j, i] + across * donor[j, right]
    lower = (256 - across) * donor[below, i] + across * donor[below, right]
    at = np.uint64(y), np.uint64(x)
    level = (new * ((256 - down) * upper + down * lower) + old * plane[at] + offset) >> 26
    plane[at] = min(max(level, 0), 255)


@kernel
def borrow(
    planes: tuple[Image, Image, Image],
    lack: Image,
    blocks: NDArray[np.int64],
    side: int,
    donor: tuple[Image, Image, Image],
    cover: Image,
    to_donor: Floats,
    gain: float,
) -> tuple[int, int]:
    """Average a donor into the `blocks` of `planes`, and lower `lack` to match.

    `lack` is the weight, out of 255, that each cell has yet to receive. Blocks that still lack
    some move to the front; returns the weight given and their number.
    """
    rows, columns = cover.shape
    luma, blue, red = planes
    donor_luma, donor_blue, donor_red = donor
    given, unfinished = 0, 0
    for n in range(len(blocks)):
        left, top = blocks[n, 0], blocks[n, 1]
        u0, v0 = project(to_donor, float(left), float(top))
        u1, v1 = project(to_donor, float(left + side), float(top))
        u2, v2 = project(to_donor, float(left), float(top + side))
        shown = _clearness(cover, u0, v0) + _clearness(cover, u1 + u2 - u0, v1 + v2 - v0)
        shown += _clearness(cover, u1, v1) + _clearness(cover, u2, v2)
        still_lacking = 1
        if shown and abs(u1 + u2 + v1 + v2 - 2 * (u0 + v0)) < 1e4:  # false for NaN too
            # Within a block the map is as good as affine: step through it in 16.16 fixed point.
            u_by_x, v_by_x = int((u1 - u0) * (ONE / side)), int((v1 - v0) * (ONE / side))
            u_by_y, v_by_y = int((u2 - u0) * (ONE / side)), int((v2 - v0) * (ONE / side))
            still_lacking = 0
            for y in range(top, min(top + side, rows)):
                row_u = int(u0 * ONE) + (y - top) * u_by_y - left * u_by_x
                row_v = int(v0 * ONE) + (y - top) * v_by_y - left * v_by_x
                for x in range(left, min(left + side, columns)):
                    need = int(lack[np.uint64(y), np.uint64(x)])
                    if need == 0:
                        continue
                    u, v = row_u + x * u_by_x, row_v + x * v_by_x
                    i, j = (u + ONE // 2) >> 16, (v + ONE // 2) >> 16
                    weight = 0
                    if 0 <= i < columns and 0 <= j < rows:
                        weight = min(need, 255 - cover[np.uint64(j), np.uint64(i)])
                    still_lacking += need - weight
                    if weight == 0:
                        continue
                    lack[np.uint64(y), np.uint64(x)] = need - weight
                    given += weight

                    share = weight * SHARE_OF[np.uint64(255 - need + weight)]
                    new, kept = int(share * gain + 0.5), int(1024.5 - share)
                    # The gain is about black, and about grey for chroma.
                    spare = (1024 - new - kept) << 16
                    of_chroma = new, kept << 16, spare * NO_CHROMA + (1 << 25)
                    of_luma = new, kept << 16, spare * BLACK + (1 << 25)
                    u = min(max((u + 64) >> 7, 0), (columns - 1) * 512 - 1)
                    v = min(max((v + 64) >> 7, 0), (rows - 1) * 512 - 1)
                    _blend(blue, x, y, donor_blue, u >> 1, v >> 1, of_chroma)
                    _blend(red, x, y, donor_red, u >> 1, v >> 1, of_chroma)
                    for k in range(4):
                        i, j = k & 1, k >> 1
                        across, down = u + 256 * i, v + 256 * j
                        _blend(luma, 2 * x + i, 2 * y + j, donor_luma, across, down, of_luma)
        if still_lacking:
            blocks[unfinished, 0], blocks[unfinished, 1] = left, top
            unfinished += 1
    return given, unfinished


@kernel
def make_up(
    planes: tuple[Image, Image, Image], lack: Image, left: int, top: int, colours: Image
) -> None:
    """Give the cells from (`left`, `top`) what they lack from `colours` (rows, columns, 3)."""
    luma, blue, red = planes
    for j in range(colours.shape[0]):
        for i in range(colours.shape[1]):
            x, y = left + i, top + j
            need = int(lack[np.uint64(y), np.uint64(x)])
            if need:
                _mix(blue, x, y, colours[j, i, 1], need)
                _mix(red, x, y, colours[j, i, 2], need)
                for k in range(4):
                    _mix(luma, 2 * x + (k & 1), 2 * y + (k >> 1), colours[j, i, 0], need)


@inlined
def _mix(plane: Image, x: int, y: int, level: int, share: int) -> None:
    at = np.uint64(y), np.uint64(x)
    plane[at] = np.uint32(share * level + (255 - share) * plane[at] + 127) // np.uint32(255)
