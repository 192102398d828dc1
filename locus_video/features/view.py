"""A window on a picture, at the scale at which the sweep works, with its per-pixel features."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from locus_video.geometry import Box, fit_pixels, onto_box, resample, rescaling, size_of
from locus_video.records import Floats, Image, Size


@dataclass(frozen=True)
class View:
    """`rgb` shows `box` of a picture whose size is `whole`."""

    rgb: Image
    box: Box
    whole: Size

    @classmethod
    def of(cls, image: Image, box: Box, pixels: float, enlarge: float = 1.0) -> "View":
        """The part of `image` in `box`, scaled to `pixels` pixels but by `enlarge` at most."""
        part = crop(image, box)
        return cls(shrink(part, fit_pixels(size_of(part), pixels, enlarge)), box, size_of(image))

    @property
    def size(self) -> Size:
        return size_of(self.rgb)

    @cached_property
    def placement(self) -> Floats:
        """Takes the view's pixels to the picture's."""
        return onto_box(self.size, self.box)

    @cached_property
    def lab(self) -> Image:
        return np.asarray(cv2.cvtColor(self.rgb, cv2.COLOR_RGB2LAB), np.uint8)

    @cached_property
    def edges(self) -> Floats:
        """Canny's gradient magnitude before thinning, compressed into 0..1."""
        smooth = cv2.GaussianBlur(cv2.extractChannel(self.lab, 0), (5, 5), 1.0)
        across, down = cv2.Sobel(smooth, cv2.CV_32F, 1, 0), cv2.Sobel(smooth, cv2.CV_32F, 0, 1)
        strength = np.sqrt(across * across + down * down)  # cv2.magnitude is not repeatable
        return np.asarray(strength / (strength + 60))

    def onto(self, grid: np.ndarray) -> Floats:
        """Takes the view's pixels to those of a `grid` that spans the whole picture."""
        return rescaling(self.whole, size_of(grid)) @ self.placement

    def read(self, grid: Floats) -> Floats:
        """This view's part of a `grid` that spans the whole picture."""
        return resample(grid, self.onto(grid), self.size)


def crop(image: np.ndarray, box: Box) -> np.ndarray:
    left, top, right, bottom = map(int, box)
    return image[top:bottom, left:right]


def brightened(image: Image, gain: float) -> Image:
    return np.asarray(cv2.convertScaleAbs(image, alpha=gain), np.uint8)


def shrink(image: np.ndarray, size: Size) -> np.ndarray:
    """Halve while possible, then interpolate: near to area averaging, and much quicker."""
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        half = image.shape[1] // 2, image.shape[0] // 2
        image = cv2.resize(image, half, interpolation=cv2.INTER_LINEAR)
    return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)
