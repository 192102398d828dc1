"""Cues: what the look-ahead has to say about each frame before it is segmented."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from locus_video.features.motion import Step
from locus_video.features.view import View
from locus_video.geometry import Box, apply, part_boxes, pixel_grid, sample, size_of
from locus_video.kernels.carry import carry
from locus_video.learning.video.moments import Moment
from locus_video.model.palette import Palette, Proportions
from locus_video.model.plate import Plate
from locus_video.records import Floats, Image

BEYOND = -4.0  # the log-odds of object outside a key frame's view
TOLERANCE = 12.0  # levels of Lab within which a pixel is still the one that flow says it is
DOUBT = 0.2  # carried evidence fades where its weight is below this
RECALL, RECALL_REACH = 0.4, 0.06


@dataclass(frozen=True)
class Anchor:
    """A key frame's verdict on its `view`, and again as a `coarse` probability on the flow grid."""

    view: View
    planes: Floats
    odds: Floats
    probability: Floats
    coarse: Floats


@dataclass(frozen=True)
class Link:
    """`places` lead a frame's flow grid to the anchor's. Nearer anchors weigh more."""

    anchor: Anchor
    proportions: Proportions
    places: Floats
    weight: float

    def places_of(self, view: View) -> Floats:
        """Where the pixels of `view` lie in the anchor's view."""
        return view.read(apply(np.linalg.inv(self.anchor.view.onto(self.places)), self.places))


@dataclass(frozen=True)
class Cue:
    """The key frames `behind` and `ahead` are None where they found nothing.

    `plate` is there while the camera is fixed. The follower may change it.
    """

    moment: Moment
    palette: Palette | None
    behind: Link | None
    ahead: Link | None
    plate: Plate | None

    @property
    def every_mover(self) -> bool:
        return self.plate is not None

    @property
    def links(self) -> list[Link]:
        return [link for link in (self.behind, self.ahead) if link]

    def odds(self, view: View, components: Image) -> Floats:
        """Both key frames recall which colours were object nearby.

        The one ahead also sends its own odds back along the flow. The past needs no such help,
        because the class carries it.
        """
        odds = np.zeros(components.shape, np.float32)
        for link in self.links:
            places = link.places_of(view)
            odds += RECALL * link.weight * link.proportions.odds(components, places)
            if link is self.ahead:
                sums = np.zeros((2, *components.shape), np.float32)
                carry(
                    sums,
                    view.lab,
                    places,
                    link.anchor.odds,
                    link.anchor.view.lab,
                    BEYOND,
                    link.weight,
                    TOLERANCE,
                )
                odds += sums[0] / (sums[1] + DOUBT)
        return odds

    def boxes(self) -> list[Box]:
        """Where the key frames say that something is."""
        likely = np.zeros_like(self.moment.motion)
        for link in self.links:
            likely += link.weight * sample(link.anchor.coarse, link.places, 0.0)
        return part_boxes(likely > 0.4, self.moment.to_picture)


def places_along(steps: Sequence[Step | None], grid: np.ndarray) -> list[Floats]:
    """Where each frame's pixels lie in a key frame, for that frame and then one per step.

    The `steps` are listed outwards from the key frame, and each leads one frame nearer to it.
    """
    own = pixel_grid(*size_of(grid))
    flow, places = np.zeros_like(own), [own]
    for step in steps:
        flow = step.flow + step.fetch(flow) if step else flow
        places.append(own + flow)
    return places


def cues(
    behind: Anchor | None,
    stretch: Sequence[Moment],
    ahead: Anchor | None,
    backs: Sequence[Floats],
    forwards: Sequence[Floats],
    plate: Plate | None,
) -> Iterator[Cue]:
    """A cue for each frame after the one `behind`, up to and with the one `ahead`."""
    anchors = [anchor for anchor in (behind, ahead) if anchor]
    palette = None
    if anchors:
        palette = Palette.fit(np.hstack([a.planes.reshape(len(a.planes), -1) for a in anchors]))
        recalled = [
            Proportions.with_layer_sizes(palette.assign(a.planes), a.probability, RECALL_REACH)
            for a in anchors
        ]
    for i, moment in enumerate(stretch):
        share = (i + 1) / len(stretch)
        past = Link(behind, recalled[0], backs[i], 1 - share) if behind and share < 1 else None
        yield Cue(
            moment,
            palette,
            past,
            Link(ahead, recalled[-1], forwards[i], share) if ahead else None,
            plate,
        )
