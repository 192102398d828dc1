"""What the follower knows of the background: its edges, and under a fixed camera its plate."""

from collections.abc import Sequence

import cv2
import numpy as np

from locus_video.features.view import View, crop, shrink
from locus_video.geometry import Box, area, intersection, part_boxes, rescaling, size_of
from locus_video.inference.cut import near_outline
from locus_video.inference.outline import Piece
from locus_video.learning.video.moments import Moment
from locus_video.model.plate import Plate
from locus_video.model.shape import background_odds, observe
from locus_video.records import Floats, Image, Mask

REMEMBER = 0.8  # of the edge statistics, per frame
EDGE_SHARE = 2.0  # the background holds stiller than the object, so its edges count for more
ABSORB_EVERY, ABSORB_ALL_EVERY = 4, 32  # frames
SUSPECT, SURE_CHANGE, FEWEST_CHANGED = 1.5, 2.0, 4
GHOST = 1.6  # a ghost's outline is so many times sharper in the plate than in the frame
RELIT = 0.6  # the agreement of edges from which a region is the plate in another light


class Scenery:
    """Edges are kept only where the last frame's views were, and move with the camera."""

    def __init__(self, edge_weight: float) -> None:
        self._weight = edge_weight * EDGE_SHARE
        self._edges: list[tuple[View, Floats]] = []
        self._moved: dict[Box, Floats] = {}

    def advance(self, moment: Moment, plate: Plate | None) -> None:
        self._moment, self._plate, self._moved = moment, plate, {}
        if plate:
            self._change = plate.change(moment.frame.image)

    def changed_boxes(self) -> list[Box]:
        if not self._plate:
            return []
        width, height = size_of(self._change)
        half = shrink(self._change, (max(1, width // 2), max(1, height // 2)))
        return part_boxes(
            half > SURE_CHANGE, rescaling(size_of(half), (width, height)), FEWEST_CHANGED
        )

    def odds(self, view: View) -> Floats | float:
        odds = Plate.odds(self._change, view) if self._plate else 0.0
        if self._edges:
            last, sums = max(
                self._edges, key=lambda pair: area(intersection(pair[0].box, view.box))
            )
            onward = np.linalg.inv(view.placement) @ self._moment.camera @ last.placement
            moved = self._moved[view.box] = cv2.warpPerspective(sums, onward, view.size)
            odds = odds + background_odds(moved, view.edges, self._weight)
        return odds

    def claims(self, view: View, region: Mask) -> bool:
        """Whether `region` is background after all, since it brings no edges of its own.

        It may show the plate's edges in another light, or be the place that something has left.
        """
        if not self._plate:
            return False
        outline = near_outline(region, 1)
        if not outline.any():
            return False
        x, y, width, height = cv2.boundingRect(outline.view(np.uint8))
        part = np.s_[max(y - 4, 0) : y + height + 4, max(x - 4, 0) : x + width + 4]
        known, seen = self._plate.view(view)
        then, now = known.lab[part], view.lab[part]
        if _contrast(then, outline[part]) > GHOST * _contrast(now, outline[part]):
            self._plate.forget(view, region | near_outline(region, 3))
            return True
        return _agreement(then, now, (region | outline)[part], seen[part]) > RELIT

    def learn(self, pieces: Sequence[Piece]) -> None:
        self._edges = []
        for piece in pieces if self._weight else ():
            sums = observe(1 - piece.probability, piece.view.edges)
            self._edges.append((piece.view, sums + REMEMBER * self._moved.get(piece.view.box, 0)))
        frame = self._moment.frame
        if self._plate and frame.index % ABSORB_EVERY == 0:
            covered = np.zeros(frame.image.shape[:2], np.uint8)
            for piece in pieces:
                part = crop(covered, piece.view.box)
                grown = cv2.dilate(piece.owners, np.ones((5, 5), np.uint8))
                part[:] = cv2.resize(grown, size_of(part), interpolation=cv2.INTER_NEAREST)
            if frame.index % ABSORB_ALL_EVERY:  # change may be an object that the cut has missed
                covered[cv2.dilate(self._change, np.ones((3, 3), np.uint8)) > SUSPECT] = 1
            self._plate.absorb(frame.image, covered > 0)


def _contrast(lab: Image, outline: Mask) -> float:
    """The mean change of colour across `outline`, with fine texture smoothed away."""
    steps = cv2.morphologyEx(cv2.blur(lab, (5, 5)), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return float(np.dot(cv2.mean(steps, outline.view(np.uint8))[:3], (1, 2, 2)))


def _agreement(then: Image, now: Image, where: Mask, seen: Mask) -> float:
    """The correlation of the gradients of `now` with those of `then`, as far as it was `seen`."""
    a, b = (
        np.array(
            [
                cv2.copyTo(cv2.Sobel(lab, cv2.CV_32F, *axis), kept.view(np.uint8))
                for axis in ((1, 0), (0, 1))
            ]
        )
        for lab, kept in ((then, where & seen), (now, where))
    )
    return float(np.vdot(a, b) / (np.linalg.norm(a) * np.linalg.norm(b) + 1))
