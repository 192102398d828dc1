"""What goes into a learner of photos and what comes out, whatever its method."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np

from locus_video.errors import LocusError
from locus_video.features.looks import Eye
from locus_video.features.view import shrink
from locus_video.geometry import fit_pixels, size_of
from locus_video.inference.outline import Piece
from locus_video.learning.photos.glance import Glance
from locus_video.model.pose import Pose
from locus_video.records import Floats, Image, Mask

WORKING_PIXELS = 640 * 480

Status = Literal["ok", "uncertain", "absent", "unreadable"]


class NothingFound(LocusError):
    """No example shows an object, so there is no class to learn."""


@dataclass(frozen=True)
class Example:
    """An RGB `image`, and perhaps its true `mask`.

    `glances` keeps the features of the whole image, so that several classes share that work.
    """

    image: Image
    mask: Mask | None = None
    glances: dict[Eye, Glance] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, image: Image, mask: Mask | None = None) -> "Example":
        """Shrunk to the size that a learner needs. The mask may have any size."""
        size = fit_pixels(size_of(image), WORKING_PIXELS)
        if mask is not None:
            mask = shrink(mask.astype(np.uint8) * 255, size) > 127
        return cls(shrink(image, size), mask)


@dataclass(frozen=True)
class Finding:
    """What a class makes of one example, in the example's pixels.

    `confidence` runs from 0 to 1. `parts` lies over the piece's view, and says for each of its
    pixels which part it would be, counting from 1. `latent` is FSA's vector for its shape.
    """

    piece: Piece
    pose: Pose | None
    confidence: float
    status: Status
    parts: Image | None = None
    latent: Floats | None = None


@dataclass(frozen=True)
class Portrait:
    """A class learned from so many `pictures`: its mean maps, and each part's probability."""

    pictures: int
    shape: Floats
    edges: Floats | None
    parts: Floats | None = None


class Finder(Protocol):
    """A learned class, of any method. Its calls change nothing and may come from any thread."""

    def find(self, example: Example) -> Finding:
        """Segment `example`."""

    def score(self, example: Example) -> float:
        """How well the class explains `example`, against others of its method and features."""
