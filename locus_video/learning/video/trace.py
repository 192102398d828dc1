"""What tells one object from another, also while it is out of sight: its path, size and colours."""

from dataclasses import dataclass

import cv2
import numpy as np

from locus_video.features.view import View
from locus_video.geometry import Box, apply, box_of
from locus_video.records import Floats, Mask

LEVELS = 6  # per channel, in the histogram of colours
FOLLOW_SPEED, FOLLOW_LOOKS = 0.25, 0.05  # the weight of one frame in running means
JITTER = 6  # pixels that the centre of a flickering patch may stray
WHOLE = 0.85  # from this share of its usual side, an object is taken to be all in sight


@dataclass(frozen=True)
class Patch:
    """The pixels that one object has in one frame. `side` is the root of their area.

    `bulk` is about the same for a round thing, and less for a thin one.
    """

    box: Box
    centre: Floats
    side: float
    bulk: float
    colours: Floats

    @classmethod
    def of(cls, view: View, own: Mask) -> "Patch | None":
        if (box := box_of(own, view.placement)) is None:
            return None
        moments = cv2.moments(own.view(np.uint8))
        centre = apply(view.placement, np.array([moments["m10"], moments["m01"]]) / moments["m00"])
        side = (moments["m00"] * view.placement[0, 0] * view.placement[1, 1]) ** 0.5
        girth = cv2.distanceTransform(own.view(np.uint8), cv2.DIST_L2, 3).max()
        bulk = (2 * min(float(girth) * view.placement[0, 0], side) * side) ** 0.5
        return cls(box, centre, float(side), float(bulk), colours_of(view, own))


def colours_of(view: View, own: Mask) -> Floats:
    counts = cv2.calcHist([view.rgb], [0, 1, 2], own.view(np.uint8), [LEVELS] * 3, [0, 256] * 3)
    return np.asarray(counts.ravel() / max(counts.sum(), 1))


def colour_bins(view: View) -> np.ndarray:
    """Each pixel's place in `colours_of`."""
    levels = view.rgb.astype(np.uint16) * LEVELS >> 8
    return np.asarray((levels[..., 0] * LEVELS + levels[..., 1]) * LEVELS + levels[..., 2])


class Trace:
    """`centre` is where the object should be now, and `first_seen` and `last_seen` where it was.

    All move with the camera. `velocity` is its own, in pixels per frame.
    """

    def __init__(self, patch: Patch) -> None:
        self.centre = self.last_seen = self.first_seen = patch.centre
        self.velocity = np.zeros(2, np.float32)
        self.side, self.bulk, self.colours = patch.side, patch.bulk, patch.colours
        self.unseen = 0.0  # seconds
        self._steps = self._frames = 0
        self._was_whole = False

    def advance(self, camera: Floats, seconds: float) -> None:
        points = np.array([[self.centre, self.last_seen, self.first_seen]], np.float32)
        self.centre, self.last_seen, self.first_seen = cv2.perspectiveTransform(points, camera)[0]
        self.centre = self.centre + self.velocity
        self._was_whole &= self.unseen == 0
        self.unseen += seconds

    def note(self, patch: Patch, alone: bool) -> None:
        """The centroid of a partly hidden object lags, so only a whole one shows its speed."""
        whole = patch.side > WHOLE * self.side
        if whole and self._was_whole:
            self._steps += 1
            rate = max(FOLLOW_SPEED * (1 if alone else 0.3), 1 / self._steps)
            self.velocity = self.velocity + rate * (patch.centre - self.centre)
        if whole or np.hypot(*(patch.centre - self.centre)) > self.side:
            self.centre = patch.centre
        self.last_seen, self.unseen, self._was_whole = patch.centre, 0.0, whole
        self.bulk += FOLLOW_SPEED * (patch.bulk - self.bulk)
        if alone:
            self._frames += 1
            rate = max(FOLLOW_LOOKS, 1 / (1 + self._frames))
            self.colours = self.colours + rate * (patch.colours - self.colours)
            self.side += rate * (patch.side - self.side)
        self.side += FOLLOW_SPEED * (1 if alone else 0.2) * max(0, patch.side - self.side)

    @property
    def has_roamed(self) -> bool:
        return bool(np.hypot(*(self.last_seen - self.first_seen)) > self.side / 2 + JITTER)

    def trade_places(self, other: "Trace") -> None:
        self.centre, other.centre = other.centre, self.centre
        self.velocity, other.velocity = other.velocity, self.velocity

    def likeness(self, colours: Floats) -> float:
        """The Bhattacharyya coefficient, from 0 to 1."""
        return float(np.sqrt(self.colours * colours).sum())
