"""Tells a hinted object from other things, by the likest patches of the hinted frames.

A linear rule that is taught by its own masks comes to accept whatever moves beside its object.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from locus_video.features.looks import Look
from locus_video.records import Floats

COVERED = 0.3  # the share of a patch from which it is the object's
# All below are cosines of tokens. A patch that is less like the object than this is a stranger's.
STRANGE = 0.37
HEARSAY = 0.3  # what a patch counts less if no hint vouches for it
DECISIVE = 0.14  # the rivals' lead


@dataclass(frozen=True)
class Specimen:
    """One look's tokens of the object, and of the `rivals` that stand out or move beside it."""

    own: Floats
    rivals: Floats

    @classmethod
    def of(cls, look: Look, shares: Floats, motion: Floats) -> "Specimen":
        """`shares` says how much of each patch is object."""
        apart = cv2.dilate(shares, np.ones((3, 3), np.uint8)) < COVERED
        things = apart & (look.attention * (0.5 + motion) > 1)
        return cls(look.tokens[shares > COVERED], look.tokens[things])


def foreignness(
    look: Look,
    vouched: Sequence[Specimen],
    complete: Sequence[Specimen],
    nearby: Sequence[Specimen],
) -> Floats:
    """From 0 to 1 per patch, how surely it is not of a hinted object.

    Hints have `vouched` for some specimens, and in the `complete` ones they name every object. The
    `nearby` key frames show how the objects look by now.
    """
    if not any(len(specimen.own) for specimen in vouched):  # too thin to fill a patch
        return np.zeros_like(look.attention)
    flat = look.tokens.reshape(-1, look.tokens.shape[2])

    def likest(tokens: Iterable[Floats]) -> Floats:
        return np.asarray((flat @ np.vstack([flat[:0], *tokens]).T).max(axis=1, initial=0))

    own = np.maximum(likest(s.own for s in vouched), likest(s.own for s in nearby) - HEARSAY)
    lead = np.maximum(likest(s.rivals for s in complete), STRANGE) - own
    foreign = np.clip(look.among_kin(lead.reshape(look.attention.shape), 1) / DECISIVE, 0, 1)
    return np.minimum(foreign, cv2.blur(foreign, (3, 3)))  # a limb's patches are half ground
