"""Aligns other frames to this one and borrows their background."""

import numpy as np
from numpy.typing import NDArray

from locus_video.kernels.compile import kernel
from locus_video.records import Floats, Image

BLOCK = 8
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
def blocks_shown(
    blocks: NDArray[np.int64], cover: Image, to_donor: Floats, least: int
) -> NDArray[np.bool_]:
    """For each block's (x, y), whether a donor shows one of its corners at least so clearly."""
    shown = np.zeros(len(blocks), np.bool_)
    for n in range(len(blocks)):
        for corner in range(4):
            x = blocks[n, 0] + (BLOCK - 1) * (corner & 1)
            y = blocks[n, 1] + (BLOCK - 1) * (corner >> 1)
            u, v = _project(to_donor, float(x), float(y))
            if _clearness(cover, u, v) >= least:
                shown[n] = True
                break
    return shown


@kernel
def borrow(
    patch: Image,
    lack: Image,
    blocks: NDArray[np.int64],
    wanted: NDArray[np.bool_],
    image: Image,
    cover: Image,
    to_donor: Floats,
    gain: float,
) -> tuple[int, NDArray[np.bool_]]:
    """Average a donor's `image` into the `wanted` blocks of `patch`, and lower `lack` to match.

    `lack` is the weight, out of 255, that each pixel has yet to receive. Returns the weight given
    and which blocks still lack some.
    """
    last_v, last_u = image.shape[0] - 1.001, image.shape[1] - 1.001
    unfinished = np.ones(len(blocks), np.bool_)
    given = 0
    for n in range(len(blocks)):
        if not wanted[n]:
            continue
        left = 0
        for y in range(blocks[n, 1], min(blocks[n, 1] + BLOCK, lack.shape[0])):
            for x in range(blocks[n, 0], min(blocks[n, 0] + BLOCK, lack.shape[1])):
                need = int(lack[y, x])
                if need == 0:
                    continue
                u, v = _project(to_donor, float(x), float(y))
                weight = min(need, _clearness(cover, u, v))
                left += need - weight
                if weight == 0:
                    continue
                u, v = min(max(u, 0.0), last_u), min(max(v, 0.0), last_v)
                i, j = np.uint64(int(u)), np.uint64(int(v))
                k, m = i + np.uint64(1), j + np.uint64(1)
                across, down = int((u - int(u)) * 256 + 0.5), int((v - int(v)) * 256 + 0.5)
                share = weight / (255 - need + weight)
                new, old = int(1024 * share * gain + 0.5), int(1024 * (1 - share) + 0.5) << 16
                for c in range(3):
                    upper = (256 - across) * image[j, i, c] + across * image[j, k, c]
                    lower = (256 - across) * image[m, i, c] + across * image[m, k, c]
                    value = new * ((256 - down) * upper + down * lower) + old * patch[y, x, c]
                    patch[y, x, c] = min((value + (1 << 25)) >> 26, 255)
                lack[y, x] = need - weight
                given += weight
        unfinished[n] = left > 0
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
