"""A frame and its result, brought to the size at which they are drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from locus_video.geometry import apply, rescaling, size_of
from locus_video.media.scaling import resized, sampled
from locus_video.records import Floats, Frame, Image, Result, Size, TrackedObject

Region = tuple[slice, slice]


@dataclass(frozen=True)
class Scene:
    """`box` is x, y, width, height around all objects, and empty when there is none.

    `labels` covers only the box. `objects` are in the source's pixels, which `from_source` takes to
    the scene's.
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
        """The box and `margin` pixels or one more, so that it cuts through no cell of 2x2."""
        rows, columns = (
            slice(side.start & -2, side.stop + 1 & -2) for side in widened(self.box, margin)
        )
        return rows, columns

    def parts(self, margin: int) -> list["Scene"]:
        """Scenes that share out the labels from left to right, and whose regions lie apart."""
        if self.is_empty:
            return []
        columns = np.flatnonzero(self.labels.max(axis=0))
        parts = []
        for run in np.split(columns, np.flatnonzero(np.diff(columns) > 2 * margin + 2) + 1):
            strip = self.labels[:, run[0] : run[-1] + 1]
            _, top, width, height = cv2.boundingRect(strip)
            box = self.box[0] + int(run[0]), self.box[1] + top, width, height
            parts.append(replace(self, labels=strip[top : top + height], box=box))
        return parts

    def cells(self, margin: int) -> tuple[Region, Image]:
        """The region, counted in cells of 2x2 pixels, and 255 on those that hold some object."""
        if self.is_empty:
            return np.s_[0:0, 0:0], self.labels
        rows, columns = region = self.region(2 * margin)
        mask = self.mask_in(region)
        width, height = (mask.shape[1] + 1) // 2, (mask.shape[0] + 1) // 2
        box = columns.start // 2, rows.start // 2, width, height
        halved = cv2.resize(mask, (width, height), interpolation=cv2.INTER_AREA)
        return widened(box, 0), _nonzero(np.asarray(halved, np.uint8))

    def labels_in(self, region: Region) -> Image:
        """The labels over a `region` that holds the box."""
        x, y, width, height = self.box
        labels = np.zeros(self.image[region].shape[:2], np.uint8)
        labels[y - region[0].start :, x - region[1].start :][:height, :width] = self.labels
        return labels

    def mask_in(self, region: Region) -> Image:
        """255 on the objects and 0 elsewhere."""
        return _nonzero(self.labels_in(region))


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
    in_box = labels[widened(box, 0)]
    return Scene(frame, result.shot, in_box, box, camera, result.objects, scale)


def _nonzero(levels: Image) -> Image:
    return np.asarray(cv2.threshold(levels, 0, 255, cv2.THRESH_BINARY)[1], np.uint8)


def widened(box: Sequence[int], margin: int) -> Region:
    x, y, width, height = box
    return np.s_[max(y - margin, 0) : y + height + margin, max(x - margin, 0) : x + width + margin]


def _grown(labels: Image, pixels: int) -> Image:
    region = widened(cv2.boundingRect(labels), pixels)
    old = labels[region]
    distance = cv2.distanceTransform((old == 0).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    nearby = cv2.dilate(old, np.ones((2 * pixels + 1, 2 * pixels + 1), np.uint8))
    grown = labels.copy()
    np.copyto(grown[region], nearby, where=(old == 0) & (distance <= pixels + 0.25))
    return grown
