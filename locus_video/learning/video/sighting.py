"""One look at a key frame, and the mask that the class's appearance finds in it."""

from collections.abc import Sequence
from copy import copy
from functools import partial

import cv2
import numpy as np

from locus_video.features.contrast import enclosure
from locus_video.features.looks import Eye
from locus_video.features.view import View, shrink
from locus_video.geometry import Box, box_of, resample, size_of
from locus_video.inference.sweep import sweep
from locus_video.kernels.logistic import sigmoid
from locus_video.learning.video.balance import Balance
from locus_video.learning.video.cues import Anchor, Keep
from locus_video.learning.video.guidance import (
    POINT_ODDS,
    hinted_examples,
    hinted_odds,
    hinted_regions,
)
from locus_video.learning.video.moments import Moment
from locus_video.learning.video.prominence import choose, liveliness_of, parts_touching
from locus_video.learning.video.rivals import Specimen
from locus_video.model.appearance import Appearance
from locus_video.model.glimpse import Glimpse, change_odds
from locus_video.model.palette import Palette
from locus_video.model.rules import Rules
from locus_video.records import Floats, Mask

PIXELS = 28_000
WIDE_PATCHES = 420  # for a look at the whole picture
SALIENT = 0.8  # attention, which averages 1
FAINT_TARGET = 0.5
STEADY, RESTLESS = 0.35, 0.55  # the background's mean motion, between which motion loses its say
RECOGNISED = -1.0  # the log-odds that one patch of a subject at rest must reach


class Sighting:
    def __init__(
        self, moment: Moment, eye: Eye, box: Box, patches: int, focus: Mask | None, balance: Balance
    ) -> None:
        """`focus` is where on the flow grid the object may be, if that is known."""
        self.view = View.of(moment.frame.image, box, PIXELS * balance.detail)
        if focus is not None:
            focus = self.view.read(focus.astype(np.float32)) > 0.5
        self.look = eye.look(moment.frame.image, box, patches, focus)
        self._planes = eye.planes(self.view)
        self._components = Palette.fit(self._planes).assign(self._planes)
        self._enclosed = balance.enclosed
        self.feel(moment)
        self._told = moment.barred(self.view)
        if moment.hints:
            self._told += hinted_odds(moment.hints, moment.names_all, self.look, self.view)
        self._wanted: Floats | float = 1.0
        self.coarse = self.vigour = np.zeros_like(moment.motion)
        self.box: Box | None = None

    def feel(self, moment: Moment) -> None:
        """Take up the frame's motion, which may have been measured again."""
        self.moment = moment
        self._motion = self.view.read(moment.motion)
        if self._enclosed:
            small = shrink(moment.frame.image, size_of(moment.motion))
            self._motion *= 1 + self._enclosed * (
                self.view.read(enclosure(small, moment.motion)) - 1
            )
        self._patch_motion = self.look.pool(self._motion, self.view)

    def discount_unrest(self, guess: Appearance) -> None:
        """Where the background moves too, as water does, so does a reflection."""
        ground = sigmoid(-guess.logits(self.look))
        unrest = float(np.vdot(ground, self._patch_motion) / ground.sum())
        share = float(np.clip((RESTLESS - unrest) / (RESTLESS - STEADY), 0, 1))
        self._motion, self._patch_motion = share * self._motion, share * self._patch_motion

    def complete(self, changed: Floats) -> None:
        """Only its hands may move, so a body is what stands out with them and has `changed`."""
        salient = self.look.among_kin(np.minimum(self.look.attention, 5), 4) > SALIENT
        body = salient & (self.look.pool(self.view.read(changed), self.view) > 0.5)
        count, parts = cv2.connectedComponents(body.view(np.uint8))
        if count > 1:
            stirring = np.bincount(parts.ravel(), (self._patch_motion * body).ravel())
            whole = (body & (parts == stirring.argmax())).astype(np.float32)
            if stirring.max() > 0.5 * self._patch_motion.sum() and whole.sum() > 2 * stirring.max():
                moment = copy(self.moment)
                moment.motion = np.maximum(moment.motion, cv2.resize(whole, size_of(moment.motion)))
                self.feel(moment)

    def shun(self, alike: Floats) -> None:
        """Count against each patch by how `alike` it is, from 0 to 1, to what is not wanted."""
        self._told -= POINT_ODDS * self.look.spread(alike, self.view).clip(0, 1)
        self._wanted *= 1 - alike

    def segment(
        self,
        appearance: Appearance,
        balance: Balance,
        inherited: Floats,
        shape: Floats,
        glimpses: Sequence[Glimpse],
        keep: Keep,
        is_calm: bool,
    ) -> None:
        """Find the mask. `inherited` is the `vigour` of the neighbouring key frames' objects, and
        `shape` the log-odds from their masks.
        """
        seen = appearance.odds(self.look, self.view, balance.appearance, balance.checks)
        if keep == "subject" and is_calm and appearance.logits(self.look).max() < RECOGNISED:
            seen -= 2 * balance.appearance  # or whatever is most like it would stand in for it
        seen = np.clip(seen + self._told, -2 * balance.appearance - 4, 2 * balance.appearance + 4)
        evidence = seen + balance.key_motion * self._motion + balance.key_bias
        evidence += self.view.read(shape)
        evidence += change_odds(self.view, glimpses, evidence, balance.key_rules)
        posterior = sweep(self.view, self._components, evidence, balance.key_rules).posterior
        liveliness = self.view.read(liveliness_of(self.moment, inherited, keep))
        if keep == "hinted":
            liveliness += parts_touching(
                posterior.mask, hinted_regions(self.moment.hints, self.view).values()
            )
        bare = (each.behind(np.zeros((1, 1), np.float32)) for each in glimpses)
        change = partial(change_odds, self.view, bare, evidence, balance.key_rules)
        kept, vigour = choose(posterior.mask, liveliness, keep, change if glimpses else None)
        self.mask = posterior.mask & kept
        self._seen = np.where(kept, seen, -np.abs(seen))
        self._probability = posterior.probability * kept
        self.box = box_of(self.mask, self.view.placement)
        to_view = np.linalg.inv(self.view.onto(self.coarse))
        self.coarse = resample(self._probability, to_view, size_of(self.coarse), 0.0)
        self.vigour = self.coarse * vigour

    def examples(self) -> tuple[Floats, Floats]:
        """Each patch's weight as object and as background, before any mask is known."""
        if any(hint.number for hint in self.moment.hints):
            moment, motion = self.moment, self._patch_motion
            inside, outside = hinted_examples(moment.hints, self.look, self.view, motion)
            return inside, outside if moment.names_all else outside * (1 - motion) ** 4
        # Water moves as much as a duck does, and there is more of it.
        moving = self._wanted * (self._patch_motion * np.minimum(self.look.attention, 5)) ** 2
        return moving * self.moment.clarity, (1 - self._patch_motion) ** 4

    def targets(self, guess: Appearance) -> Floats:
        """The mask per patch, and faintly what moves and is like the first `guess`.

        Without the second, a limb that one cut missed would be learned as background for good.
        """
        likely = (
            FAINT_TARGET * self._wanted * self._patch_motion**2 * sigmoid(guess.logits(self.look))
        )
        if self.moment.hints and self.moment.names_all:
            likely *= 0
        return np.maximum(self.look.pool(self._probability, self.view), likely)

    def specimen(self) -> Specimen:
        shares = self.look.pool(self._probability, self.view)
        return Specimen.of(self.look, shares, self._patch_motion)

    def anchor(self, rules: Rules) -> Anchor:
        return Anchor(self.view, self._planes, self._seen, self._probability, self.coarse, rules)
