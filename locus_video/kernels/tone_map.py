"""High dynamic range to standard range, a pixel at a time."""

import numpy as np
from numpy.typing import NDArray

from locus_video.kernels.compile import kernel
from locus_video.records import Floats, Image

KNEE = 0.7
LUMINANCE = np.array([0.2627, 0.678, 0.0593])


@kernel
def tone_map(
    signal: NDArray[np.uint16], light: Floats, gain: Floats, gamut: Floats, gamma: Image
) -> Image:
    """Map 16-bit BT.2020 RGB to 8-bit BT.709.

    The tables are indexed by the signal's top 12 bits (`light`), by luminance from 0 to 1 (`gain`,
    which brings reference white to 1) and by linear light from 0 to 1 (`gamma`). Light above KNEE
    is compressed in all channels alike, so highlights keep their hue and detail.
    """
    rows, columns = signal.shape[:2]
    lines, out = signal.reshape(rows, 3 * columns), np.empty((rows, 3 * columns), np.uint8)
    # Looking up and reckoning take turns over a row, since only the latter vectorises.
    linear = np.empty((4, columns), np.float32)
    reds, greens, blues, gains = linear[0], linear[1], linear[2], linear[3]
    places = np.empty((3, columns), np.uint16)
    first, second, third = places[0], places[1], places[2]
    rr, rg, rb, gr, gg, gb, br, bg, bb = gamut.astype(np.float32).ravel()
    by_r, by_g, by_b = (LUMINANCE * (len(gain) - 1)).astype(np.float32)
    brightest, white = np.float32(len(gain) - 1), np.float32(len(gamma) - 1)
    zero, half, knee, room = np.float32(0), np.float32(0.5), np.float32(KNEE), np.float32(1 - KNEE)
    for y in range(rows):
        line, target = lines[y], out[y]
        for x in range(columns):
            r, g, b = (
                light[line[3 * x] >> 4],
                light[line[3 * x + 1] >> 4],
                light[line[3 * x + 2] >> 4],
            )
            reds[x], greens[x], blues[x] = r, g, b
            gains[x] = gain[np.uint32(min(by_r * r + by_g * g + by_b * b, brightest))]
        for x in range(columns):
            r, g, b = reds[x] * gains[x], greens[x] * gains[x], blues[x] * gains[x]
            red = max(rr * r + rg * g + rb * b, zero)
            green = max(gr * r + gg * g + gb * b, zero)
            blue = max(br * r + bg * g + bb * b, zero)
            peak = max(red, green, blue, knee)
            scale = white * (knee + room * (peak - knee) / (peak - knee + room)) / peak
            first[x] = np.int32(min(red * scale + half, white))
            second[x] = np.int32(min(green * scale + half, white))
            third[x] = np.int32(min(blue * scale + half, white))
        for x in range(columns):
            target[3 * x] = gamma[first[x]]
            target[3 * x + 1] = gamma[second[x]]
            target[3 * x + 2] = gamma[third[x]]
    return out.reshape(rows, columns, 3)
