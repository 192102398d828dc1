"""One picture of a shot's background, put together from a few of its frames."""

from dataclasses import dataclass

import cv2
import numpy as np

from locus_video.geometry import apply, fit_pixels, rescaling, size_of, usable_camera
from locus_video.media.scaling import resized, sampled
from locus_video.records import Floats, Image, Size
from locus_video.render.inpaint import smooth_fill
from locus_video.spacing import Thinned

TILE_PIXELS, PANORAMA_PIXELS = 800 * 450, 1400 * 600
MOST_TILES = 24
SEAM_COST = 4  # how many times clearer a frame must show a place to take it over
MARGIN = 1 / 40  # of the shorter side, for shadows and the masks' errors


@dataclass(frozen=True)
class _Tile:
    image: Image
    objects: Image
    to_ground: Floats


class Panorama:
    """The ground's coordinates are the pixels of the shot's first frame.

    Frames are placed by shift, turn and zoom alone: chained homographies explode in a long pan.
    """

    def __init__(self) -> None:
        self.to_ground: Floats = np.eye(3)
        self._tiles: Thinned[_Tile] = Thinned(MOST_TILES)

    def add(self, image: Image, labels: Image, camera: Floats) -> None:
        moved = self.to_ground @ _way_back(usable_camera(camera), size_of(image))
        if 1e-3 < np.linalg.det(moved) < 1e3:
            self.to_ground = moved
        self._tiles.offer(lambda: self._tile(image, labels))

    def _tile(self, image: Image, labels: Image) -> _Tile:
        small = fit_pixels(size_of(image), TILE_PIXELS)
        to_ground = self.to_ground @ rescaling(small, size_of(image))
        return _Tile(resized(image, small), sampled(labels, small), to_ground)

    def picture(self) -> tuple[Image, Floats]:
        """Return the picture, and the matrix from the ground to it.

        A pixel comes from the frame in which it is far from the objects and the border.
        """
        tiles = self._tiles.items
        corners = np.vstack([apply(t.to_ground, _corners(size_of(t.image))) for t in tiles])
        low, extent = corners.min(axis=0), np.ptp(corners, axis=0) + 1
        size = fit_pixels(extent, PANORAMA_PIXELS, 1 / np.hypot(*tiles[0].to_ground[0, :2]))
        zoom = size[0] / extent[0]
        from_ground = np.array([[zoom, 0, -zoom * low[0]], [0, zoom, -zoom * low[1]], [0, 0, 1]])

        picture, best = np.zeros((*size[::-1], 3), np.uint8), np.zeros(size[::-1], np.float32)
        for tile in tiles:
            matrix = (from_ground @ tile.to_ground)[:2]
            worth = cv2.warpAffine(_clearance(tile.objects), matrix, size, flags=cv2.INTER_NEAREST)
            warped = cv2.warpAffine(tile.image, matrix, size, borderMode=cv2.BORDER_REPLICATE)
            is_better = worth > SEAM_COST * best
            cv2.copyTo(warped, is_better.view(np.uint8), picture)
            np.copyto(best, worth, where=is_better)
        hidden = (best > 0) & (best < 1)
        if hidden.any():
            picture[hidden] = smooth_fill(picture, (best < 1) * np.uint8(255))[hidden]
        return picture, from_ground


def _clearance(objects: Image) -> Floats:
    """The distance to an object or the border: 1 or more on the background, a half on objects."""
    side = 2 * round(MARGIN * min(objects.shape)) + 1
    clear = np.pad(cv2.dilate(objects, np.ones((side, side), np.uint8)) == 0, 1)
    distance = cv2.distanceTransform(clear.view(np.uint8), cv2.DIST_C, 3)
    return np.maximum(distance[1:-1, 1:-1], 0.5)


def _corners(size: Size) -> Floats:
    return np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float) * np.subtract(size, 1)


def _way_back(camera: Floats, size: Size) -> Floats:
    """The similarity that best undoes `camera`."""
    corners = _corners(size)
    before, after = corners @ (1, 1j), cv2.perspectiveTransform(corners[None], camera)[0] @ (1, 1j)
    turn = np.vdot(after - after.mean(), before) / (4 * after.var())
    shift = before.mean() - turn * after.mean()
    rows = [turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag], [0, 0, 1]
    return np.array(rows)
