"""Which parts of a key frame's mask are objects, and which only look like them."""

from collections.abc import Callable, Iterable

import cv2
import numpy as np

from locus_video.inference.owners import beside
from locus_video.learning.video.cues import Keep
from locus_video.learning.video.moments import Moment
from locus_video.records import Floats, Mask

COMPARABLE = 0.2  # under a moving camera, a mover counts from this share of the most prominent
LIVELY = 0.15  # under a fixed one, from this mean motion
CLAIMED = 0.33  # beside a hinted object, from this mean claim
NEAR = 0.6  # of a hinted object's side
INHERITED = 0.5  # what a neighbouring key frame's verdict adds to a mover's prominence


def liveliness_of(moment: Moment, inherited: Floats, keep: Keep) -> Floats:
    """On the flow grid, each pixel's claim. `inherited` is the neighbouring key frames' vigour."""
    moving = moment.motion * moment.clarity
    if keep == "hinted":  # a part that comes out from behind something is near the rest
        return 0.01 * (1 + moving) + inherited + moving * beside(inherited > 0.5, NEAR)
    return moving + INHERITED * inherited


def parts_touching(mask: Mask, regions: Iterable[Floats]) -> Mask:
    _, parts = cv2.connectedComponents(mask.view(np.uint8))
    touched = {part for region in regions for part in np.unique(parts[region > 0.5])}
    return mask & np.isin(parts, list(touched))


def choose(
    mask: Mask, liveliness: Floats, keep: Keep, change: Callable[[], Floats | float] | None
) -> tuple[Mask, float]:
    """False on the parts of `mask` that are dropped; and the others' vigour, from 0 to 1.

    Flow is noisy, so where parts compete to be the subject, `change` is asked for the log-odds
    that each pixel differs from its own place in other frames.
    """
    count, parts = cv2.connectedComponents(mask.view(np.uint8))
    if count > 2 and change and keep == "subject":
        liveliness = liveliness * (0.05 + np.clip(change(), 0, 1))
    prominence = np.bincount(parts.ravel(), (liveliness * mask).ravel())
    if keep == "every mover":
        least = LIVELY * np.bincount(parts.ravel())
    elif keep == "hinted":  # each hinted object counts, whatever its size
        least = np.minimum(COMPARABLE * prominence.max(), CLAIMED * np.bincount(parts.ravel()))
    else:
        least = (0 if keep == "every likeness" else COMPARABLE) * prominence.max()
    wanted = prominence >= least
    kept = wanted[np.asarray(parts, np.intp)] | ~mask
    mean = float(prominence[wanted].sum() / max(1, np.count_nonzero(mask & kept)))
    lasting = keep in ("hinted", "every mover") and mean > 0.2
    return kept, 1.0 if lasting else min(mean, 1.0)
