"""Turns the learner's estimate into a mask at the picture's full size."""

from dataclasses import dataclass

import cv2
import numpy as np

from locus_video.records import Floats, Image, Mask, Result, TrackedObject


@dataclass(frozen=True)
class Estimate:
    index: int
    time: float
    mask: Mask
    camera: Floats


def resolve(estimate: Estimate, image: Image) -> Result:
    labels = cv2.resize(estimate.mask.astype(np.uint8), image.shape[1::-1])
    m = cv2.moments(labels, True)
    objects = ()
    if m["m00"]:
        center = m["m10"] / m["m00"], m["m01"] / m["m00"]
        objects = (TrackedObject(1, cv2.boundingRect(labels), center, int(m["m00"]), 0.5),)
    return Result(estimate.index, estimate.time, 0, labels, objects, estimate.camera)
