"""A shot's hinted frames, and what they rule out in its other key frames."""

from collections.abc import Iterable, Sequence

import numpy as np

from locus_video.features.looks import Eye
from locus_video.features.view import View
from locus_video.kernels.logistic import sigmoid
from locus_video.learning.video.keys import Key
from locus_video.learning.video.moments import Moment
from locus_video.learning.video.rivals import foreignness
from locus_video.learning.video.sighting import PIXELS, WIDE_PATCHES, Sighting
from locus_video.model.appearance import Appearance

NEAREST = 4  # the nearest hinted frames, which say what else is not the object


class HintedFrames:
    """`keys` has a key frame for each, outside the window. `wide` has one again, as a whole."""

    def __init__(self, moments: Sequence[Moment]) -> None:
        self.keys = [Key([moment], None) for moment in moments]
        self.wide: list[Key] = []
        self._unwanted: Appearance | None = None

    @property
    def all(self) -> list[Key]:
        return self.keys + self.wide

    def add(self, moment: Moment) -> bool:
        """Whether it brings news. A stream's hints are not known beforehand."""
        known = (key.moment.frame.index for key in self.keys)
        if not moment.hints or moment.frame.index in known:
            return False
        self.keys.append(Key([moment], None))
        return True

    def learn_denials(self, eye: Eye) -> None:
        """Fit a rule for what hints call background, as against all else in their frames."""
        examples = []
        for moment in (key.moment for key in self.keys):
            if denials := [hint for hint in moment.hints if not hint.number]:
                image, box = moment.frame.image, moment.picture_box
                look, view = eye.look(image, box, WIDE_PATCHES), View.of(image, box, PIXELS)
                kin = np.maximum.reduce([hint.kin(look, view) for hint in denials])
                examples.append((look, kin, (1 - kin) ** 4))
        self._unwanted = Appearance.first_guess(examples) if examples else None

    def shun_denials(self, sighting: Sighting) -> None:
        if self._unwanted:  # a point's own patches are the likest, so others need a lift
            sighting.shun(sigmoid(self._unwanted.logits(sighting.look) + 2) ** 2)

    def shun_rivals(self, sighting: Sighting, neighbours: Iterable[Sighting]) -> None:
        index = sighting.moment.frame.index
        nearest = sorted(self.all, key=lambda key: abs(key.moment.frame.index - index))
        per_object = {hint.number: key for key in nearest[::-1] for hint in key.moment.hints}
        consulted = [*nearest[:NEAREST], *per_object.values()]
        told = {key: key.sighting.specimen() for key in consulted if key.sighting}
        complete = [specimen for key, specimen in told.items() if key.moment.names_all]
        nearby = [other.specimen() for other in neighbours]
        sighting.shun(foreignness(sighting.look, list(told.values()), complete, nearby))
