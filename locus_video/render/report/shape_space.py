"""The section of a class's page that shows an FSA model's shape space."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from locus_video.fsa.space import ShapeSpace
from locus_video.geometry import fit_pixels, size_of
from locus_video.media.scaling import resized
from locus_video.records import Floats, Image
from locus_video.render.photos import PART_COLOURS
from locus_video.render.report.page import data_uri

STEPS = range(-3, 4)
SAMPLES = 14
MOST_MARKS = 200
ICON_PIXELS = 72 * 54
LEAST_REACH = 2.0  # of the plot's axes


@dataclass(frozen=True)
class Mark:
    """A picture's place in the latent space. `icon` is a data URI."""

    name: str
    latent: Floats
    icon: str


def icon_of(image: Image, labels: Image) -> str:
    """The object's box, small. There must be an object."""
    x, y, width, height = cv2.boundingRect(labels)
    box = image[y : y + height, x : x + width]
    return data_uri(resized(box, fit_pixels(size_of(box), ICON_PIXELS)))


def section(space: ShapeSpace, photos: Sequence[Mark]) -> dict[str, object]:
    """What `shape_space.html` shows. Without `photos`, the shapes learned from stand in."""
    marks = list(photos[:: len(photos) // (MOST_MARKS + 1) + 1]) or [
        Mark(f"picture {number}", latent, _cut_out(space, latent))
        for number, latent in enumerate(space.latents[:MOST_MARKS], 1)
    ]
    reach = max(LEAST_REACH, *(float(np.abs(mark.latent[:2]).max()) for mark in marks))
    return {
        "steps": STEPS,
        "dimensions": [
            [data_uri(_tinted(space, step * axis)) for step in STEPS]
            for axis in np.eye(space.dimensions)
        ],
        "samples": [
            (data_uri(_tinted(space, sample.latent)), data_uri(sample.image))
            for sample in space.sample(SAMPLES)
        ],
        "marks": marks,
        "reach": reach,
        "of_photos": bool(photos),
        "in_sequence": space.in_sequence and not photos,
    }


def _tinted(space: ShapeSpace, latent: Floats) -> Image:
    """Each part in its colour, as bright as it is likely."""
    return (space.probabilities(latent) @ PART_COLOURS[: 1 + space.parts]).astype(np.uint8)


def _cut_out(space: ShapeSpace, latent: Floats) -> str:
    parts = space.part_map(latent)
    rgba = np.dstack([PART_COLOURS[parts], (parts > 0) * np.uint8(255)])
    size = fit_pixels(space.size, 2 * ICON_PIXELS)
    return data_uri(np.asarray(cv2.resize(rgba, size, interpolation=cv2.INTER_NEAREST)), True)
