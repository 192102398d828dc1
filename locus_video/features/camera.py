"""The camera's motion, fitted to dense flow."""

import cv2
import numpy as np

from locus_video.geometry import pixel_grid
from locus_video.records import Floats, Image

SAMPLES_ACROSS = 32
TOLERANCE = 0.002  # of the longer side
STILL = 0.25  # pixels


def fit_camera(flow: Floats) -> Floats:
    """The homography that explains the most of `flow` (rows, columns, 2), counting the rim twice.

    A subject may fill the middle of the picture, but seldom its rim as well.
    """
    side = max(flow.shape[:2])
    step = max(1, side // SAMPLES_ACROSS)
    sampled = np.s_[step // 2 :: step, step // 2 :: step]
    points = pixel_grid(flow.shape[1], flow.shape[0])[sampled]
    pairs = np.dstack([points, points + flow[sampled]])
    rim = np.ones(pairs.shape[:2], bool)
    rim[3:-3, 3:-3] = False
    pairs = np.concatenate([pairs.reshape(-1, 4), pairs[rim]])
    if len(pairs) < 4:
        return np.eye(3)
    camera, _ = cv2.findHomography(
        pairs[:, :2].copy(), pairs[:, 2:].copy(), cv2.RANSAC, TOLERANCE * side, maxIters=60
    )
    return np.eye(3) if camera is None else np.asarray(camera, np.float64)


def camera_flow(camera: Floats, width: int, height: int) -> Floats:
    """The flow that `camera` alone would cause."""
    grid = pixel_grid(width, height)
    return np.asarray(cv2.perspectiveTransform(grid, camera) - grid)


def holds_still(grey: Image, other: Image) -> bool:
    """Whether most of the edges of `grey` lie within a fraction of a pixel of those in `other`."""
    a, b = (cv2.GaussianBlur(picture.astype(np.float32), (3, 3), 0) for picture in (grey, other))
    b *= np.median((a + 1) / (b + 1))
    slope = cv2.magnitude(cv2.Sobel(a, -1, 1, 0), cv2.Sobel(a, -1, 0, 1)) / 8
    edges = slope > max(3.0, np.percentile(slope, 70))
    return not edges.any() or float(np.mean(np.abs(a - b)[edges] < STILL * slope[edges])) > 0.4
