"""What a shot's key frames have taught about the object's appearance, retired ones too."""

from collections.abc import Iterable

import numpy as np

from locus_video.learning.video.keys import Key
from locus_video.model.appearance import Appearance
from locus_video.records import Floats

REMEMBER = 0.97  # of earlier lessons, per key frame with an object
HINT_SHARE = 0.5  # what the hinted frames' lessons count, beside all the others together


class Lessons:
    """`prior` is a saved class's appearance."""

    def __init__(self, prior: Appearance | None = None) -> None:
        self._prior = prior
        self._total: Floats | float = 0.0
        self._count = 0.0

    def keep(self, retired: Key) -> None:
        if retired.sighting and retired.sighting.box and retired.lesson is not None:
            self._total = REMEMBER * self._total + retired.lesson
            self._count = REMEMBER * self._count + 1

    def appearance(self, window: Iterable[Key], hinted: Iterable[Key], ridge: float) -> Appearance:
        """Fit to the kept lessons and to those of these key frames. `ridge` is per lesson."""
        own, told = (
            [key.lesson for key in keys if key.lesson is not None] for keys in (window, hinted)
        )
        total, count = sum(own, np.asarray(self._total, np.float32)), self._count + len(own)
        if told:
            weight = max(HINT_SHARE * count, len(told))
            total, count = total + weight * np.mean(told, axis=0), count + weight
        return Appearance.taught(total, ridge * count, self._prior)
