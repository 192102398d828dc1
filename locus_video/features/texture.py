"""The spaces in which a palette is fitted: colour, or the paper's 17 texture filters."""

import cv2
import numpy as np

from locus_video.records import Floats, Image


def colour_planes(lab: Image) -> Floats:
    """(3, rows, columns)"""
    return np.ascontiguousarray(lab.transpose(2, 0, 1), np.float32)


def texture_planes(lab: Image) -> Floats:
    """(17, rows, columns): Gaussians of L, a and b, then Laplacians and slopes of L.

    Derivatives are multiplied by their scale, so that all responses are in 8-bit levels.
    """
    colours = lab.astype(np.float32)
    blurred = {sigma: cv2.split(cv2.GaussianBlur(colours, (0, 0), sigma)) for sigma in (1, 2, 4)}
    planes = [plane for three in blurred.values() for plane in three]
    light = {sigma: three[0] for sigma, three in blurred.items()}
    light[8] = cv2.GaussianBlur(light[4], (0, 0), 48**0.5)
    planes += [cv2.Laplacian(plane, -1, scale=sigma**2) for sigma, plane in light.items()]
    for sigma in (2, 4):
        planes += [cv2.Sobel(light[sigma], -1, x, 1 - x, scale=sigma / 8) for x in (0, 1)]
    return np.stack(planes)


def faded(planes: Floats) -> Floats:
    """Texture planes, each weighed by 1 / sigma. Wide filters would put a halo on a palette."""
    sigmas = np.array([1, 1, 1, 2, 2, 2, 4, 4, 4, 1, 2, 4, 8, 2, 2, 4, 4], np.float32)
    return planes / sigmas[:, None, None]
