"""A fixed camera's background, pixel by pixel."""

import numpy as np

from locus_video.kernels.compile import kernel
from locus_video.records import Floats, Image, Mask


@kernel
def typical_colours(samples: Image, usable: Mask) -> Floats:
    """Per pixel of `samples` (n, rows, columns, 3): the usable sample of median brightness, then
    the median distance of the others from it, then how many were usable."""
    count, rows, columns, _ = samples.shape
    plate = np.zeros((rows, columns, 5), np.float32)
    ranked = np.empty(count, np.int32)
    for y in range(rows):
        for x in range(columns):
            n = 0
            for k in range(count):
                if usable[k, y, x]:
                    light = (
                        np.int32(samples[k, y, x, 0]) + samples[k, y, x, 1] + samples[k, y, x, 2]
                    )
                    entry, at = light * count + k, n
                    while at and ranked[at - 1] > entry:
                        ranked[at] = ranked[at - 1]
                        at -= 1
                    ranked[at] = entry
                    n += 1
            if n:
                for c in range(3):
                    plate[y, x, c] = samples[ranked[n // 2] % count, y, x, c]
                middle = ranked[n // 2] // count
                nearer = min(middle - ranked[n // 4] // count, ranked[3 * n // 4] // count - middle)
                plate[y, x, 3], plate[y, x, 4] = nearer / 3, n
    return plate


@kernel
def departure(
    plate: Floats, image: Image, gain: float, floor: float, darkest: float, unseen: float
) -> Floats:
    """Each pixel's distance from the plate, in units of its noise plus `floor`, or `unseen`.

    Shade that leaves `darkest` of the light or more explains most of a loss of brightness.
    """
    rows, columns, _ = image.shape
    out = np.empty((rows, columns), np.float32)
    scale, least, lowest = np.float32(gain), np.float32(floor), np.float32(darkest)
    for y in range(rows):
        pixels, places = image[y].ravel(), plate[y].ravel()  # fixed strides let the loop vectorise
        for x in range(columns):
            both, theirs, ours = np.float32(0), np.float32(1), np.float32(1)
            for c in range(3):
                seen, known = np.float32(pixels[3 * x + c]), scale * places[5 * x + c]
                both, theirs, ours = both + seen * known, theirs + known * known, ours + seen * seen
            shade = min(max(both / theirs, lowest), np.float32(1))
            shade += np.float32(0.25) * (np.float32(1) - shade)
            squared = max(
                ours - np.float32(2) * shade * both + shade * shade * theirs, np.float32(0)
            )
            distance = np.sqrt(squared / np.float32(3)) / (places[5 * x + 3] + least)
            out[y, x] = distance if places[5 * x + 4] else np.float32(unseen)
    return out


@kernel
def absorb(plate: Floats, image: Image, covered: Mask, gain: float, memory: float) -> None:
    """Average `image` into the plate where it is not `covered`, over at most `memory` samples."""
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            if covered[y, x]:
                for c in range(3):
                    plate[y, x, c] *= gain
                continue
            known = plate[y, x, 4] > 0
            plate[y, x, 4] = min(plate[y, x, 4] + 1, memory)
            rate, distance = 1 / plate[y, x, 4], 0.0
            for c in range(3):
                step = image[y, x, c] - gain * plate[y, x, c]
                plate[y, x, c] = gain * plate[y, x, c] + rate * step
                distance += abs(step) / 3
            if known:
                plate[y, x, 3] += (min(distance, 3 * plate[y, x, 3] + 2) - plate[y, x, 3]) / memory


@kernel
def dimming(plate: Floats, image: Image, gain: float, changed: Mask, tint: float) -> Floats:
    """The share of the plate's light that is left in each `changed` pixel.

    It is 1 elsewhere, and where the channels' shares differ by more than `tint`.
    """
    out = np.ones(changed.shape, np.float32)
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            if changed[y, x]:
                r = (image[y, x, 0] + 4) / (gain * plate[y, x, 0] + 4)
                g = (image[y, x, 1] + 4) / (gain * plate[y, x, 1] + 4)
                b = (image[y, x, 2] + 4) / (gain * plate[y, x, 2] + 4)
                if max(r, g, b) - min(r, g, b) < tint:
                    out[y, x] = min((r + g + b) / 3, 1)
    return out
