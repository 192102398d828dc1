"""Fills what no frame showed with a smooth blend of its surroundings."""

import cv2
import numpy as np

from locus_video.geometry import size_of
from locus_video.records import Floats, Image


def smooth_fill(image: Image, unknown: Image) -> Image:
    """Return `image` with colours spread into the places where `unknown` is 255.

    This is push-pull interpolation (Gortler et al. 1996), which unlike `cv2.inpaint` changes
    little from frame to frame. Give it a small picture.
    """
    weighted = cv2.cvtColor(image, cv2.COLOR_RGB2RGBA).astype(np.float32)
    weighted *= (255 - unknown)[..., None] * np.float32(1 / 255**2)
    filled = _filled(weighted)
    colours = filled[..., :3] / np.maximum(filled[..., 3:], 1e-9)
    return np.asarray(cv2.convertScaleAbs(colours, alpha=255), np.uint8)


def _filled(weighted: Floats) -> Floats:
    """The last channel is how well each pixel is known, and the others are multiplied by it."""
    if max(weighted.shape[:2]) == 1:
        return weighted
    coarse = np.asarray(cv2.pyrDown(weighted), np.float32)
    # A coarse pixel that is half known is known well enough.
    coarse /= np.maximum(coarse[..., 3:], 0.5)
    spread = cv2.pyrUp(_filled(coarse), dstsize=size_of(weighted))
    return weighted + (1 - weighted[..., 3:]) * spread
