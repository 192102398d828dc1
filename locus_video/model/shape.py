"""Class shape and edges (equations 1 and 6), and the background's edges.

All are held as sums over pictures of what `observe` returns at each pixel: with visibility v,
object probability q and edge strength e, the four channels v, vq, vqe and vqe^2. A pixel's expected
log-likelihood is linear in the same four, and a `Template` holds the coefficients.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from locus_video.records import Floats

SEEN, INSIDE, EDGE = 0, 1, 2
# The Normal-Gamma prior on edge strength: its mean, its variance, and its worth in pictures.
EDGE_MEAN, EDGE_VARIANCE, EDGE_PICTURES = 0.3, 0.05, 2.0


@dataclass(frozen=True)
class Template:
    """`gains` (rows, columns, 4) are relative to a place where the object never is.

    There the log-odds of object are `floor`, and edges follow their prior. `shape` is the
    mean mask.
    """

    gains: Floats
    floor: float
    shape: Floats

    @classmethod
    def of(cls, sums: Floats, shape_weight: float, edge_weight: float) -> "Template":
        seen, inside, edges, squares = cv2.split(sums)
        most, none = seen.max(), np.zeros((), np.float32)
        absent = _digamma(1 + np.maximum(seen - inside, 0))
        odds, floor = _digamma(1 + inside) - absent, _digamma(1 + none) - _digamma(1 + most)
        absent += _digamma(2 + most) - _digamma(1 + most) - _digamma(2 + seen)
        learned, prior = (
            _edge_polynomial(inside, edges, squares),
            _edge_polynomial(none, none, none),
        )
        constant, linear, square = (
            edge_weight * (a - b) for a, b in zip(learned, prior, strict=True)
        )
        planes = [shape_weight * absent, shape_weight * (odds - floor) + constant, linear, square]
        return cls(cv2.merge(planes), float(shape_weight * floor), mean_of(sums, INSIDE))


def observe(probability: Floats, edges: Floats, visible: Floats | None = None) -> Floats:
    seen = np.ones_like(probability) if visible is None else visible
    inside = probability * seen
    weighted = inside * edges
    return cv2.merge([seen, inside, weighted, weighted * edges])


def gained_odds(gains: Floats, edges: Floats) -> Floats:
    """The log-odds that a template's `gains` add, where the edge strength is `edges`."""
    return gains[..., 1] + edges * (gains[..., 2] + edges * gains[..., 3])


def background_odds(sums: Floats, edges: Floats, weight: float) -> Floats:
    """The log-odds of object from the background's edge model, whose `sums` lie over `edges`."""
    none = np.zeros((), np.float32)
    learned, prior = _edge_polynomial(*cv2.split(sums)[1:]), _edge_polynomial(none, none, none)
    constant, linear, square = (b - a for a, b in zip(learned, prior, strict=True))
    return weight * (constant + edges * (linear + edges * square))


def mean_of(sums: Floats, channel: int) -> Floats:
    """INSIDE gives the mean shape; EDGE the mean edges, fading where the object seldom is."""
    return sums[..., channel] / np.maximum(sums[..., SEEN], 1e-6)


def _edge_polynomial(count: Floats, total: Floats, squares: Floats) -> tuple[Floats, ...]:
    """E log N(e | mu, sigma) under the Normal-Gamma posterior, as coefficients of 1, e and e^2."""
    strength = count + EDGE_PICTURES
    mean = (total + EDGE_PICTURES * EDGE_MEAN) / strength
    scatter = squares + EDGE_PICTURES * (EDGE_VARIANCE + EDGE_MEAN**2) - strength * mean * mean
    precision = strength / scatter
    log_precision = _digamma(0.5 * strength) - np.log(0.5 * scatter)
    constant = 0.5 * (log_precision - precision * mean * mean - 1 / strength)
    return constant, precision * mean, -0.5 * precision


def _digamma(x: Floats) -> Floats:
    """Within 0.01 from 1 upwards."""
    return np.log(x - 0.5 + 1 / (24 * x - 8))
