"""The camera's motion, fitted to dense flow."""

import cv2
import numpy as np

from locus_video.geometry import pixel_grid
from locus_video.records import Floats, Image

SAMPLES_ACROSS = 32
TOLERANCE = 0.002  # of the longer side
CELLS = 12, 8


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


def still_share(grey: Image, other: Image) -> float:
    """The share of the picture's cells with detail in which that detail has not moved at all."""
    a, b = (cv2.GaussianBlur(picture.astype(np.float32), (3, 3), 0) for picture in (grey, other))
    b *= np.median((a + 1) / (b + 1))
    a, b = a - cv2.blur(a, (7, 7)), b - cv2.blur(b, (7, 7))

    def per_cell(values: Floats) -> Floats:
        return cv2.resize(values * values, CELLS, interpolation=cv2.INTER_AREA)

    detail, misfit = per_cell(a) + per_cell(b), per_cell(a - b)
    shifted = [per_cell(a - np.roll(b, step, axis)) for step in (1, -1) for axis in (0, 1)]
    still = (misfit <= np.minimum.reduce(shifted)) & (misfit < 0.3 * detail)
    return float(still[detail > 1].mean()) if (detail > 1).any() else 1.0
