"""What the calls on photos return."""

from dataclasses import dataclass, field

import numpy as np

from locus_video.learning.photos.records import Status
from locus_video.media.run_lengths import RunLengths
from locus_video.records import Floats, Image, Mask


@dataclass(frozen=True)
class PhotoResult:
    """What a class makes of one photo. `file` is relative to the folder of photos.

    `latent` is the object's place in an FSA model's shape space.
    """

    file: str
    confidence: float
    status: Status
    run_lengths: RunLengths | None = field(default=None, repr=False)
    part_lengths: tuple[RunLengths, ...] = field(default=(), repr=False)
    latent: Floats | None = field(default=None, repr=False, compare=False)

    @property
    def part_map(self) -> Image | None:
        """Like `mask`, with 0 on the background and parts from 1; None without parts."""
        if not self.part_lengths:
            return None
        parts = np.zeros((self.part_lengths[0].height, self.part_lengths[0].width), np.uint8)
        for number, part in enumerate(self.part_lengths, 1):
            parts[part.decode()] = number
        return parts

    @property
    def mask(self) -> Mask | None:
        """At the displayed size, unpacked at each use; None for an unreadable photo."""
        return self.run_lengths.decode() if self.run_lengths else None

    @property
    def box(self) -> tuple[int, int, int, int] | None:
        """x, y, width, height; None without an object."""
        return self.run_lengths.box if self.run_lengths and self.run_lengths.area else None


@dataclass(frozen=True)
class Verdict:
    """One photo's likeliest class, and every class's score. An unreadable photo has neither."""

    file: str
    label: str | None
    scores: dict[str, float]

    @property
    def score(self) -> float | None:
        return None if self.label is None else self.scores[self.label]
