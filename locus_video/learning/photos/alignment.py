"""The first poses, from masks alone: there is no class shape to search with yet."""

from collections.abc import Sequence

import cv2
import numpy as np

from locus_video.learning.photos.records import NothingFound
from locus_video.learning.photos.study import Study
from locus_video.model.pose import Pose
from locus_video.records import Floats

SPAN = 2.0  # standard deviations from an object's centroid to its box
MOST_ELONGATED = 16.0
LEAST_ASYMMETRY = 0.05  # of the shapes' area; below it, as for faces, none counts as mirrored


def align(studies: Sequence[Study], grid_pixels: int) -> None:
    """Choose the canonical grid, and lay it on each mask by its centroid, spread and facing."""
    moments = {study: found for study in studies if (found := _moments(study)) is not None}
    if not moments:
        raise NothingFound
    aspect = np.median([across / down for _, _, across, down in moments.values()])
    stretch = float(np.clip(aspect, 1 / MOST_ELONGATED, MOST_ELONGATED)) ** 0.5
    width, height = SPAN * stretch, SPAN / stretch
    grid = Pose.around((0.5 - width, 0.5 - height, 0.5 + width, 0.5 + height), grid_pixels)

    def pose(study: Study, facing: float) -> Pose:
        x, y, across, down = moments[study]
        scale = (across * down) ** 0.5
        onto_view = np.array([[facing * scale, 0, x], [0, scale, y], [0, 0, 1]])
        return Pose.rigid(study.view.placement @ onto_view @ grid.transform, grid.size)

    shapes = [pose(s, 1).gather(s.subject.astype(np.float32), s.view.placement) for s in moments]
    for study, facing in zip(moments, facings(shapes), strict=True):
        study.adopt(pose(study, facing), rough=True)


def facings(shapes: Sequence[Floats]) -> Floats:
    """1 for the `shapes` that face the way that most do, and -1 for the others.

    A mirror negates a shape's asymmetric part, so the sign of that part's main component tells.
    """
    asymmetries = np.array([(shape - shape[:, ::-1]).ravel() for shape in shapes])
    strengths, components = np.linalg.eigh(asymmetries @ asymmetries.T)
    lopsided = strengths[-1] > LEAST_ASYMMETRY * np.sum(shapes)
    signs = np.where(lopsided & (components[:, -1] < 0), -1.0, 1.0)
    return signs * np.sign(signs.sum() + 0.5 * signs[0])


def _moments(study: Study) -> tuple[float, float, float, float] | None:
    """The subject's centroid and standard deviations, unless it is a speck."""
    moments = cv2.moments(study.subject.view(np.uint8))
    area = moments["m00"]
    if min(moments["mu20"], moments["mu02"]) <= area:
        return None
    x, y, across, down = (moments[name] / area for name in ("m10", "m01", "mu20", "mu02"))
    return x, y, across**0.5, down**0.5
