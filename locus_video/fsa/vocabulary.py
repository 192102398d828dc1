"""Words: the components of one palette for a whole class, which the histograms count."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from locus_video.features.texture import colour_planes, faded, texture_planes
from locus_video.features.view import View
from locus_video.model.palette import Palette
from locus_video.records import Floats, Image
from locus_video.settings import Features

SAMPLES_PER_WORD = 100
EDGE_LEVELS = 30.0  # what the strongest edge counts, in levels of Lab


@dataclass(frozen=True)
class Vocabulary:
    features: Features
    palette: Palette

    @classmethod
    def fit(cls, views: Sequence[View], features: Features, count: int) -> "Vocabulary":
        samples, random = count * SAMPLES_PER_WORD, np.random.default_rng(0)
        each = 4 * samples // len(views) + 1
        drawn = []
        for view in views:
            planes = _planes(view, features)
            drawn.append(random.choice(planes.reshape(len(planes), -1), each, axis=1))
        return cls(features, Palette.fit(np.hstack(drawn), count, samples))

    def words(self, view: View) -> Image:
        return self.palette.assign(_planes(view, self.features))

    def log_density(self, view: View) -> float:
        """The mean of log p(pixel | its word), less a constant. Vocabularies differ in this."""
        planes = _planes(view, self.features)
        words = self.palette.assign(planes)
        whiten = self.palette.whiten[words]
        offsets = np.einsum("yxij,yxj->yxi", whiten, cv2.merge(list(planes)) - self.means[words])
        return float((np.log(whiten.diagonal(0, 2, 3)) - 0.5 * offsets**2).sum(axis=2).mean())

    @property
    def means(self) -> Floats:
        return self.palette.means

    def colours(self, histograms: Floats) -> Image:
        """The mean RGB of each of `histograms` (n, words)."""
        lab = (histograms @ self.means[:, :3]).clip(0, 255).astype(np.uint8)
        return np.asarray(cv2.cvtColor(lab[None], cv2.COLOR_LAB2RGB)[0], np.uint8)


def depth_of(features: Features) -> int:
    """How many measurements a word stands for."""
    return len(_planes(View(np.zeros((1, 1, 3), np.uint8), (0, 0, 1, 1), (1, 1)), features))


def _planes(view: View, features: Features) -> Floats:
    """Lab comes first in both."""
    planes = faded(texture_planes(view.lab)) if features == "texture" else colour_planes(view.lab)
    return np.concatenate([planes, EDGE_LEVELS * view.edges[None]])
