"""One look at a key frame, and the mask that the class's appearance finds in it."""

import cv2
import numpy as np

from locus_video.features.contrast import enclosure
from locus_video.features.looks import Eye
from locus_video.features.view import View, shrink
from locus_video.geometry import Box, box_of, resample, size_of
from locus_video.inference.owners import beside
from locus_video.inference.sweep import sweep
from locus_video.kernels.logistic import sigmoid
from locus_video.learning.video.balance import Balance
from locus_video.learning.video.cues import Anchor, Keep
from locus_video.learning.video.guidance import hinted_examples, hinted_odds
from locus_video.learning.video.moments import Moment
from locus_video.model.appearance import Appearance
from locus_video.model.palette import Palette
from locus_video.records import Floats, Mask

PIXELS = 40_000
COMPARABLE = 0.2  # under a moving camera, a mover counts from this share of the most prominent
LIVELY = 0.15  # under a fixed one, from this mean motion
NEAR = 0.6  # of a hinted object's side
INHERITED = 0.5  # what a neighbouring key frame's verdict adds to a mover's prominence
EVEN_SHAPE = 0.3  # the neighbours' mean mask at which a pixel is as likely object as not
FAINT_TARGET = 0.5


class Sighting:
    def __init__(self, moment: Moment, eye: Eye, box: Box, patches: int, enclosed: float) -> None:
        """The share `enclosed` of the motion counts only where its colours are enclosed too."""
        self.moment = moment
        self.look = eye.look(moment.frame.image, box, patches)
        self.view = View.of(moment.frame.image, box, PIXELS)
        self._planes = eye.planes(self.view)
        self._components = Palette.fit(self._planes).assign(self._planes)
        self._motion = self.view.read(moment.motion)
        if enclosed:
            small = shrink(moment.frame.image, size_of(moment.motion))
            self._motion *= 1 + enclosed * (self.view.read(enclosure(small, moment.motion)) - 1)
        self._patch_motion = self.look.pool(self._motion, self.view)
        self._told = moment.barred(self.view)
        if moment.hints:
            self._told += hinted_odds(moment.hints, self.look, self.view)
        self.coarse = self.vigour = np.zeros_like(moment.motion)
        self.box: Box | None = None

    def segment(
        self,
        appearance: Appearance,
        balance: Balance,
        inherited: Floats,
        shape: Floats | None,
        keep: Keep,
    ) -> None:
        """Find the mask. `inherited` is the `vigour` of the neighbouring key frames' objects, and
        `shape` their mean mask.
        """
        seen = appearance.odds(
            self.look, self.view, balance.appearance, balance.kin, balance.upright
        )
        seen = np.clip(seen + self._told, -2 * balance.appearance - 4, 2 * balance.appearance + 4)
        evidence = seen + balance.key_motion * self._motion + balance.key_bias
        if shape is not None:
            evidence += balance.key_rules.shape * (self.view.read(shape) - EVEN_SHAPE)
        posterior = sweep(self.view, self._components, evidence, balance.key_rules).posterior
        moving = self.moment.motion * self.moment.clarity
        if keep == "hinted":
            liveliness = self.view.read(
                0.01 * (1 + moving) + inherited + moving * _around(inherited)
            )
            liveliness += self._told > 1 if self.moment.hints else 0
        else:
            liveliness = self.view.read(moving + INHERITED * inherited)
        _, parts = cv2.connectedComponents(posterior.mask.view(np.uint8))
        prominence = np.bincount(parts.ravel(), (liveliness * posterior.mask).ravel())
        if keep == "every mover":
            wanted = prominence >= LIVELY * np.bincount(parts.ravel())
        else:
            wanted = prominence >= COMPARABLE * prominence.max()
        kept = wanted[parts] | ~posterior.mask
        self.mask = posterior.mask & kept
        self._seen = np.where(kept, seen, -np.abs(seen))
        self._probability = posterior.probability * kept
        self.box = box_of(self.mask, self.view.placement)
        to_view = np.linalg.inv(self.view.onto(self.coarse))
        self.coarse = resample(self._probability, to_view, size_of(self.coarse), 0.0)
        mean = prominence[wanted].sum() / max(1, np.count_nonzero(self.mask))
        self.vigour = self.coarse * (
            1.0 if keep == "hinted" and mean > 0.2 else min(float(mean), 1.0)
        )

    def examples(self) -> tuple[Floats, Floats]:
        """Each patch's weight as object and as background, before any mask is known."""
        if any(hint.number for hint in self.moment.hints):
            return hinted_examples(self.moment.hints, self.look, self.view, self._patch_motion)
        moving = self._patch_motion**2 * np.minimum(self.look.attention, 5)
        return moving * self.moment.clarity, (1 - self._patch_motion) ** 4

    def targets(self, guess: Appearance) -> Floats:
        """The mask per patch, and faintly what moves and is like the first `guess`.

        Without the second, a limb that one cut missed would be learned as background for good.
        """
        likely = FAINT_TARGET * self._patch_motion**2 * sigmoid(guess.logits(self.look))
        if self.moment.hints:
            likely *= 0
        return np.maximum(self.look.pool(self._probability, self.view), likely)

    def anchor(self) -> Anchor:
        return Anchor(self.view, self._planes, self._seen, self._probability, self.coarse)


def _around(inherited: Floats) -> Mask:
    """A part that comes out from behind something is near the rest."""
    return beside(inherited > 0.5, NEAR)
