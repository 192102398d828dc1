"""Soft edges and compositing."""

import numpy as np

from locus_video.kernels.compile import inlined, kernel
from locus_video.records import Floats, Image

# How much a sample says about its layer's pure colour, by how deep in the layer it lies.
TRUST = ((np.arange(256) / 255) ** 12 + 1e-9).astype(np.float32)
NOISE = 300.0  # squared colour distance below which two layers cannot be told apart
TEXTURE_DOUBT = 1.5  # how far a layer's own variation discounts the colour evidence
DEAD_ZONE = 0.06
NEARNESS = (1 / (1 + np.add.outer(*2 * [np.arange(-2, 3) ** 2]))).astype(np.float32)
WEIGHT, MEASURED_AT = 4, 5  # the columns of a layer's means, after its colour and squared length


@kernel
def unmix_edges(
    image: Image,
    left: int,
    top: int,
    inside: Image,
    depth: Image,
    reach: int,
    cell: int,
    means: Floats,
    colour: Image,
    alpha: Image,
) -> None:
    """Along the outline, refine `alpha` and take the background's share out of `colour`.

    `colour` comes in as the part of `image` from (`left`, `top`), and `alpha` as the first guess.
    `inside` is the mask, and `depth` its mean over a window, which is 0 or 255 away from the
    outline. An edge pixel is taken as a mix of the two layers' mean colours within 2 * `reach`
    pixels; where those are alike or uneven, the guess stands. The means vary slowly, so each serves
    a square of 2 ** `cell` pixels a side; `means` (squares across, 2, 6) is scratch full of -1.
    """
    for y in range(inside.shape[0]):
        for x in range(inside.shape[1]):
            if np.uint8(depth[y, x] + 1) < 2:
                continue
            n = np.uint64(x >> cell)
            if means[n, 0, MEASURED_AT] != y >> cell:
                _measure_layers(image, left, top, inside, depth, x, y, reach, means, n)
                means[n, 0, MEASURED_AT] = y >> cell
            if means[n, 0, WEIGHT] == 0 or means[n, 1, WEIGHT] == 0:
                continue

            along, contrast, variance = 0.0, 0.0, means[n, 0, 3] + means[n, 1, 3]
            for c in range(3):
                back, front = means[n, 0, c], means[n, 1, c]
                along += (colour[y, x, c] - back) * (front - back)
                contrast += (front - back) * (front - back)
                variance -= back * back + front * front
            doubt = NOISE + TEXTURE_DOUBT * max(variance, 0.0)
            mixed = min(max(along, 0.0), contrast)
            share = (mixed + doubt * alpha[y, x] / 255) / (contrast + doubt)
            opacity = min(max((share - DEAD_ZONE) / (1 - 2 * DEAD_ZONE), 0.0), 1.0)
            alpha[y, x] = np.int32(255 * opacity + 0.5)
            for c in range(3):
                back, front = means[n, 0, c], means[n, 1, c]
                detail = colour[y, x, c] - share * front - (1 - share) * back
                colour[y, x, c] = np.int32(min(max(front + share * detail, 0.0), 255.0) + 0.5)


@inlined
def _measure_layers(
    image: Image,
    left: int,
    top: int,
    inside: Image,
    depth: Image,
    x: int,
    y: int,
    reach: int,
    means: Floats,
    n: np.uint64,
) -> None:
    for layer in range(2):
        red = green = blue = squares = total = np.float32(0)
        for j in range(5):
            v = min(max(y + (j - 2) * reach, 0), inside.shape[0] - 1)
            for i in range(5):
                u = min(max(x + (i - 2) * reach, 0), inside.shape[1] - 1)
                at = np.uint64(v), np.uint64(u)
                if inside[at] != 255 * layer:
                    continue
                weight = TRUST[depth[at] if layer else np.uint8(255 - depth[at])] * NEARNESS[j, i]
                row, column = np.uint64(top + v), np.uint64(left + u)
                r = np.float32(image[row, column, 0])
                g = np.float32(image[row, column, 1])
                b = np.float32(image[row, column, 2])
                red, green, blue = red + weight * r, green + weight * g, blue + weight * b
                squares += weight * (r * r + g * g + b * b)
                total += weight
        means[n, layer, 0], means[n, layer, 1] = red / total, green / total
        means[n, layer, 2], means[n, layer, 3] = blue / total, squares / total
        means[n, layer, WEIGHT] = total


@kernel
def lay_over(canvas: Image, left: int, top: int, colour: Image, alpha: Image) -> None:
    """Composite `colour` onto `canvas` with its corner at (`left`, `top`)."""
    for y in range(alpha.shape[0]):
        under, over, opacity = canvas[top + y, left:], colour[y], alpha[y]
        for x in range(alpha.shape[1]):
            a = np.int32(opacity[x])
            if a == 255:
                for c in range(3):
                    under[x, c] = over[x, c]
            elif a:
                for c in range(3):
                    under[x, c] = (a * over[x, c] + (255 - a) * under[x, c] + 127) // 255


@kernel
def tint(canvas: Image, left: int, top: int, colour: tuple[int, int, int], alpha: Image) -> None:
    """`lay_over` for one flat colour."""
    for y in range(alpha.shape[0]):
        under, opacity = canvas[top + y, left:], alpha[y]
        for x in range(alpha.shape[1]):
            a = np.int32(opacity[x])
            if a:
                for c in range(3):
                    under[x, c] = (a * colour[c] + (255 - a) * under[x, c] + 127) // 255
