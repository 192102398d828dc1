"""A fixed camera's background: each pixel's colour, its noise, and how often it was seen."""

from collections.abc import Sequence

import cv2
import numpy as np

from locus_video.features.view import View, crop, shrink
from locus_video.geometry import size_of
from locus_video.kernels.still import absorb, departure, typical_colours
from locus_video.records import Floats, Image, Mask

SEEN = 4  # the channel that counts samples
MEMORY = 20.0  # samples
NOISE_FLOOR = 2.0  # levels
DARKEST_SHADE = 0.6
THRESHOLD = 3.0  # in units of noise
SLOPE, LOWEST, HIGHEST = 3.0, -3.0, 4.0  # log-odds per e-fold of distance, and their limits


class Plate:
    def __init__(
        self, samples: Sequence[Image], covered: Sequence[Mask], earlier: "Plate | None" = None
    ) -> None:
        """Where objects have `covered` every sample, only an `earlier` plate knows."""
        self._pixels: Floats = typical_colours(np.stack(samples), ~np.stack(covered))
        if earlier:
            np.copyto(self._pixels, earlier._pixels, where=self._pixels[..., SEEN, None] == 0)
        self.size = size_of(self._pixels)

    def change(self, image: Image) -> Floats:
        """How far each pixel is from the plate. At 1, both layers are equally likely."""
        distance = departure(self._pixels, image, self._gain(image), NOISE_FLOOR, DARKEST_SHADE)
        distance[self._pixels[..., SEEN] == 0] = THRESHOLD
        return np.asarray(cv2.blur(distance, (3, 3)) / THRESHOLD)

    @staticmethod
    def odds(change: Floats, view: View) -> Floats:
        seen = shrink(crop(change, view.box), view.size)
        return np.clip(SLOPE * np.log(seen + 1e-3), LOWEST, HIGHEST)

    def absorb(self, image: Image, covered: Mask) -> None:
        absorb(self._pixels, image, covered, self._gain(image), MEMORY)

    def view(self, like: View) -> tuple[View, Mask]:
        """The plate's colours in a view, and where it knows them."""
        pixels = shrink(crop(self._pixels, like.box), like.size)
        colours = np.asarray(cv2.convertScaleAbs(pixels[..., :3]), np.uint8)
        return View(colours, like.box, like.whole), pixels[..., SEEN] >= 1

    def forget(self, view: View, where: Mask) -> None:
        part = crop(self._pixels, view.box)
        part[cv2.resize(where.view(np.uint8), part.shape[1::-1]) > 0, SEEN] = 0

    def _gain(self, image: Image) -> float:
        """The change of exposure since the plate last absorbed a frame."""
        known = self._pixels[::12, ::12]
        ratios = (image[::12, ::12].sum(axis=2) + 1.0) / (known[..., :3].sum(axis=2) + 1)
        ratios = ratios[known[..., SEEN] > 0]
        return float(np.median(ratios)) if len(ratios) else 1.0
