"""How far each pixel's colour is cut off from the picture's border."""

import cv2
import numpy as np

from locus_video.kernels.barrier import barrier_distance
from locus_video.records import Floats, Image

CHANNEL_WEIGHTS = 1, 2, 2  # L, a, b
SATURATION = 0.5  # of the contrast of the most distinct moving pixels


def enclosure(image: Image, motion: Floats) -> Floats:
    """From 0 to 1. Sky, water and road reach the border without crossing an edge."""
    lab = cv2.GaussianBlur(cv2.cvtColor(image, cv2.COLOR_RGB2LAB), (3, 3), 0).astype(np.float32)
    barriers = [barrier_distance(plane, 3) for plane in cv2.split(lab)]
    distance = np.tensordot(np.array(CHANNEL_WEIGHTS, np.float32), barriers, 1)
    top = np.percentile(distance[motion >= 0.4 * motion.max()], 90)
    return np.clip(distance / np.float32(SATURATION * top + 1), 0, 1)
