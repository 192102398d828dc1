"""Lays the shapes' grid on a photo: by LOCUS's T, or plainly stretched over all of it."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from locus_video.features.view import View
from locus_video.fsa.chain import SUREST, UNSEEN, Picture
from locus_video.geometry import apply, pixel_grid, resample, rescaling, size_of, whole_box
from locus_video.inference.cut import HARD_SHARE
from locus_video.learning.photos.records import Example, Finding
from locus_video.model.pose import Pose
from locus_video.records import Floats, Image, Size

PLAIN_PIXELS = 20_000
GUIDE_LIMIT = 4.0  # log-odds; a cut is surer of itself than it should be


@dataclass(frozen=True)
class Placed:
    """A `view` of a photo and the class's `pose`. The rest is as in a `Picture`, on the view."""

    view: View
    evidence: Floats
    pose: Pose
    is_told: bool
    hints: Image | None = None

    @classmethod
    def stretched(cls, example: Example, size: Size) -> "Placed":
        """`size` is the grid's, in whole blocks."""
        view = View.of(example.image, whole_box(size_of(example.image)), PLAIN_PIXELS)
        pose = Pose.rigid(rescaling(size, view.whole), size)
        return cls._told(example, view, np.zeros(view.size[::-1], np.float32), pose)

    @classmethod
    def guided(cls, example: Example, finding: Finding) -> "Placed | None":
        """None where LOCUS found nothing."""
        piece = finding.piece
        if finding.pose is None:
            return None
        soft = (piece.probability - HARD_SHARE * (piece.owners > 0)) / (1 - HARD_SHARE)
        soft = soft.astype(np.float32).clip(1e-4, 1 - 1e-4)
        odds = np.log(soft / (1 - soft)).clip(-GUIDE_LIMIT, GUIDE_LIMIT)
        hints = None if finding.parts is None else finding.parts * (piece.owners > 0)
        return replace(cls._told(example, piece.view, odds, finding.pose), hints=hints)

    @classmethod
    def _told(cls, example: Example, view: View, odds: Floats, pose: Pose) -> "Placed":
        if example.mask is not None:
            odds = SUREST * (2 * view.read(example.mask.astype(np.float32)) - 1)
        return cls(view, odds, pose, example.mask is not None)

    def picture(self, words: Image, size: Size) -> Picture:
        """The view's `words` and evidence on a grid of `size`.

        The rest of the photo is background. Of what lies past the photo, nothing is known.
        """
        to_photo = self.pose.transform @ rescaling(size, self.pose.size)
        to_view = np.linalg.inv(self.view.placement) @ to_photo
        words = _nearest(words, to_view, size, UNSEEN)
        hints = None if self.hints is None else _nearest(self.hints, to_view, size, 0).ravel()
        places = apply(to_photo, pixel_grid(*size)) + 0.5
        in_photo = ((places >= 0) & (places <= self.view.whole)).all(axis=2)
        evidence = resample(self.evidence, to_view, size)
        evidence = np.where(words == UNSEEN, -GUIDE_LIMIT * in_photo, evidence)
        return Picture(words.ravel(), evidence.ravel(), hints)

    def lay(self, planes: Floats) -> Floats:
        """`planes` (n, rows, columns) of the grid on the view. Past the grid, its rim repeats."""
        to_grid = rescaling(self.pose.size, size_of(planes[0])) @ np.linalg.inv(self.pose.transform)
        return np.array(
            [resample(p, to_grid @ self.view.placement, self.view.size) for p in planes]
        )


def _nearest(labels: Image, to_source: Floats, size: Size, outside: int) -> Image:
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    found = cv2.warpAffine(labels, to_source[:2], size, flags=flags, borderValue=(outside,))
    return np.asarray(found, np.uint8)
