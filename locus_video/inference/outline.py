"""Turns the learner's estimate into labels at the picture's full size."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from locus_video.features.view import View, crop
from locus_video.geometry import Box, apply, placed_box, rescaling, size_of, union
from locus_video.inference.cut import near_outline
from locus_video.inference.instance import Instance
from locus_video.kernels.outline import follow_outline
from locus_video.records import Floats, Image, Result, Size, TrackedObject, label_of

COLOUR_TOLERANCE = 40.0  # levels of RGB
SPREAD = 1.5  # pixels of the view
GRID_STEP = 6  # canonical pixels between the points of an object's grid


@dataclass(frozen=True)
class Piece:
    """The layers within one view: each pixel's object label or 0, and its probability of object."""

    view: View
    owners: Image
    probability: Floats


@dataclass(frozen=True)
class Figure:
    confidence: float
    instance: Instance


@dataclass(frozen=True)
class Estimate:
    """One frame's result at the learner's `size`. `figures` has every object, by its number."""

    index: int
    time: float
    shot: int
    size: Size
    pieces: Sequence[Piece]
    figures: Mapping[int, Figure]
    camera: Floats


def full_labels(pieces: Iterable[Piece], image: Image) -> Image:
    """Labels for `image`, which may be larger than the picture that the pieces are of."""
    labels = np.zeros(image.shape[:2], np.uint8)
    for piece in pieces:
        box = _enlarged(piece.view, image)
        band = near_outline(piece.owners > 0, 1)
        follow_outline(
            crop(labels, box),
            crop(image, box),
            piece.view.rgb,
            piece.owners,
            piece.probability,
            band,
            COLOUR_TOLERANCE,
            SPREAD,
        )
    return labels


def resolve(estimate: Estimate, image: Image) -> Result:
    labels = full_labels(estimate.pieces, image)
    enlarge = rescaling(estimate.size, size_of(image))
    objects = []
    for number, figure in sorted(estimate.figures.items()):
        window = union(_enlarged(piece.view, image) for piece in estimate.pieces)
        left, top = int(window[0]), int(window[1])
        own = (crop(labels, window) == label_of(number)).view(np.uint8)
        x, y, width, height = cv2.boundingRect(own)
        if width:
            moments = cv2.moments(own[y : y + height, x : x + width])
            x, y, area = x + left, y + top, moments["m00"]
            center = x + moments["m10"] / area, y + moments["m01"] / area
            box, model = (x, y, width, height), _shape_and_grid(figure.instance, enlarge)
            objects.append(TrackedObject(number, box, center, int(area), figure.confidence, *model))
    camera = enlarge @ estimate.camera @ np.linalg.inv(enlarge)
    return Result(estimate.index, estimate.time, estimate.shot, labels, tuple(objects), camera)


def _shape_and_grid(instance: Instance, enlarge: Floats) -> tuple[Floats, Floats]:
    shape, nodes = instance.template.shape, np.s_[GRID_STEP // 2 :: GRID_STEP]
    grid = apply(enlarge @ instance.pose.transform, instance.pose.to_upright[nodes, nodes])
    grid[shape[nodes, nodes] < 0.3] = np.nan
    return shape.copy(), grid


def _enlarged(view: View, image: Image) -> Box:
    left, top, right, bottom = map(
        round, placed_box(view.box, rescaling(view.whole, size_of(image)))
    )
    return left, top, right, bottom
