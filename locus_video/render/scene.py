"""A frame and its result, brought to the size at which they are drawn."""

from dataclasses import dataclass

import cv2
import numpy as np

from locus_video.geometry import apply, rescaling, size_of
from locus_video.media.scaling import resized, sampled
from locus_video.records import Floats, Frame, Image, Result, Size, TrackedObject

Region = tuple[slice, slice]


@dataclass(frozen=True)
class Scene:
    """`box` is x, y, width, height around all objects, and empty when there is none.

    `labels` covers only the box, since many scenes are held at once. `objects` are in the source's
    pixels, which `from_source` takes to the scene's.
    """

    frame: Frame
    shot: int
    labels: Image
    box: tuple[int, ...]
    camera: Floats
    objects: tuple[TrackedObject, ...]
    from_source: Floats

    @property
    def image(self) -> Image:
        return self.frame.image

    @property
    def size(self) -> Size:
        return size_of(self.image)

    @property
    def is_empty(self) -> bool:
        return not self.box[2]

    def placed(self, points: Floats) -> Floats:
        """Points (..., 2) of the source, in the scene."""
        return apply(self.from_source, points)

    def region(self, margin: int) -> Region:
        return _widened(self.box, margin)

    def labels_in(self, region: Region) -> Image:
        """The labels over a `region` that holds the box."""
        x, y, width, height = self.box
        labels = np.zeros(self.image[region].shape[:2], np.uint8)
        labels[y - region[0].start :, x - region[1].start :][:height, :width] = self.labels
        return labels

    def mask_in(self, region: Region) -> Image:
        """255 on the objects and 0 elsewhere."""
        return np.asarray(
            cv2.threshold(self.labels_in(region), 0, 255, cv2.THRESH_BINARY)[1], np.uint8
        )


def make_scene(frame: Frame, result: Result, size: Size, grow: int) -> Scene:
    labels, camera = result.labels, result.camera
    if grow:
        labels = _grown(labels, grow)
    scale = rescaling(size_of(labels), size)
    if size != size_of(labels):
        camera = scale @ camera @ np.linalg.inv(scale)
        labels = sampled(labels, size)
        frame = Frame(frame.index, frame.time, resized(frame.image, size))
    box = tuple(cv2.boundingRect(labels))
    in_box = labels[_widened(box, 0)].copy()
    return Scene(frame, result.shot, in_box, box, camera, result.objects, scale)


def _widened(box: tuple[int, ...], margin: int) -> Region:
    x, y, width, height = box
    return np.s_[max(y - margin, 0) : y + height + margin, max(x - margin, 0) : x + width + margin]


def _grown(labels: Image, pixels: int) -> Image:
    region = _widened(tuple(cv2.boundingRect(labels)), pixels)
    old = labels[region]
    distance = cv2.distanceTransform((old == 0).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    nearby = cv2.dilate(old, np.ones((2 * pixels + 1, 2 * pixels + 1), np.uint8))
    grown = labels.copy()
    np.copyto(grown[region], nearby, where=(old == 0) & (distance <= pixels + 0.25))
    return grown
