"""The scout studies a window of one shot's key frames: it finds the object and learns its looks."""

from collections.abc import Callable, Sequence

import numpy as np

from locus_video.features.looks import Eye
from locus_video.geometry import Box, area, fit_pixels, intersection, size_of, surround
from locus_video.learning.video.aim import expected_box, focus_of, serves
from locus_video.learning.video.balance import Balance, for_fixed_camera
from locus_video.learning.video.cues import Anchor, Keep
from locus_video.learning.video.guidance import Guidance, hinted_box
from locus_video.learning.video.hinted import HintedFrames
from locus_video.learning.video.key_shape import shape_odds
from locus_video.learning.video.keys import Key
from locus_video.learning.video.lessons import Lessons
from locus_video.learning.video.moments import Moment
from locus_video.learning.video.sighting import WIDE_PATCHES, Sighting
from locus_video.learning.video.stillness import (
    camera_is_fixed,
    ever_changed,
    ever_moved,
    gauge,
    plate_of,
)
from locus_video.learning.video.window import GLIMPSES, Window
from locus_video.model.appearance import Appearance
from locus_video.model.glimpse import Glimpse
from locus_video.model.plate import Plate
from locus_video.records import Mask

DISCOVERY_LOOKS, DISCOVERY_ROUNDS = 6, 2
CLOSE_PATCHES = 340  # for a box of a quarter of the picture
MARGIN = 0.15
SHAPE_REACH = 3  # key frames on each side
GAUGE_PIXELS = 80_000


class Scout:
    """`hinted` are the shot's frames with hints. `checkpoint` is called between slow steps."""

    def __init__(
        self,
        eye: Eye,
        balance: Balance,
        guidance: Guidance,
        hinted: Sequence[Moment],
        checkpoint: Callable[[], None],
    ) -> None:
        self._eye, self._checkpoint = eye, checkpoint
        self._balances = balance, for_fixed_camera(balance)
        self._guidance = guidance
        self._hinted = HintedFrames(hinted)
        self.appearance = self._guess = None if guidance.chooses else guidance.appearance
        self.window = Window()
        self.plate: Plate | None = None
        self._lessons = Lessons(guidance.appearance)
        self._reviewed = False
        self._gauge: Plate | None = None  # a small plate of the scout's own

    @property
    def keys(self) -> list[Key]:
        return self.window.keys

    @property
    def _fixed(self) -> bool:
        return self._gauge is not None

    @property
    def _balance(self) -> Balance:
        return self._balances[self._fixed]

    @property
    def keep(self) -> Keep:
        if self._guidance.chooses:
            return "hinted"
        return "every mover" if self._fixed or self._guidance.objects else "subject"

    def add(self, stretch: list[Moment]) -> None:
        self._checkpoint()
        key = self.window.add(stretch)
        if self._gauge:
            gauge(key, self._gauge)
        if self._hinted.add(stretch[-1]):
            self._reviewed = False
        if self.appearance and self._reviewed:
            self._study(key)
            self._teach([key], 1)

    def holds_still(self, keys: Sequence[Key]) -> bool:
        return camera_is_fixed(keys, self._fixed if self._reviewed else None)

    def review(self, fixed: bool, afresh: bool = False) -> None:
        """Take stock of the whole window. `afresh` distrusts what motion has taught so far."""
        size = size_of(self.keys[0].moment.frame.image)
        small, earlier, self._gauge = fit_pixels(size, GAUGE_PIXELS), self._gauge, None
        moved = ever_moved(self.keys) if fixed and not earlier else None
        if fixed:
            self._gauge = plate_of(self.keys, small, earlier)
            for key in () if earlier else self.keys:
                gauge(key, self._gauge, trusted=False, moved=moved)
        if not self._reviewed:
            self._hinted.learn_denials(self._eye)
        if self._guidance.chooses:
            if not self._reviewed:
                self._follow_hints()
        elif self._guidance.appearance:
            if not self._reviewed:
                self._study_all()
        elif self._is_lost() or (afresh and any(key.has_mover for key in self.keys)):
            self._discover()
        self._reviewed = True
        if self._gauge and not earlier:  # the objects are known now, and can be left out of it
            self._gauge = plate_of(self.keys, small)
            for key in self.keys:
                gauge(key, self._gauge, moved=moved)
            self._segment(self.keys)
        self.plate = (self.plate or plate_of(self.keys, size)) if self._fixed else None

    def verdict(self, key: Key) -> Anchor | None:
        self._segment([key])
        return key.sighting.anchor(self._balance.rules) if key.sighting else None

    def retire(self) -> None:
        """Drop the oldest key frame, and keep its lesson."""
        self._lessons.keep(self.window.retire())

    def glimpses(self, key: Key, after: int = GLIMPSES) -> list[Glimpse]:
        """The neighbours' glimpses of the background. A fixed camera's plate is better."""
        return [] if self._fixed else self.window.glimpses(key, after)

    def _is_lost(self) -> bool:
        """Whether things move in the window, and the class explains few of them."""
        found = [bool(key.sighting and key.sighting.box) for key in self.keys if key.has_mover]
        return len(found) >= min(2, len(self.keys) - 1) and sum(found) < len(found) / 4

    def _discover(self) -> None:
        moving = [key for key in self.keys if key.has_mover]
        parts = np.array_split(range(len(moving)), min(DISCOVERY_LOOKS, len(moving)))
        chosen = [max((moving[i] for i in part), key=lambda k: k.moment.clarity) for part in parts]
        for key in self.keys:
            key.sighting = key.lesson = None
        self._lessons = Lessons()
        self._guess_from(chosen)
        self._study_all()

    def _follow_hints(self) -> None:
        if chosen := [key for key in self._hinted.keys if any(h.number for h in key.moment.hints)]:
            self._guess_from(chosen)
            # A close look would never show the rule the other movers, which are background.
            wide = [Key([key.moment], None) for key in chosen if key.moment.names_all][:1]
            self._hinted.wide = wide
            for key in wide:
                self._sight(key, key.moment.picture_box, WIDE_PATCHES)
            self._segment(wide)
            self._study_all()

    def _guess_from(self, keys: Sequence[Key]) -> None:
        sightings = []
        for key in keys:
            picture, size = key.moment.picture_box, size_of(key.moment.frame.image)
            box = hinted_box(key.moment.hints, size) if key.moment.names_all else None
            box = intersection(surround(box, 3 * MARGIN, size), picture) if box else picture
            sightings.append(self._sight(key, box if area(box) else picture, WIDE_PATCHES))
        if self._fixed and self._eye.features == "dino" and not self._guidance.chooses:
            changed = ever_changed(self.keys)
            for sighting in sightings:
                sighting.complete(changed)
        examples = ((sighting.look, *sighting.examples()) for sighting in sightings)
        self.appearance = self._guess = Appearance.first_guess(
            examples, threshold=self._balance.threshold
        )
        for sighting in () if self._fixed or not self._balance.telling else sightings:
            sighting.discount_unrest(self._guess)
        for _ in range(DISCOVERY_ROUNDS):
            self._segment(keys)
            self._teach(keys, 2)
        self._segment(keys)

    def _study_all(self) -> None:
        for key in self._hinted.keys:
            self._study(key)
        self._teach(self._hinted.all, 2)
        # A hint says which object is meant, so study spreads from the first one.
        first = next((i for i, key in enumerate(self.keys) if key.moment.hints), 0)
        order = self.keys[first:] + self.keys[:first][::-1]
        for key in order:
            self._study(key)
        self._teach(order, 2)
        self._segment(order[::-1])
        self._teach(order + self._hinted.all, 2)

    def _study(self, key: Key) -> None:
        """Look closely at where the object should be, and again if it turns out to be elsewhere."""
        picture, size = key.moment.picture_box, size_of(key.moment.frame.image)
        box = key.sighting.box if key.sighting else expected_box(key, self.window, self.keep)
        for _ in range(2):
            focus = focus_of(key, self.window) if box and not key.moment.hints else None
            box = intersection(surround(box, MARGIN, size, 16), picture) if box else picture
            if not area(box) or (key.sighting and serves(key.sighting.look.box, box)):
                return
            share = area(box) / area(picture)
            sighting = self._sight(key, box, round(CLOSE_PATCHES * (4 * share) ** 0.2), focus)
            self._segment([key])
            if sighting.box:
                found = intersection(surround(sighting.box, 0.01, size), picture)
                if area(intersection(found, box)) == area(found) > 0.15 * area(box):
                    return
            box = sighting.box

    def _sight(self, key: Key, box: Box, patches: int, focus: Mask | None = None) -> Sighting:
        self._checkpoint()
        key.sighting = Sighting(key.moment, self._eye, box, patches, focus, self._balance)
        self._hinted.shun_denials(key.sighting)
        if self._guidance.chooses and key in self.keys:
            neighbours = (other for other, _ in self.window.neighbours(key, 1))
            self._hinted.shun_rivals(key.sighting, neighbours)
        return key.sighting

    def _segment(self, keys: Sequence[Key]) -> None:
        # Under a fixed camera, what has never moved is no object, unless a saved class says so.
        keep = (
            "every likeness"
            if self._guidance.appearance and self.keep == "every mover"
            else self.keep
        )
        for key in keys:
            if self.appearance and key.sighting:
                inherited = self.window.carried(key, lambda other: other.vigour)
                shape = shape_odds(
                    key.moment, self.window.neighbours(key, SHAPE_REACH), self._balance.key_rules
                )
                glimpses = self.glimpses(key)
                key.sighting.segment(
                    self.appearance, self._balance, inherited, shape, glimpses, keep, key.is_calm
                )

    def _teach(self, keys: Sequence[Key], steps: int) -> None:
        """Replace the lessons of `keys`, and refit the appearance to all lessons."""
        assert self.appearance and self._guess
        seen = [(key, s.look, s.targets(self._guess)) for key in keys if (s := key.sighting)]
        for _ in range(steps if seen else 0):
            for key, look, targets in seen:
                key.lesson = self.appearance.lesson(look, targets)
            self.appearance = self._lessons.appearance(
                self.keys, self._hinted.all, self._balance.ridge
            )
