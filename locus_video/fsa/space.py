"""A learned shape space, for looking at and drawing from."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from locus_video.fsa.model import FactoredModel
from locus_video.records import Floats, Image, Size


@dataclass(frozen=True)
class Sample:
    """A draw from the model: its `latent` vector, and its `part_map` as `ShapeSpace` gives it.

    In `image`, each layer has the mean colour of the appearance class that it drew.
    """

    latent: Floats
    part_map: Image
    image: Image


class ShapeSpace:
    """The shapes of an FSA class. Latent vectors are standard normal under the model."""

    def __init__(self, model: FactoredModel) -> None:
        self._model = model

    @property
    def dimensions(self) -> int:
        """In order of their effect on the outline, but a video's first two hold its loop."""
        return self._model.shapes.dimensions

    @property
    def parts(self) -> int:
        return self._model.shapes.parts

    @property
    def size(self) -> Size:
        """The width and height of the maps."""
        return self._model.pose_size

    @property
    def latents(self) -> Floats:
        """(pictures, dimensions): of the pictures that the class was learned from, in order."""
        return self._model.latents.copy()

    @property
    def in_sequence(self) -> bool:
        """Whether those pictures were frames of a video."""
        return self._model.in_sequence

    def probabilities(self, latent: ArrayLike) -> Floats:
        """(rows, columns, 1 + parts): that of the background, then of each part."""
        latent = np.asarray(latent, float)
        if latent.shape != (self.dimensions,) or not np.isfinite(latent).all():
            raise ValueError(f"A latent vector of this model is {self.dimensions} finite numbers.")
        return np.dstack([cv2.resize(p, self.size) for p in self._model.shapes.shares(latent)])

    def part_map(self, latent: ArrayLike) -> Image:
        """0 where the background is likelier than the object, else the likeliest part from 1."""
        layers = self.probabilities(latent)
        return ((layers[..., 1:].argmax(axis=2) + 1) * (layers[..., 0] < 0.5)).astype(np.uint8)

    def sample(self, count: int, seed: int = 0) -> list[Sample]:
        random, histograms = np.random.default_rng(seed), self._model.histograms
        samples = []
        for _ in range(count):
            latent = random.standard_normal(self.dimensions)
            words = histograms.drawn(histograms.chances, random)
            image = self.probabilities(latent) @ self._model.vocabulary.colours(words)
            samples.append(Sample(latent, self.part_map(latent), image.astype(np.uint8)))
        return samples
