"""Brings PQ and HLG pictures to standard range (ITU-R BT.2100, with BT.2408's reference white)."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from locus_video.kernels.tone_map import tone_map
from locus_video.records import Floats, Image

PQ, HLG = 16, 18  # FFmpeg's numbers for the transfer curves
HDR_TRANSFERS = (PQ, HLG)
WHITE_NITS = 203
BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)


def to_standard_range(signal: NDArray[np.uint16], transfer: int) -> Image:
    light, gain, gamma = _tables(transfer)
    return tone_map(np.ascontiguousarray(signal), light, gain, BT2020_TO_BT709, gamma)


@cache
def _tables(transfer: int) -> tuple[Floats, Floats, Image]:
    ramp = np.linspace(0, 1, 4096)
    if transfer == PQ:
        root = ramp ** (1 / 78.84375)
        light = (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** 6.277394636
        nits = np.full_like(ramp, 10000)
    else:
        upper = (np.exp((ramp - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = np.where(ramp <= 0.5, ramp**2 / 3, upper)
        nits = 1000 * (ramp + ramp[1] / 2) ** 0.2  # the system gamma of a 1000-nit display
    gamma = np.round(255 * np.linspace(0, 1, 65536) ** (1 / 2.4)).astype(np.uint8)
    return light.astype(np.float32), (nits / WHITE_NITS).astype(np.float32), gamma
