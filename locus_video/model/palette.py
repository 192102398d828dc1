"""The palette (equation 7): Gaussian components shared by both layers, in differing proportions."""

from dataclasses import dataclass

import cv2
import numpy as np

from locus_video.geometry import pixel_grid, size_of
from locus_video.kernels.palette import (
    component_moments,
    count_in_cells,
    likeliest_component,
    read_cells,
)
from locus_video.records import Floats, Image

COMPONENTS = 32
SAMPLES = 3000
NOISE = 2.0  # no component is tighter than this many levels
PRIOR_SHARE = 0.05
RAREST = 0.002


@dataclass(frozen=True)
class Palette:
    """`means` (k, d) and `whiten` (k, d, d), the inverse Cholesky factor of each covariance."""

    means: Floats
    whiten: Floats

    @classmethod
    def fit(cls, planes: Floats, count: int = COMPONENTS, samples: int = SAMPLES) -> "Palette":
        """Hard EM on a sample of `planes` (d, ...)."""
        flat = planes.reshape(len(planes), -1)
        picks = np.random.default_rng(0).integers(flat.shape[1], size=samples)
        points = flat.take(picks, axis=1)
        palette = cls._seed(points, count)
        for _ in range(4):
            palette = palette._refit(points)
        return palette

    @classmethod
    def _seed(cls, points: Floats, count: int) -> "Palette":
        """Spread the means as k-means++ does, so that a rare colour gets its own component."""
        chosen, distance = [], np.full(points.shape[1], 1e12)
        for draw in np.random.default_rng(0).random(count):
            total = np.cumsum(distance)
            chosen.append(points[:, np.searchsorted(total, draw * total[-1])])
            distance = np.minimum(distance, ((points - chosen[-1][:, None]) ** 2).sum(axis=0))
        round_ones = np.tile(np.eye(len(points), dtype=np.float32), (len(chosen), 1, 1))
        return cls(np.array(chosen), round_ones)

    def _refit(self, points: Floats) -> "Palette":
        depth = len(points)
        moments = component_moments(points, self.assign(points), len(self.means))
        # A component that lost its pixels restarts on one.
        empty = np.flatnonzero(moments[:, 0, 0] < 1)
        moments[empty] = component_moments(
            points[:, : len(empty)].copy(), np.arange(len(empty), dtype=np.uint8), len(empty)
        )
        moments /= moments[:, :1, :1]
        means = moments[:, 0, 1:]
        covariances = moments[:, 1:, 1:] - means[:, :, None] * means[:, None, :]
        factors = np.linalg.cholesky(covariances + NOISE**2 * np.eye(depth))
        return Palette(means.astype(np.float32), np.linalg.inv(factors).astype(np.float32))

    def assign(self, planes: Floats) -> Image:
        """The likeliest component of each pixel of `planes` (d, ...)."""
        offsets = -2 * np.log(np.diagonal(self.whiten, axis1=1, axis2=2)).sum(axis=1)
        flat = planes.reshape(len(planes), -1)
        return likeliest_component(flat, self.means, self.whiten, offsets).reshape(planes.shape[1:])


@dataclass(frozen=True)
class Proportions:
    """Per square `cell` and component, the log-ratio of the two layers' proportions."""

    ratios: Floats
    cell: int

    @classmethod
    def fit(cls, components: Image, probability: Floats, reach: float) -> "Proportions":
        """Count nearby, under a Dirichlet prior from the layer's proportions in the whole view."""
        cell, layers = _counted(components, probability, reach)
        logs = []
        for counts in layers:
            overall = counts.sum(axis=(0, 1)) + 1 / cell**2
            counts += PRIOR_SHARE * overall / overall.sum()
            logs.append(np.log(counts / counts.sum(axis=2, keepdims=True) + RAREST))
        return cls(logs[0] - logs[1], cell)

    @classmethod
    def with_layer_sizes(
        cls, components: Image, probability: Floats, reach: float
    ) -> "Proportions":
        """The log-odds of object given a component and a place, for use in another picture."""
        cell, (inside, outside) = _counted(components, probability, reach)
        return cls(np.log((inside + RAREST) / (outside + RAREST)), cell)

    def odds(self, components: Image, places: Floats | None = None) -> Floats:
        """Each pixel's log-ratio. `places` lead another picture's pixels to the fitted one."""
        places = pixel_grid(*size_of(components)) if places is None else places.view()
        places.flags.writeable = False  # as the grid is, or the kernel would compile twice
        return read_cells(self.ratios, components, places, self.cell)


def _counted(components: Image, probability: Floats, reach: float) -> tuple[int, list[Floats]]:
    """The side of a cell, and for each layer the share of nearby pixels in each component."""
    cell = max(2, round(reach * components.size**0.5))
    layers = (
        count_in_cells(components, weights, cell, COMPONENTS)
        for weights in (probability, 1 - probability)
    )
    return cell, [
        cv2.GaussianBlur(counts, (5, 5), 1.0).reshape(counts.shape) / cell**2 for counts in layers
    ]
