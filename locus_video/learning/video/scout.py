"""The scout runs ahead over one shot's key frames: it discovers the object and learns its looks."""

from collections.abc import Callable, Iterable, Iterator

import cv2
import numpy as np

from locus_video.features.camera import holds_still
from locus_video.features.looks import Eye
from locus_video.features.view import crop
from locus_video.geometry import Box, area, box_of, intersection, sample, size_of, surround
from locus_video.learning.video.balance import Balance
from locus_video.learning.video.cues import Anchor, Cue, cues
from locus_video.learning.video.keys import Key, stretches
from locus_video.learning.video.moments import Moment
from locus_video.learning.video.sighting import Sighting
from locus_video.model.appearance import Appearance
from locus_video.model.plate import Plate
from locus_video.records import Floats

LOOK_AHEAD = 96  # frames
DISCOVERY_LOOKS, DISCOVERY_PATCHES, DISCOVERY_ROUNDS = 6, 420, 2
WIDE_PATCHES = 300
CLOSE_PATCHES = 340  # for a box of a quarter of the picture
MARGIN = 0.15
REMEMBER = 0.97  # of earlier lessons, per key frame with an object
PLATE_SAMPLES = 15


class Scout:
    """`given` is a saved class's appearance. `checkpoint` is called between slow steps."""

    def __init__(
        self, eye: Eye, balance: Balance, given: Appearance | None, checkpoint: Callable[[], None]
    ) -> None:
        self._eye, self._balance, self._given, self._checkpoint = eye, balance, given, checkpoint
        self.appearance = self._guess = given
        self._keys: list[Key] = []
        self._released: Key | None = None
        self._anchor: Anchor | None = None
        self._lessons: Floats | float = 0.0
        self._taught = 0.0
        self._until_review = 0
        self._fixed = False
        self._plate: Plate | None = None
        self.spent = 0

    def run(self, shot: Iterable[Moment]) -> Iterator[tuple[Key, list[Cue]]]:
        for stretch in stretches(shot):
            self._checkpoint()
            self._keys.append(Key(stretch, self._keys[-1] if self._keys else None))
            if self.appearance and self._released:
                self._study(len(self._keys) - 1)
                self._teach(self._keys[-1:], 1)
            while sum(len(key.stretch) for key in self._keys) > LOOK_AHEAD:
                if self._until_review <= 0:
                    self._review()
                yield self._release()
        if self._released is None or self._is_lost():
            self._review()
        while self._keys:
            yield self._release()

    def _review(self) -> None:
        """Take stock of the whole look-ahead."""
        self._until_review = LOOK_AHEAD // 3
        first, *others = (crop(key.moment.grey, self._keys[0].moment.inner) for key in self._keys)
        self._fixed = bool(
            np.mean([holds_still(first, other) for other in others] or [self._fixed]) > 0.75
        )
        if self._given:
            if self._released is None:
                self._study_all()
        elif self._is_lost():
            self._discover()
        if not self._fixed:
            self._plate = None
        elif self._plate is None:
            self._plate = self._new_plate()

    def _is_lost(self) -> bool:
        """Whether things move in the look-ahead, and the class explains few of them."""
        found = [bool(key.sighting and key.sighting.box) for key in self._keys if key.has_mover]
        return len(found) >= min(2, len(self._keys) - 1) and sum(found) < len(found) / 4

    def _discover(self) -> None:
        moving = [i for i, key in enumerate(self._keys) if key.has_mover]
        spread = np.array_split(moving, min(DISCOVERY_LOOKS, len(moving)))
        chosen = [max(part, key=lambda i: self._keys[i].moment.clarity) for part in spread]
        for key in self._keys:
            key.sighting = key.lesson = None
        self._lessons = self._taught = 0.0
        keys = [self._keys[i] for i in chosen]
        sightings = [self._aim(key, key.moment.picture_box, DISCOVERY_PATCHES) for key in keys]
        self.appearance = self._guess = Appearance.first_guess(
            (s.look, *s.examples()) for s in sightings
        )
        for _ in range(DISCOVERY_ROUNDS):
            self._segment(*chosen)
            self._teach(keys, 2)
        self._segment(*chosen)
        self._study_all()

    def _study_all(self) -> None:
        order = range(len(self._keys))
        for i in order:
            self._study(i)
        self._teach(self._keys, 2)
        for _ in range(1):
            self._segment(*reversed(order))
            self._teach(self._keys, 2)

    def _study(self, i: int) -> None:
        """Look closely at where the object should be, and again if it turns out to be elsewhere."""
        key = self._keys[i]
        picture, size = key.moment.picture_box, size_of(key.moment.frame.image)
        box = key.sighting.box if key.sighting else self._expected_box(i)
        for _ in range(2):
            box = intersection(surround(box, MARGIN, size, 16), picture) if box else picture
            last = key.sighting and key.sighting.look.box
            if not area(box) or (
                last
                and area(box) > 0.7 * area(last)
                and area(intersection(box, last)) > 0.9 * area(box)
            ):
                return
            share = area(box) / area(picture)
            sighting = self._aim(key, box, round(CLOSE_PATCHES * (4 * share) ** 0.2))
            self._segment(i)
            if sighting.box:
                found = intersection(surround(sighting.box, 0.01, size), picture)
                if area(intersection(found, box)) == area(found) and area(found) > 0.15 * area(box):
                    return
            box = sighting.box

    def _expected_box(self, i: int) -> Box | None:
        """Around the neighbours' masks as flow carries them, and the motion that touches them."""
        moment = self._keys[i].moment
        likely = self._from_neighbours(i, lambda sighting: sighting.coarse) > 0.5
        either = likely | (moment.motion > 0.5)
        if not self._fixed:
            _, parts = cv2.connectedComponents(either.view(np.uint8))
            support = np.bincount(parts.ravel(), (likely * (0.2 + moment.motion)).ravel())
            either = (support > 0.1 * support.max())[parts]
        return box_of(either, moment.to_picture)

    def _from_neighbours(self, i: int, values: Callable[[Sighting], Floats]) -> Floats:
        key = self._keys[i]
        sides = [(self._keys[i - 1] if i else self._released, key.backs[-1])]
        sides += [(after, after.from_before) for after in self._keys[i + 1 : i + 2]]
        total = np.zeros_like(key.moment.motion)
        for other, places in sides:
            if other and other.sighting:
                total += sample(values(other.sighting), places, 0.0)
        return total

    def _aim(self, key: Key, box: Box, patches: int) -> Sighting:
        self._checkpoint()
        self.spent += patches
        key.sighting = Sighting(key.moment, self._eye, box, patches)
        return key.sighting

    def _segment(self, *indices: int) -> None:
        for i in indices:
            if self.appearance and (sighting := self._keys[i].sighting):
                inherited = self._from_neighbours(i, lambda other: other.vigour)
                sighting.segment(self.appearance, self._balance, inherited, self._fixed)

    def _teach(self, keys: list[Key], steps: int) -> None:
        """Replace the lessons of `keys`, and refit the appearance to all lessons."""
        assert self.appearance and self._guess
        seen = [(key, s.look, s.targets(self._guess)) for key in keys if (s := key.sighting)]
        for _ in range(steps if seen else 0):
            for key, look, targets in seen:
                key.lesson = self.appearance.lesson(look, targets)
            lessons = [key.lesson for key in self._keys if key.lesson is not None]
            ridge = self._balance.ridge * (self._taught + len(lessons))
            self.appearance = Appearance.taught(
                np.sum(lessons, axis=0) + self._lessons, ridge, self._given
            )

    def _release(self) -> tuple[Key, list[Cue]]:
        self._segment(0)
        key = self._released = self._keys.pop(0)
        self._until_review -= len(key.stretch)
        behind, self._anchor = self._anchor, key.sighting.anchor() if key.sighting else None
        if key.sighting and key.sighting.box and key.lesson is not None:
            self._lessons = REMEMBER * self._lessons + key.lesson
            self._taught = REMEMBER * self._taught + 1
        return key, list(
            cues(behind, key.stretch, self._anchor, key.backs, key.forwards, self._plate)
        )

    def _new_plate(self) -> Plate:
        """The median of frames from all through the look-ahead, without their objects."""
        frames = [(key, i) for key in self._keys for i in range(len(key.stretch))]
        samples, covered = [], []
        for key, i in frames[:: -(-len(frames) // PLATE_SAMPLES)]:
            image = key.stretch[i].frame.image
            coarse = (
                sample(key.sighting.coarse, key.forwards[i])
                if key.sighting
                else np.zeros((1, 1), np.float32)
            )
            samples.append(image)
            covered.append(cv2.resize(cv2.dilate(coarse, np.ones((3, 3))), size_of(image)) > 0.5)
        return Plate(samples, covered)
