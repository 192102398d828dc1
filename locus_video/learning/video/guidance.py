"""What a user tells the learner, and what that says about a view's pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from locus_video.features.looks import Look
from locus_video.features.view import View, shrink
from locus_video.geometry import Box, apply, box_of, pixel_grid, size_of, union
from locus_video.model.appearance import Appearance
from locus_video.records import Floats, Mask, Size

CERTAIN = 30.0  # log-odds
POINT_ODDS = 12.0
POINT_REACH = 0.15  # of a look's mean side


@dataclass(frozen=True, eq=False)
class Hint:
    """One of `box`, `point` and `mask` marks object `number`. Number 0 is the background.

    Coordinates are shares of the picture's width and height, and a mask spans the picture.
    """

    frame: int
    number: int
    box: Box | None = None
    point: tuple[float, float] | None = None
    mask: Mask | None = None

    def box_in(self, size: Size) -> Box | None:
        """The box that holds the object in a picture of `size`, if the hint says."""
        box = self.box
        if self.mask is not None:
            height, width = self.mask.shape
            found = box_of(self.mask, np.eye(3)) or (0, 0, width, height)
            box = found[0] / width, found[1] / height, found[2] / width, found[3] / height
        if box is None:
            return None
        return box[0] * size[0], box[1] * size[1], box[2] * size[0], box[3] * size[1]

    def region(self, view: View) -> Floats:
        """From 0 to 1, the pixels that the hint marks. A point marks a small disc."""
        if self.mask is not None:
            return view.read(shrink(self.mask.astype(np.float32), view.whole))
        places = apply(view.placement, pixel_grid(*view.size)) + 0.5
        if box := self.box_in(view.whole):
            return np.asarray(((places >= box[:2]) & (places <= box[2:])).all(axis=2), np.float32)
        distance = np.linalg.norm(places - np.multiply(self.point or 0, view.whole), axis=2)
        return (distance <= 3 * view.placement[0, 0]).astype(np.float32)

    def purity(self, look: Look, view: View) -> Floats:
        """From 0 to 1, the patches of a box that have the least kin outside it."""
        marked = look.pool(self.region(view), view)
        pure = marked * look.among_kin(marked, 2) ** 4
        return pure / (pure.max() + 1e-9)

    def kin(self, look: Look, view: View) -> Floats:
        """From 0 to 1, the patches that are near a point and like it."""
        seed = look.pool(self.region(view), view)
        if not seed.any():
            return seed
        row, column = np.unravel_index(seed.argmax(), seed.shape)
        distance = np.linalg.norm(pixel_grid(*size_of(seed)) - (column, row), axis=2)
        near = 1 / (1 + (distance / (POINT_REACH * seed.size**0.5)) ** 4)
        return np.asarray(np.clip(2.5 * look.like(row, column) - 0.75, 0, 1) * near, np.float32)


@dataclass(frozen=True, eq=False)
class Guidance:
    """`objects` is how many to follow, `region` where they can be, `appearance` a saved class's."""

    objects: int | Literal["all"] | None = None
    region: Mask | None = None
    appearance: Appearance | None = None
    hints: Sequence[Hint] = ()

    @property
    def chooses(self) -> bool:
        """Whether only hinted objects are followed."""
        return any(hint.number for hint in self.hints)

    @property
    def traces(self) -> bool:
        """Whether every hinted object is given by masks alone."""
        return self.chooses and all(hint.mask is not None for hint in self.hints if hint.number)


def hinted_box(hints: Sequence[Hint], size: Size) -> Box | None:
    """The box around all hinted objects, if the hints bound each of them."""
    boxes = [(hint.number, hint.box_in(size)) for hint in hints if hint.number]
    if not boxes or {n for n, _ in boxes} != {n for n, box in boxes if box}:
        return None
    return union(box for _, box in boxes if box)


def hinted_regions(hints: Sequence[Hint], view: View) -> dict[int, Floats]:
    """By number, what the hints mark in `view` of each object."""
    regions: dict[int, Floats] = {}
    for hint in hints:
        if hint.number and (region := hint.region(view)).any():
            regions[hint.number] = np.maximum(regions.get(hint.number, 0), region)
    return regions


def hinted_odds(hints: Sequence[Hint], names_all: bool, look: Look, view: View) -> Floats:
    """All else in the frame is background only if its hints name all the hinted objects.

    A box holds background too, so its inside is left to the appearance that it has taught.
    """
    odds = np.zeros(view.size[::-1], np.float32)
    if names_all and hinted_box(hints, view.whole):
        bounded = np.maximum.reduce([hint.region(view) for hint in hints if not hint.point])
        odds -= CERTAIN * (1 - bounded)
    for hint in hints:
        if hint.mask is not None:
            odds += CERTAIN * hint.region(view)
        elif hint.point:
            marked = POINT_ODDS * look.spread(hint.kin(look, view), view).clip(0, 1) ** 2
            odds += (marked + 3 * CERTAIN * hint.region(view)) * (1 if hint.number else -1)
    return odds


def hinted_examples(
    hints: Sequence[Hint], look: Look, view: View, motion: Floats
) -> tuple[Floats, Floats]:
    """Each patch's weight as object and as background. `motion` is per patch."""
    inside, possible, barred = (np.zeros_like(motion) for _ in range(3))
    attention = np.minimum(look.attention, 4)
    for hint in hints:
        if not hint.number:
            barred = np.maximum(barred, hint.kin(look, view))
        elif hint.point:
            kin = hint.kin(look, view)
            _, parts = cv2.connectedComponents((motion > 0.5).view(np.uint8))
            moves = (parts == np.bincount(parts.ravel(), kin.ravel()).argmax()) * motion**2
            wider = look.among_kin(kin, 3)
            inside += _as_shares(kin + 0.5 * moves * attention**2)
            # A mover ends where its motion does; only a thing at rest is known by its kin.
            resting = 1 - float(np.vdot(_as_shares(kin), motion))
            possible += kin + moves + resting * wider / (wider.max() + 1e-6)
        else:
            marked = look.pool(hint.region(view), view)
            inside += _as_shares(hint.purity(look, view) if hint.box else marked)
            possible += marked
    return inside * (1 - barred), np.maximum((1 - np.minimum(possible, 1)) ** 4, 3 * barred)


def _as_shares(weights: Floats) -> Floats:
    return weights / (weights.sum() + 1e-9)
