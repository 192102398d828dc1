"""Results made from a user's masks instead of by the learner."""

from collections.abc import Generator, Iterable

import cv2
import numpy as np

from locus_video.features.camera import fit_camera
from locus_video.geometry import fit_pixels, rescaling, size_of
from locus_video.media.masks import MaskFolder
from locus_video.media.scaling import sampled, small_grey
from locus_video.records import Floats, Frame, Image, Result, TrackedObject

FLOW_PIXELS = 320 * 180
THINNEST_FLOW = 64  # OpenCV builds no pyramid on a narrow strip


def results_from_masks(
    frames: Iterable[Frame], masks: MaskFolder
) -> Generator[tuple[Frame, Result], None, None]:
    camera = _CameraFollower()
    for frame in frames:
        labels = masks.read(frame.index)
        motion = camera.step(frame.image, labels)
        yield frame, Result(frame.index, frame.time, 0, labels, _objects_in(labels), motion)


def _objects_in(labels: Image) -> tuple[TrackedObject, ...]:
    counts = cv2.calcHist([labels], [0], None, [256], [0, 256]).ravel()
    objects = []
    for number in (np.flatnonzero(counts[1:]) + 1).tolist():
        mask = (labels == number).view(np.uint8)
        x, y, width, height = cv2.boundingRect(mask)
        moments = cv2.moments(mask[y : y + height, x : x + width], binaryImage=True)
        area = moments["m00"]
        center = x + moments["m10"] / area, y + moments["m01"] / area
        objects.append(TrackedObject(number, (x, y, width, height), center, round(area), 1.0))
    return tuple(objects)


class _CameraFollower:
    def __init__(self) -> None:
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(1)
        self._previous: tuple[Image, Image] | None = None

    def step(self, image: Image, labels: Image) -> Floats:
        """The homography from the previous picture's background to this one's."""
        width, height = fit_pixels(size_of(image), FLOW_PIXELS, np.inf)
        size = max(width, THINNEST_FLOW), max(height, THINNEST_FLOW)
        grey = small_grey(image, size)
        previous = self._previous
        self._previous = grey, sampled(labels, size)
        if previous is None:
            return np.eye(3)
        flow = self._flow.calc(previous[0], grey, None)  # type: ignore[call-overload]
        # Scattered flow agrees with no camera, so the fit passes over the objects however large.
        on_object = previous[1] > 0
        scatter = np.random.default_rng(0).uniform(-50, 50, (np.count_nonzero(on_object), 2))
        flow[on_object] = scatter
        to_full = rescaling(size, size_of(image))
        return to_full @ fit_camera(flow) @ np.linalg.inv(to_full)
