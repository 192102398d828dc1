"""Dense flow between frames, and the part of it that the camera does not explain."""

from dataclasses import dataclass

import cv2
import numpy as np

from locus_video.features.camera import camera_flow, fit_camera
from locus_video.features.view import crop, shrink
from locus_video.geometry import Box, fit_pixels, onto_box, pixel_grid, sample, size_of, whole_box
from locus_video.kernels.barrier import barrier_distance
from locus_video.kernels.reverse import reverse_flow
from locus_video.records import Floats, Image

FLOW_PIXELS = 208 * 117
SMALLEST_SIDE = 24  # DIS needs room for its patches
PATCH_STRIDE, DESCENTS, REFINEMENTS = 6, 8, 1
BAR_LEVEL = 6  # black bars are no brighter than this


@dataclass(frozen=True)
class Step:
    """The motion from one frame to a neighbour, on the flow grid and in its pixels.

    `own` is the speed of each pixel's own motion, beyond the camera's.
    """

    flow: Floats
    camera: Floats
    own: Floats

    def fetch(self, values: np.ndarray) -> np.ndarray:
        """The neighbour's `values`, at the pixels of this frame that show the same thing."""
        return sample(values, pixel_grid(*size_of(self.flow)) + self.flow)

    def reversed(self) -> "Step":
        """The step from the neighbour to this frame. Where pixels collide, a mover is in front."""
        camera = np.linalg.inv(self.camera)
        flow, own = camera_flow(camera, *size_of(self.flow)), np.zeros_like(self.own)
        reverse_flow(flow, own, self.flow, self.own)
        return Step(flow, camera, own)

    def fetch_by_camera(self, values: np.ndarray) -> np.ndarray:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        size = size_of(values)
        return cv2.warpPerspective(values, self.camera, size, None, flags, cv2.BORDER_REPLICATE)


class FlowMeter:
    def __init__(self) -> None:
        self._size = 0, 0

    def step(self, grey: Image, other: Image, inner: Box) -> Step:
        """Measure inside `inner`. The bars around it are taken to move with the camera."""
        grey_part, other_part = crop(grey, inner).copy(), crop(other, inner).copy()
        size = size_of(grey_part)
        if size != self._size:  # DIS adapts its own settings to the first size that it meets
            self._size, self._dis = size, cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
            self._dis.setFinestScale(0)
            self._dis.setVariationalRefinementIterations(REFINEMENTS)
            self._dis.setPatchStride(PATCH_STRIDE)
            self._dis.setGradientDescentIterations(DESCENTS)
        measured = self._dis.calc(grey_part, other_part, None)  # type: ignore[call-overload]
        placement = onto_box(size, inner)
        camera = placement @ fit_camera(measured) @ np.linalg.inv(placement)
        flow, own = camera_flow(camera, *size_of(grey)), np.zeros(grey.shape, np.float32)
        # Parallax changes smoothly or reaches the border; an object's flow is an island.
        enclosed = _length(cv2.merge([barrier_distance(part, 3) for part in cv2.split(measured)]))
        crop(own, inner)[:] = np.sqrt(_length(measured - crop(flow, inner)) * enclosed)
        crop(flow, inner)[:] = measured
        return Step(flow, camera, own)


def flow_picture(image: Image) -> Image:
    width, height = fit_pixels(size_of(image), FLOW_PIXELS, np.inf)
    size = max(width, SMALLEST_SIDE), max(height, SMALLEST_SIDE)
    return np.asarray(cv2.cvtColor(shrink(image, size), cv2.COLOR_RGB2GRAY), np.uint8)


def inside_bars(grey: Image) -> Box:
    """The picture without its letterbox or pillarbox. Bars come in opposite pairs."""
    lit = grey > BAR_LEVEL
    bars = []
    for axis in (0, 1):
        lines = lit.mean(axis=axis) > 0.25  # a subtitle or logo may lie in a bar
        width = int(min(lines.argmax(), lines[::-1].argmax()))
        bars.append(width + 1 if width else 0)  # the next line is part bar
    box = bars[0], bars[1], grey.shape[1] - bars[0], grey.shape[0] - bars[1]
    roomy = min(box[2] - box[0], box[3] - box[1]) >= SMALLEST_SIDE
    return box if roomy else whole_box(size_of(grey))


def _length(vectors: Floats) -> Floats:
    """Not `cv2.magnitude`, whose last bit differs from run to run."""
    x, y = cv2.split(np.square(vectors))
    return np.sqrt(x + y)
