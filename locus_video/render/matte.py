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

    def lay_over(self, canvas: Image) -> None:
        lay_over(canvas, self.region[1].start, self.region[0].start, self.colour, self.alpha)


def cut_out(scene: Scene) -> Cutout:
    band = max(2, round(min(scene.size) / PIXELS_PER_BAND_PIXEL))
    reach = band + 1
    region = scene.region(band + 2 * reach)
    inside = scene.mask_in(region)
    depth = np.asarray(cv2.blur(inside, (2 * band + 1, 2 * band + 1)), np.uint8)
    window = 2 * ((band + 1) // 2) + 1
    alpha = np.asarray(cv2.GaussianBlur(inside, (window, window), 0), np.uint8)
    colour = unmix_edges(np.ascontiguousarray(scene.image[region]), inside, depth, alpha, reach)
    return Cutout(region, colour, alpha)
