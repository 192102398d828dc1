"""A mask in COCO's compressed run lengths: a few kilobytes, whatever the picture's size."""

from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np
from pycocotools import mask as coco_masks

from locus_video.records import Mask


@dataclass(frozen=True)
class RunLengths:
    width: int
    height: int
    counts: str = field(repr=False)

    @classmethod
    def of(cls, mask: Mask) -> "RunLengths":
        by_column: Any = cv2.transpose(mask.view(np.uint8)).T
        return cls(mask.shape[1], mask.shape[0], coco_masks.encode(by_column)["counts"].decode())

    @property
    def coco(self) -> Any:
        return {"size": [self.height, self.width], "counts": self.counts}

    @property
    def area(self) -> int:
        return int(coco_masks.area(self.coco))

    @property
    def box(self) -> tuple[int, int, int, int]:
        """x, y, width, height"""
        x, y, width, height = map(int, coco_masks.toBbox(self.coco))
        return x, y, width, height

    def decode(self) -> Mask:
        return np.ascontiguousarray(coco_masks.decode(self.coco), bool)
