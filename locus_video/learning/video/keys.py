"""Key frames: the few that get a look at their appearance, chosen by need."""

from collections.abc import Iterable, Iterator

import numpy as np

from locus_video.learning.video.cues import places_along
from locus_video.learning.video.moments import Moment
from locus_video.learning.video.sighting import Sighting
from locus_video.records import Floats

SHORTEST, LONGEST = 4, 30  # frames from one key frame to the next
NEED = 60.0  # the summed misfit, in levels, that calls for a key frame
NEED_PER_STEP = 2.0
PROOF = 0.15  # flow must remove this share of what it leaves, or nothing moved but the camera


class Key:
    """A key frame, with the `stretch` of frames that leads up to it from the key frame `before`.

    For each of those frames, `backs` and `forwards` give its pixels' places in the two key frames.
    """

    def __init__(self, stretch: list[Moment], before: "Key | None") -> None:
        self.stretch, self.moment = stretch, stretch[-1]
        self.sighting: Sighting | None = None
        self.lesson: Floats | None = None
        self.backs = places_along([moment.back for moment in stretch], self.moment.grey)[1:]
        earlier = [*([before.moment] if before else []), *stretch[:-1]]
        forwards = places_along([moment.forward for moment in earlier[::-1]], self.moment.grey)
        self.from_before, self.forwards = forwards[-1], forwards[: len(stretch)][::-1]
        by_camera, by_flow = np.sum([_misfits(moment) for moment in stretch], axis=0)
        steps = sum(moment.back is not None for moment in stretch)
        self.has_mover = bool(by_camera - by_flow > PROOF * (by_flow + 0.5 * steps))


def stretches(shot: Iterable[Moment]) -> Iterator[list[Moment]]:
    """Runs of frames that each end in a key frame. The first and last frames are key frames.

    A run ends once flow has failed to explain enough of what moves.
    """
    stretch: list[Moment] = []
    need = np.inf
    for moment in shot:
        stretch.append(moment)
        if moment.back:
            need += min(NEED_PER_STEP + _misfits(moment)[1], NEED / SHORTEST)
        if need >= NEED or len(stretch) == LONGEST:
            yield stretch
            stretch, need = [], 0
    if stretch:
        yield stretch


def _misfits(moment: Moment) -> tuple[float, float]:
    """The mean change in what moves that the camera leaves unexplained, and that the flow does."""
    if moment.misfits is None:
        return 0.0, 0.0
    weights = moment.motion**2
    weights /= weights.sum() + 1
    by_camera, by_flow = (float(np.vdot(weights, np.minimum(m, 40))) for m in moment.misfits)
    return by_camera, by_flow
