"""A fixed camera's background: each pixel's colour, its noise, and how often it was seen."""

from collections.abc import Sequence

import cv2
import numpy as np

from locus_video.features.view import View, crop, shrink
from locus_video.geometry import size_of
from locus_video.kernels.still import absorb, departure, dimming, typical_colours
from locus_video.model.nudge import Landmarks, shifted
from locus_video.model.shade import Shade
from locus_video.records import Floats, Image, Mask

SEEN = 4  # the channel that counts samples
MEMORY = 20.0  # samples
NOISE_FLOOR = 2.0  # levels
DARKEST_SHADE = 0.6
TINT, SHADED = 0.15, 0.4  # how far a cast shadow may change the colour; its change, out of 1
SAME_LIGHT = 1.06  # a ratio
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
        self._shade: Shade = Shade(earlier._shade if earlier else None)
        self._landmarks, self._absorbed = self._find_landmarks(), 0
        self._nudge = np.zeros(2)
        for sample in samples:
            self._study_shade(sample, self._gain(sample))

    def change(self, image: Image) -> Floats:
        """How far each pixel is from the plate. At 1, both layers are equally likely.

        The other methods take the camera to be where it was for this `image`.
        """
        self._nudge = self._landmarks.nudge(image)
        image = shifted(image, self._nudge, cv2.INTER_CUBIC)  # blur would be change
        gain = self._gain(image)
        distance = self._departure(image, gain)
        if self._shade:
            light = dimming(self._pixels, image, gain, distance > THRESHOLD, TINT)
            distance[self._shade.cast(light)] = SHADED * THRESHOLD
        return shifted(cv2.blur(distance, (3, 3)) / THRESHOLD, -self._nudge)

    @staticmethod
    def odds(change: Floats, view: View) -> Floats:
        seen = shrink(crop(change, view.box), view.size)
        return np.clip(SLOPE * np.log(seen + 1e-3), LOWEST, HIGHEST)

    def absorb(self, image: Image, covered: Mask) -> None:
        image = shifted(image, self._nudge, cv2.INTER_CUBIC)
        gain = self._gain(image)
        light = self._study_shade(image, gain)
        if self._shade:
            covered = covered | self._shade.cast(light)
        absorb(self._pixels, image, covered, gain, MEMORY)
        self._absorbed += 1
        if self._absorbed % MEMORY == 0:
            self._landmarks = self._find_landmarks()

    def view(self, like: View) -> tuple[View, Mask]:
        """The plate's colours in a view, and where it knows them."""
        pixels = shrink(shifted(crop(self._pixels, like.box), -self._nudge), like.size)
        colours = np.asarray(cv2.convertScaleAbs(pixels[..., :3]), np.uint8)
        return View(colours, like.box, like.whole), pixels[..., SEEN] >= 1

    def forget(self, view: View, where: Mask) -> None:
        part = crop(self._pixels, view.box)
        part[cv2.resize(where.view(np.uint8), part.shape[1::-1]) > 0, SEEN] = 0

    def _departure(self, image: Image, gain: float) -> Floats:
        return departure(self._pixels, image, gain, NOISE_FLOOR, DARKEST_SHADE, THRESHOLD)

    def _study_shade(self, image: Image, gain: float) -> Floats:
        changed = self._departure(image, gain) > THRESHOLD
        light = dimming(self._pixels, image, gain, changed, TINT)
        self._shade.learn(self._pixels, image, changed, light)
        return light

    def _find_landmarks(self) -> Landmarks:
        return Landmarks(self._pixels[..., 1].copy(), self._pixels[..., SEEN] > 0)

    def _gain(self, image: Image) -> float:
        """The change of exposure since the plate last absorbed a frame.

        A passer-by and their shadow may dim most of the picture, but exposure changes all of it.
        """
        known = self._pixels[::12, ::12]
        ratios = (image[::12, ::12].sum(axis=2) + 1.0) / (known[..., :3].sum(axis=2) + 1)
        ratios = ratios[known[..., SEEN] > 0]
        if not len(ratios):
            return 1.0
        ratios.sort()
        least = np.clip(1.0, *ratios[[len(ratios) // 5, 4 * len(ratios) // 5]])
        first, last = np.searchsorted(ratios, [least / SAME_LIGHT, least * SAME_LIGHT])
        return float(ratios[(first + last) // 2]) if last > first else 1.0
