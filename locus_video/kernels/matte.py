"""Soft edges and compositing."""

import numpy as np

from locus_video.kernels.compile import kernel
from locus_video.records import Floats, Image

# How much a sample says about its layer's pure colour, by how deep in the layer it lies.
TRUST = ((np.arange(256) / 255) ** 12 + 1e-9).astype(np.float32)
NOISE = 300.0  # squared colour distance below which two layers cannot be told apart
TEXTURE_DOUBT = 1.5  # how far a layer's own variation discounts the colour evidence
DEAD_ZONE = 0.06
CELL = 2


@kernel
def _layer_means(
    colour: Image, inside: Image, depth: Image, x: int, y: int, reach: int, sums: Floats
) -> None:
    """Set a row of `sums` per layer: its mean colour, mean squared length, and weight."""
    rows, columns = inside.shape
    sums[:] = 0
    for j in range(-2, 3):
        v = np.uint64(min(max(y + j * reach, 0), rows - 1))
        for i in range(-2, 3):
            u = np.uint64(min(max(x + i * reach, 0), columns - 1))
            layer = 1 if inside[v, u] else 0
            weight = TRUST[depth[v, u] if layer else 255 - depth[v, u]]
            weight /= np.float32(1 + i * i + j * j)
            r = np.float32(colour[v, u, 0])
            g = np.float32(colour[v, u, 1])
            b = np.float32(colour[v, u, 2])
            sums[layer, 0] += weight * r
            sums[layer, 1] += weight * g
            sums[layer, 2] += weight * b
            sums[layer, 3] += weight * (r * r + g * g + b * b)
            sums[layer, 4] += weight
    for layer in range(2):
        for c in range(4):
            sums[layer, c] /= sums[layer, 4]


@kernel
def unmix_edges(colour: Image, inside: Image, depth: Image, alpha: Image, reach: int) -> Image:
    """Refine `alpha` along the outline and return `colour` less the background's share.

    `inside` is the mask, `depth` its mean over a window, which is 0 or 255 away from the outline,
    and `alpha` comes in as the first guess. An edge pixel is taken as a mix of the two layers' mean
    colours within 2 * `reach` pixels; where those are alike or uneven, the guess stands.
    """
    rows, columns = inside.shape
    pure = colour.copy()
    # The means vary slowly, so each serves a cell of pixels.
    means = np.empty((columns // CELL + 1, 2, 5), np.float32)
    measured_at = np.full(len(means), -1)
    for y in range(rows):
        for x in range(columns):
            if depth[y, x] == 0 or depth[y, x] == 255:
                continue
            sums = means[x // CELL]
            if measured_at[x // CELL] != y // CELL:
                measured_at[x // CELL] = y // CELL
                _layer_means(colour, inside, depth, x, y, reach, sums)
            if sums[0, 4] == 0 or sums[1, 4] == 0:
                continue

            along, contrast, variance = 0.0, 0.0, sums[0, 3] + sums[1, 3]
            for c in range(3):
                back, front = sums[0, c], sums[1, c]
                along += (colour[y, x, c] - back) * (front - back)
                contrast += (front - back) ** 2
                variance -= back * back + front * front
            doubt = NOISE + TEXTURE_DOUBT * max(variance, 0.0)
            mixed = min(max(along, 0.0), contrast)
            share = (mixed + doubt * alpha[y, x] / 255) / (contrast + doubt)
            opacity = min(max((share - DEAD_ZONE) / (1 - 2 * DEAD_ZONE), 0.0), 1.0)
            alpha[y, x] = int(255 * opacity + 0.5)
            for c in range(3):
                back, front = sums[0, c], sums[1, c]
                detail = colour[y, x, c] - share * front - (1 - share) * back
                pure[y, x, c] = int(min(max(front + share * detail, 0.0), 255.0) + 0.5)
    return pure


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
