"""Aligns other frames to this one and borrows their background.

Unsigned indices spare numba its test for negative ones.
"""

import numpy as np
from numpy.typing import NDArray

from locus_video.kernels.compile import kernel
from locus_video.records import Floats, Image

BLOCK = 8
ONE = 1 << 16
SHARE_OF = 1024 / np.maximum(np.arange(256), 1)
OUTLIER = 12.0  # grey levels


@kernel
def _project(matrix: Floats, x: float, y: float) -> tuple[float, float]:
    w = matrix[2, 0] * x + matrix[2, 1] * y + matrix[2, 2]
    scale = 1 / w if w > 1e-6 else np.nan
    return (
        (matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2]) * scale,
        (matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2]) * scale,
    )


@kernel
def _clearness(cover: Image, u: float, v: float) -> int:
    """255 where (u, v) shows background; 0 on the object and outside the picture."""
    if -0.5 < u < cover.shape[1] - 0.5 and -0.5 < v < cover.shape[0] - 0.5:
        return 255 - int(cover[int(v + 0.5), int(u + 0.5)])
    return 0


@kernel
def shows_any(blocks: NDArray[np.int64], cover: Image, to_donor: Floats) -> bool:
    """Whether a donor shows the middle of any of the blocks, which are given by their (x, y)."""
    for n in range(len(blocks)):
        u, v = _project(to_donor, blocks[n, 0] + BLOCK / 2, blocks[n, 1] + BLOCK / 2)
        if _clearness(cover, u, v) == 255:
            return True
    return False


@kernel
def borrow(
    patch: Image,
    lack: Image,
    blocks: NDArray[np.int64],
    image: Image,
    cover: Image,
    to_donor: Floats,
    gain: float,
) -> tuple[int, int]:
    """Average a donor's `image` into the `blocks` of `patch`, and lower `lack` to match.

    `lack` is the weight, out of 255, that each pixel has yet to receive. Blocks that still lack
    some move to the front; returns the weight given and their number.
    """
    rows, columns = cover.shape
    source, hidden = image.reshape(-1), cover.reshape(-1)
    target, lacking = patch.reshape(-1), lack.reshape(-1)
    given, unfinished = 0, 0
    for n in range(len(blocks)):
        left, top = blocks[n, 0], blocks[n, 1]
        u0, v0 = _project(to_donor, float(left), float(top))
        u1, v1 = _project(to_donor, float(left + BLOCK), float(top))
        u2, v2 = _project(to_donor, float(left), float(top + BLOCK))
        shown = _clearness(cover, u0, v0) + _clearness(cover, u1 + u2 - u0, v1 + v2 - v0)
        shown += _clearness(cover, u1, v1) + _clearness(cover, u2, v2)
        still_lacking = 1
        if shown and abs(u1 + u2 + v1 + v2 - 2 * (u0 + v0)) < 1e4:  # false for NaN too
            # Within a block the map is as good as affine: step through it in 16.16 fixed point.
            u_by_x, v_by_x = int((u1 - u0) * (ONE / BLOCK)), int((v1 - v0) * (ONE / BLOCK))
            u_by_y, v_by_y = int((u2 - u0) * (ONE / BLOCK)), int((v2 - v0) * (ONE / BLOCK))
            still_lacking = 0
            for y in range(min(BLOCK, lack.shape[0] - top)):
                row = (top + y) * lack.shape[1] + left
                row_u, row_v = int(u0 * ONE) + y * u_by_y, int(v0 * ONE) + y * v_by_y
                for x in range(min(BLOCK, lack.shape[1] - left)):
                    need = int(lacking[np.uint64(row + x)])
                    if need == 0:
                        continue
                    u, v = row_u + x * u_by_x, row_v + x * v_by_x
                    i, j = (u + ONE // 2) >> 16, (v + ONE // 2) >> 16
                    weight = 0
                    if 0 <= i < columns and 0 <= j < rows:
                        weight = min(need, 255 - int(hidden[np.uint64(j * columns + i)]))
                    still_lacking += need - weight
                    if weight == 0:
                        continue
                    u = min(max(u, 0), (columns - 1) * ONE - 1)
                    v = min(max(v, 0), (rows - 1) * ONE - 1)
                    at = 3 * ((v >> 16) * columns + (u >> 16))
                    across, down = ((u & 0xFFFF) + 128) >> 8, ((v & 0xFFFF) + 128) >> 8
                    share = weight * SHARE_OF[255 - need + weight]
                    new, old = int(share * gain + 0.5), int(1024.5 - share) << 16
                    for c in range(3):
                        a, b = at + c, at + c + 3 * columns
                        upper = (256 - across) * source[np.uint64(a)]
                        upper += across * source[np.uint64(a + 3)]
                        lower = (256 - across) * source[np.uint64(b)]
                        lower += across * source[np.uint64(b + 3)]
                        to = np.uint64(3 * (row + x) + c)
                        value = new * ((256 - down) * upper + down * lower) + old * target[to]
                        target[to] = min((value + (1 << 25)) >> 26, 255)
                    lacking[np.uint64(row + x)] = need - weight
                    given += weight
        if still_lacking:
            blocks[unfinished, 0], blocks[unfinished, 1] = left, top
            unfinished += 1
    return given, unfinished


@kernel
def alignment_sums(
    samples: Floats, grey: Image, cover: Image, to_donor: Floats, gain: float
) -> tuple[Floats, int, float]:
    """The robust normal equations of one Lucas-Kanade step.

    A row of `samples` is x, y, the grey level there, and that level's seven derivatives. Returns
    [JᵀWJ | JᵀWr] as 7x8, how many samples the donor shows, and their mean absolute residual.
    """
    sums = np.zeros((7, 8))
    seen, mismatch = 0, 0.0
    for n in range(len(samples)):
        u, v = _project(to_donor, samples[n, 0], samples[n, 1])
        if not (0 <= u < grey.shape[1] - 1 and 0 <= v < grey.shape[0] - 1):
            continue
        i, j = int(u), int(v)
        if cover[j, i]:
            continue
        across, down = u - i, v - j
        upper = (1 - across) * grey[j, i] + across * grey[j, i + 1]
        lower = (1 - across) * grey[j + 1, i] + across * grey[j + 1, i + 1]
        residual = samples[n, 2] - gain * ((1 - down) * upper + down * lower)
        weight = 1 / (1 + (residual / OUTLIER) ** 2)
        for a in range(7):
            weighted = weight * samples[n, 3 + a]
            for b in range(7):
                sums[a, b] += weighted * samples[n, 3 + b]
            sums[a, 7] += weighted * residual
        seen += 1
        mismatch += abs(residual)
    return sums, seen, mismatch / max(seen, 1)
