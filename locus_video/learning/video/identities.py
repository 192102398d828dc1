"""Gives numbers to objects, and gives a number back to one that returns."""

from collections.abc import Iterator, Sequence

import numpy as np

from locus_video.geometry import Box
from locus_video.learning.video.track import Track
from locus_video.records import label_of

PATIENCE = 3.0  # seconds for which a lost object may return


class Identities:
    def __init__(self, numbers: Iterator[int]) -> None:
        self._numbers = numbers
        self._last_seen: dict[int, tuple[float, Box]] = {}

    def note(self, time: float, tracks: Sequence[Track]) -> None:
        self._last_seen |= {track.number: (time, track.box) for track in tracks}
        self._last_seen = {
            n: seen for n, seen in self._last_seen.items() if time - seen[0] < PATIENCE
        }

    def number_for(self, time: float, box: Box, present: Sequence[Track]) -> int:
        """The number of the nearest lost object, or a new one."""
        taken = {label_of(track.number) for track in present}
        lost = [n for n in self._last_seen if label_of(n) not in taken]
        if lost:
            return min(lost, key=lambda n: np.abs(np.subtract(self._last_seen[n][1], box)).sum())
        return next(number for number in self._numbers if label_of(number) not in taken)
