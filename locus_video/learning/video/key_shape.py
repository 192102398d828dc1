"""The class's shape in a key frame: its neighbours' masks, deformed onto it along the flow."""

from collections.abc import Iterable

import cv2
import numpy as np

from locus_video.geometry import sample
from locus_video.learning.video.cues import rigid
from locus_video.learning.video.moments import Moment
from locus_video.learning.video.sighting import Sighting
from locus_video.model.rules import Rules
from locus_video.records import Floats

EVEN = 0.45  # the mean mask at which a pixel is as likely object as not
TOLERANCE, TOLERANCE_SIDE = 14.0, 21  # levels of grey, averaged over so many flow pixels


def shape_odds(
    moment: Moment, neighbours: Iterable[tuple[Sighting, Floats]], rules: Rules
) -> Floats:
    """Log-odds on the flow grid. A neighbour counts as far as the flow makes the two agree."""
    total = trust = np.zeros_like(moment.motion)
    for other, places in neighbours if rules.shape else ():
        if other.box:
            bent = places if rules.stiffness is not None else rigid(places, other.coarse)
            misfit = cv2.absdiff(sample(other.moment.grey, bent), moment.grey)
            misfit = cv2.blur(misfit, (TOLERANCE_SIDE, TOLERANCE_SIDE))
            weight = 1 / (1 + (misfit / np.float32(TOLERANCE)) ** 4)
            total, trust = total + weight * (sample(other.coarse, bent, 0.0) - EVEN), trust + weight
    return rules.shape * total / (trust + 1)
