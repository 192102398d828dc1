"""Cuts the objects out with a soft edge that holds none of the background's colour."""

from dataclasses import dataclass

import cv2
import numpy as np

from locus_video.kernels.matte import lay_over, unmix_edges
from locus_video.records import Image
from locus_video.render.scene import Region, Scene

PIXELS_PER_BAND_PIXEL = 240  # of the shorter side


@dataclass(frozen=True)
class Cutout:
    """Straight colour and alpha within `region` of the picture; alpha is 0 elsewhere."""

    region: Region
    colour: Image
    alpha: Image

    @property
    def corner(self) -> tuple[int, int]:
        return self.region[1].start, self.region[0].start

    def over(self, picture: Image) -> Image:
        """The `region` of `picture`, with the objects on it."""
        part = picture[self.region].copy()
        lay_over(part, 0, 0, self.colour, self.alpha)
        return part


def cut_outs(scene: Scene) -> list[Cutout]:
    """One for each group of objects. Their regions do not overlap."""
    band = max(2, round(min(scene.size) / PIXELS_PER_BAND_PIXEL))
    reach = band + 1
    margin = band + 2 * reach
    cutouts = []
    for part in scene.parts(margin):
        region = part.region(margin)
        inside = part.mask_in(region)
        depth = np.asarray(cv2.blur(inside, (2 * band + 1, 2 * band + 1)), np.uint8)
        window = 2 * ((band + 1) // 2) + 1
        alpha = np.asarray(cv2.GaussianBlur(inside, (window, window), 0), np.uint8)
        colour = scene.image[region].copy()
        cell = band.bit_length() - 1
        means = np.full(((inside.shape[1] >> cell) + 1, 2, 6), -1, np.float32)
        corner = region[1].start, region[0].start
        unmix_edges(scene.image, *corner, inside, depth, reach, cell, means, colour, alpha)
        cutouts.append(Cutout(region, colour, alpha))
    return cutouts
