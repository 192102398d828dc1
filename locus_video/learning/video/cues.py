"""Cues: what the key frames have to say about each frame before it is segmented."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from locus_video.features.motion import Step
from locus_video.features.view import View
from locus_video.geometry import (
    Box,
    apply,
    part_boxes,
    pixel_grid,
    placed_box,
    sample,
    size_of,
    whole_box,
)
from locus_video.kernels.carry import carry
from locus_video.learning.video.moments import Moment
from locus_video.model.glimpse import Glimpse, change_odds
from locus_video.model.palette import Palette, Proportions
from locus_video.model.plate import Plate
from locus_video.model.rules import Rules
from locus_video.model.shape import Template, observe
from locus_video.records import Floats, Image

APPEARANCE_SHARE = 0.6
SHAPE_PICTURES, EDGE_PICTURES = 30.0, 3.0  # what a key frame counts as in a template
ASTRAY = 6.0  # flow pixels by which a round trip may miss its start
RECALL, RECALL_REACH = 0.4, 0.06

Keep = Literal["subject", "every mover", "every likeness", "hinted"]


@dataclass(frozen=True, eq=False)
class Anchor:
    """A key frame's verdict on its `view`, and again as a `coarse` probability on the flow grid.

    `odds` are those of appearance and hints alone. `rules` are the follower's.
    """

    view: View
    planes: Floats
    odds: Floats
    probability: Floats
    coarse: Floats
    rules: Rules

    @cached_property
    def gains(self) -> Floats:
        """As a template's: the log-odds at each place, by edge strength."""
        sums = observe(self.probability, self.view.edges)
        shape = Template.of(sums * SHAPE_PICTURES, self.rules.shape, 0.0)
        gains = Template.of(sums * EDGE_PICTURES, 0.0, self.rules.edges).gains
        gains[..., 1] += shape.gains[..., 1] + shape.floor + APPEARANCE_SHARE * self.odds
        return gains

    @cached_property
    def picture(self) -> Floats:
        """The whole picture's box, in the view's pixels."""
        box = placed_box(whole_box(self.view.whole), np.linalg.inv(self.view.placement))
        return np.array(box, np.float32)


class Witnesses:
    """The key frames around a stretch, with one palette that serves them and the frames between."""

    def __init__(self, anchors: Iterable[Anchor | None]) -> None:
        found = [anchor for anchor in anchors if anchor]
        self.palette = None
        self.proportions: dict[Anchor, Proportions] = {}
        if not found:
            return
        self.palette = Palette.fit(np.hstack([a.planes.reshape(len(a.planes), -1) for a in found]))
        for anchor in found:
            self.proportions[anchor] = Proportions.with_layer_sizes(
                self.palette.assign(anchor.planes), anchor.probability, RECALL_REACH
            )


@dataclass(frozen=True)
class Link:
    """`places` lead a frame's flow grid to the anchor's. Nearer anchors have more `weight`.

    `sureness`, on the flow grid, is low where the places are known to be wrong.
    """

    anchor: Anchor
    places: Floats
    weight: float
    sureness: Floats | None = None

    def places_of(self, view: View, bends: bool) -> Floats:
        """Where the pixels of `view` lie in the anchor's view. Unless it `bends`, by T alone."""
        places = self.places if bends else rigid(self.places, self.anchor.coarse)
        return view.read(apply(np.linalg.inv(self.anchor.view.onto(places)), places))


@dataclass(frozen=True)
class Cue:
    """`plate` is there while the camera is fixed, and `glimpses` while it is not.

    The follower may change the plate.
    """

    moment: Moment
    witnesses: Witnesses
    links: Sequence[Link]
    plate: Plate | None
    glimpses: Sequence[Glimpse]
    keep: Keep

    def odds(self, view: View, components: Image, rules: Rules) -> Floats:
        """Each key frame recalls which colours were object nearby.

        Each also sends its appearance, shape and edges along the flow. They are averaged by trust,
        so what is hidden in one key frame, or outside it, is left to the other.
        """
        odds, carried = np.zeros((2, *components.shape), np.float32)
        trusted = np.full_like(odds, rules.doubt)
        for link in self.links:
            anchor, places = link.anchor, link.places_of(view, rules.stiffness is not None)
            if rules.palette:
                proportions = self.witnesses.proportions[anchor]
                odds += RECALL * link.weight * proportions.odds(components, places)
            gains, lab = anchor.gains, anchor.view.lab
            told, trust = carry(view.lab, view.edges, places, gains, lab, anchor.picture)
            if link.sureness is not None:
                told *= view.read(link.sureness)
            trust *= link.weight
            carried += trust * told
            trusted += trust
        odds += carried / trusted
        return odds + change_odds(view, self.glimpses, odds, rules)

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


def round_trip(places: Floats, onward: Floats) -> Floats:
    """From 0 to 1, how nearly the places `onward` lead back from `places` to where they began."""
    misses = np.square((sample(onward, places) - pixel_grid(*size_of(places))) / ASTRAY)
    return 1 / (1 + misses[..., 0] + misses[..., 1])


def rigid(places: Floats, mask: Floats) -> Floats:
    """The shift and scale that best match `places`, where they lead into `mask`."""
    own = pixel_grid(*size_of(places))
    weights = sample(mask, places, 0.0)[..., None] + 1e-6
    here, there = ((p * weights).sum(axis=(0, 1)) / weights.sum() for p in (own, places))
    arms = own - here
    return there + arms * (weights * arms * (places - there)).sum() / (weights * arms * arms).sum()
