"""How far a fixed camera has been nudged, judged by the sharpest places of its background."""

import cv2
import numpy as np

from locus_video.geometry import sample
from locus_video.records import Floats, Image, Mask

CELLS_ACROSS = 40
SHARP = 2.0  # levels per pixel
FEWEST = 12
STEPS = 4
NOISE = 2.0  # levels
LEAST = 0.2  # pixels
EXPLAINED = 0.6  # a nudge must leave no more than this share of the median misfit


class Landmarks:
    """The steepest pixel of each cell, so that every part of the picture with detail has a say."""

    def __init__(self, green: Floats, known: Mask) -> None:
        slopes = np.dstack([cv2.Sobel(green, -1, *axis, scale=1 / 8) for axis in ((1, 0), (0, 1))])
        inner = cv2.erode(known.view(np.uint8), np.ones((5, 5), np.uint8), borderValue=0)
        steepness = (np.abs(slopes[..., 0]) + np.abs(slopes[..., 1])) * inner
        side = max(1, min(max(green.shape) // CELLS_ACROSS, *green.shape))
        rows, columns = (length // side for length in green.shape)
        cells = steepness[: rows * side, : columns * side].reshape(rows, side, columns, side)
        within = cells.swapaxes(1, 2).reshape(rows, columns, -1).argmax(axis=2)
        y, x = np.indices((rows, columns)) * side + np.divmod(within, side)
        y, x = (each[steepness[y, x] > SHARP] for each in (y, x))
        self._places = np.dstack([x, y]).astype(np.float32)
        self._levels, self._slopes = green[y, x] + 1, slopes[y, x]

    def nudge(self, image: Image) -> Floats:
        """The shift that leads to their places in `image`, or 0 unless it clearly fits better.

        This is Lucas and Kanade's method, with little weight on what an object has covered.
        """
        shift, misfits = np.zeros(2, np.float32), []
        if len(self._levels) < FEWEST:
            return shift
        for _ in range(STEPS):
            seen = sample(image, self._places + shift)[0, :, 1] + np.float32(1)
            errors = seen / np.median(seen / self._levels) - self._levels
            misfits.append(float(np.median(np.abs(errors))))
            pulls = self._slopes.T / (1 + (errors / (NOISE + 2 * misfits[-1])) ** 2)
            shift -= np.linalg.solve(pulls @ self._slopes + np.eye(2), pulls @ errors)
            if np.hypot(*shift) < LEAST:
                break
        return shift * (misfits[-1] < EXPLAINED * misfits[0])


def shifted(values: np.ndarray, shift: Floats, method: int = cv2.INTER_LINEAR) -> np.ndarray:
    """Each pixel takes the value that lies `shift` away."""
    if not shift.any():
        return values
    matrix, size = np.column_stack([np.eye(2), -shift]), values.shape[1::-1]
    return cv2.warpAffine(values, matrix, size, None, method, cv2.BORDER_REPLICATE)
