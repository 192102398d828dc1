"""High dynamic range to standard range, a pixel at a time."""

import numpy as np
from numpy.typing import NDArray

from locus_video.kernels.compile import kernel
from locus_video.records import Floats, Image

KNEE = 0.7


@kernel
def tone_map(
    signal: NDArray[np.uint16], light: Floats, gain: Floats, gamut: Floats, gamma: Image
) -> Image:
    """Map 16-bit BT.2020 RGB to 8-bit BT.709.

    The tables are indexed by the signal's top 12 bits (`light`), by luminance from 0 to 1 (`gain`,
    which brings reference white to 1) and by linear light from 0 to 1 (`gamma`). Light above KNEE
    is compressed in all channels alike, so highlights keep their hue and detail.
    """
    out = np.empty(signal.shape, np.uint8)
    for y in range(signal.shape[0]):
        for x in range(signal.shape[1]):
            r = light[signal[y, x, 0] >> 4]
            g = light[signal[y, x, 1] >> 4]
            b = light[signal[y, x, 2] >> 4]
            scale = gain[int(min(0.2627 * r + 0.678 * g + 0.0593 * b, 1.0) * (len(gain) - 1))]
            red = gamut[0, 0] * r + gamut[0, 1] * g + gamut[0, 2] * b
            green = gamut[1, 0] * r + gamut[1, 1] * g + gamut[1, 2] * b
            blue = gamut[2, 0] * r + gamut[2, 1] * g + gamut[2, 2] * b
            peak = scale * max(red, green, blue)
            if peak > KNEE:
                excess = peak - KNEE
                scale *= (KNEE + (1 - KNEE) * excess / (excess + 1 - KNEE)) / peak
            scale *= len(gamma) - 1
            out[y, x, 0] = gamma[int(max(red, 0.0) * scale + 0.5)]
            out[y, x, 1] = gamma[int(max(green, 0.0) * scale + 0.5)]
            out[y, x, 2] = gamma[int(max(blue, 0.0) * scale + 0.5)]
    return out
