"""Where in a key frame the scout should look closely."""

import cv2
import numpy as np

from locus_video.geometry import Box, area, box_of, intersection, size_of
from locus_video.learning.video.cues import Keep
from locus_video.learning.video.guidance import hinted_box
from locus_video.learning.video.keys import Key
from locus_video.learning.video.window import Window
from locus_video.records import Mask


def expected_box(key: Key, window: Window, keep: Keep) -> Box | None:
    """Around the neighbours' masks as flow carries them, and the motion that touches them."""
    moment = key.moment
    if moment.hints:
        return hinted_box(moment.hints, size_of(moment.frame.image)) if moment.names_all else None
    likely = window.carried(key, lambda sighting: sighting.coarse) > 0.5
    either = likely | (moment.motion > 0.5)
    if keep != "every mover":
        _, parts = cv2.connectedComponents(either.view(np.uint8))
        support = np.bincount(parts.ravel(), (likely * (0.2 + moment.motion)).ravel())
        least = 0 if keep == "hinted" else 0.1 * support.max()
        either = (support > least)[np.asarray(parts, np.intp)]
    return box_of(either, moment.to_picture)


def focus_of(key: Key, window: Window) -> Mask:
    """On the flow grid, where the object may be."""
    own = key.sighting
    likely = own.coarse if own else window.carried(key, lambda other: other.coarse)
    return (likely > 0.3) | (key.moment.motion > 0.6)


def serves(looked: Box, wanted: Box) -> bool:
    """Whether a look that was taken is about as close as the one `wanted`, and covers it."""
    covered = area(intersection(wanted, looked))
    return area(wanted) > 0.7 * area(looked) and covered > 0.9 * area(wanted)
