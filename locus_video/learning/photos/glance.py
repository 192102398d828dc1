"""The features of one window on a photo."""

from dataclasses import dataclass
from functools import cached_property

from locus_video.features.looks import Eye, Look
from locus_video.features.texture import faded
from locus_video.features.view import View
from locus_video.geometry import Box
from locus_video.learning.photos.seed import framing
from locus_video.model.layout import grain
from locus_video.model.palette import Palette
from locus_video.records import Floats, Image

ENLARGE = 2.0  # so that a small photo's thin limbs survive the cut


@dataclass(frozen=True)
class Glance:
    """`components` is the palette's likeliest for each pixel of `view`."""

    look: Look
    view: View
    components: Image

    @classmethod
    def at(
        cls,
        image: Image,
        box: Box,
        eye: Eye,
        patches: int,
        pixels: int,
        probability: Floats | None = None,
    ) -> "Glance":
        """The look is coarse away from the object, whose `probability` spans the image."""
        view = View.of(image, box, pixels, ENLARGE)
        focus = None if probability is None else view.read(probability) > 0.5
        look = eye.look(image, box, patches, focus)
        planes = eye.planes(view)
        planes = faded(planes) if eye.features == "texture" else planes
        return cls(look, view, Palette.fit(planes).assign(planes))

    @cached_property
    def grain(self) -> list[Floats]:
        return grain(self.view)

    @cached_property
    def framing(self) -> Floats:
        return framing(self.view)
