"""The per-pixel loops of FSA. Layer 0 is the background, whose logit is 0; the others are parts.

`weights` (1 + dimensions, parts, pixels) holds the mean logits, then the factors. `likes`
(1 + parts, pixels) is the likelihood of each pixel in each layer.
"""

import numpy as np

from locus_video.kernels.compile import kernel
from locus_video.records import Floats, Image

LIMIT = np.float32(20)  # of a logit
SQUARINGS = 6
RUN = 8  # likelihoods whose product takes one logarithm, and stays within a float64


@kernel
def exponentiate(values: Floats) -> None:
    """In place, on a row clipped to LIMIT and to 1 part in 10,000. The library's is not vectorised.

    A short series gives a root of the answer, which is then squared.
    """
    one = np.float32(1)
    for i in range(len(values)):
        x = min(max(values[i], -LIMIT), LIMIT) * np.float32(0.5**SQUARINGS)
        power = one
        for order in range(6, 0, -1):
            power = one + power * x * np.float32(1 / order)
        for _ in range(SQUARINGS):
            power *= power
        values[i] = power


@kernel
def part_odds(weights: Floats, latent: Floats, part: int, odds: Floats) -> None:
    """Fill `odds` with those of one part against the background."""
    mean = weights[0, part]
    for i in range(len(odds)):
        odds[i] = mean[i]
    for dimension in range(len(latent)):
        value, factor = np.float32(latent[dimension]), weights[1 + dimension, part]
        for i in range(len(odds)):
            odds[i] += value * factor[i]
    exponentiate(odds)


@kernel
def log_likelihood(weights: Floats, latent: Floats, likes: Floats) -> float:
    """log p(pixels | latent, appearance), with each pixel's layer summed out."""
    pixels = likes.shape[1]
    odds, total, explained = np.empty_like(likes[0]), np.ones_like(likes[0]), likes[0].copy()
    for part in range(weights.shape[1]):
        part_odds(weights, latent, part, odds)
        own = likes[1 + part]
        for i in range(pixels):
            total[i] += odds[i]
            explained[i] += odds[i] * own[i]
    products = np.ones(-(-pixels // RUN))
    for start in range(0, pixels, len(products)):
        above, below = explained[start : start + len(products)], total[start:]
        for i in range(len(above)):
            products[i] *= above[i] / below[i]
    return float(np.log(products).sum())


@kernel
def layer_shares(weights: Floats, latent: Floats, likes: Floats) -> Floats:
    """p(layer | pixel, latent, appearance): (1 + parts, pixels)."""
    shares, total = np.empty_like(likes), likes[0].copy()
    shares[0] = 1
    for part in range(weights.shape[1]):
        odds, own = shares[1 + part], likes[1 + part]
        part_odds(weights, latent, part, odds)
        for i in range(len(total)):
            total[i] += odds[i] * own[i]
    for layer in range(len(shares)):
        row, own = shares[layer], likes[layer]
        for i in range(len(total)):
            row[i] *= own[i] / total[i]
    return shares


@kernel
def draw_counts(shares: Floats, draws: Floats, words: Image, vocabulary: int) -> Floats:
    """Draw each pixel's layer by its uniform number, and count each layer's words.

    A word past the `vocabulary` is that of an unseen pixel, and is not counted.
    """
    counts = np.zeros((len(shares), vocabulary))
    for i in range(len(words)):
        if words[i] < vocabulary:
            layer, below = 0, np.float32(0)
            for candidate in range(len(shares) - 1):
                below += shares[candidate, i]
                layer += draws[i] >= below
            counts[layer, words[i]] += 1
    return counts
