"""Parts: the deformable probabilistic index map of the paper's section 6."""

from dataclasses import dataclass

import cv2
import numpy as np

from locus_video.features.looks import Look
from locus_video.features.view import View
from locus_video.geometry import resample
from locus_video.kernels.palette import count_in_cells
from locus_video.model.palette import COMPONENTS
from locus_video.model.pose import Pose
from locus_video.records import Floats, Image

PALETTE_FITS = 2
PRIOR_SHARE = 0.1  # of a part's palette, which is that of the whole object
RAREST = 0.01
BLUR = 1.0  # pixels; an index map has no MRF, so its evidence is pooled instead


@dataclass(frozen=True)
class Parts:
    """`index` (rows, columns, count) is each part's probability on the canonical grid.

    `tokens` (count, depth) is each part's mean token: the class's prior on its features.
    """

    index: Floats
    tokens: Floats

    @property
    def gains(self) -> Floats:
        """What D gains by laying each part over each place."""
        return np.log1p(self.index / RAREST)

    def posterior(
        self,
        pose: Pose,
        view: View,
        components: Image,
        probability: Floats,
        look: Look,
        sharpness: float,
    ) -> Floats:
        """Each part's probability (count, rows, columns) on `view`, given that it is object.

        Every part has its own proportions of the picture's palette (equation 12). `sharpness` is
        the weight of the squared distance to a part's mean token.
        """
        likeness = look.tokens @ self.tokens.T - 0.5 * np.square(self.tokens).sum(axis=1)
        to_patches = np.linalg.inv(look.placement) @ view.placement
        prior = np.log(_planes(pose.lay(pose.bend(self.index), view.placement, view.size)) + RAREST)
        prior += _planes(resample(sharpness * likeness, to_patches, view.size))
        shares = _softmax(prior)
        for _ in range(PALETTE_FITS):
            logs = np.log(_palettes(components, shares * probability))
            pooled = [cv2.GaussianBlur(row.take(components), (7, 7), BLUR) for row in logs]
            shares = _softmax(prior + pooled)
        return shares


def _planes(channels: Floats) -> Floats:
    """NumPy is slow along a short last axis."""
    return np.ascontiguousarray(channels.transpose(2, 0, 1))


def _palettes(components: Image, weights: Floats) -> Floats:
    """(parts, components), each row summing to 1."""
    cell = max(components.shape)
    counts = 1 + np.array([count_in_cells(components, w, cell, COMPONENTS)[0, 0] for w in weights])
    whole = counts.sum(axis=0) / counts.sum()
    own = counts / counts.sum(axis=1, keepdims=True)
    return np.asarray((1 - PRIOR_SHARE) * own + PRIOR_SHARE * whole)


def _softmax(logs: Floats) -> Floats:
    shares = np.exp(logs - logs.max(axis=0))
    return np.asarray(shares / shares.sum(axis=0))
