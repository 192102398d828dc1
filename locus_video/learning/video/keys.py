"""Key frames: the few that get a look at their appearance, chosen by need."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from locus_video.features.view import crop
from locus_video.learning.video.cues import places_along
from locus_video.learning.video.moments import Moment
from locus_video.learning.video.sighting import Sighting
from locus_video.model.glimpse import Glimpse
from locus_video.records import Floats

SHORTEST, LONGEST = 5, 30  # frames from one key frame to the next
NEED = 80.0  # the summed misfit, in levels, that calls for a key frame
NEED_PER_STEP = 2.0
CALM = 10.0  # the misfit per frame, in levels, that fine detail alone can leave
STIRRING = 0.6  # the chance that full motion outside the mask is a part that the mask lacks
PROOF = 0.15  # flow must remove this share of what it leaves, or nothing moved but the camera


class Key:
    """A key frame, with the `stretch` of frames that leads up to it from the key frame `before`.

    For each of those frames, `backs` and `forwards` give its pixels' places in the two key frames,
    and `cameras` takes its background to this one's. `camera_before` does so for the one `before`.
    """

    def __init__(self, stretch: list[Moment], before: "Key | None") -> None:
        self.stretch, self.moment = stretch, stretch[-1]
        self.sighting: Sighting | None = None
        self.lesson: Floats | None = None
        self.backs = places_along([moment.back for moment in stretch], self.moment.grey)[1:]
        earlier = [*([before.moment] if before else []), *stretch[:-1]]
        forwards = places_along([moment.forward for moment in earlier[::-1]], self.moment.grey)
        self.from_before, self.forwards = forwards[-1], forwards[: len(stretch)][::-1]
        onward = (moment.camera for moment in stretch[::-1])
        cameras = list(accumulate(onward, np.matmul, initial=np.eye(3)))
        self.camera_before, *self.cameras = cameras[::-1]
        self.has_mover = shows_a_mover(stretch)

    @property
    def is_calm(self) -> bool:
        """Whether the camera explains all. In a blur, flow fails to prove a mover that is there."""
        by_camera = np.mean([moment.misfit[0] for moment in self.stretch])
        return not self.has_mover and bool(by_camera < CALM)

    @property
    def glimpse(self) -> Glimpse | None:
        """None while no object is known here: one that was missed would pass for background."""
        if self.sighting is None or self.sighting.box is None:
            return None
        covered, inner = np.ones_like(self.moment.motion), self.moment.inner  # bars cover it too
        crop(covered, inner)[:] = crop(
            np.maximum(self.sighting.coarse, STIRRING * self.moment.motion), inner
        )
        return self._whole.behind(covered)

    @cached_property
    def _whole(self) -> Glimpse:
        return Glimpse.of(self.moment.frame.image)


class Pacer:
    """Gathers a shot's frames into stretches that each end in a key frame.

    The first frame is one, and so is a hinted one. Otherwise a stretch ends once flow has failed
    to explain enough of what moves.
    """

    def __init__(self) -> None:
        self._stretch: list[Moment] = []
        self._need = np.inf

    def add(self, moment: Moment, urgent: bool = False) -> list[Moment]:
        """The stretch that `moment` ends, or an empty list."""
        self._stretch.append(moment)
        if moment.back:
            self._need += min(NEED_PER_STEP + moment.misfit[1], NEED / SHORTEST)
        due = self._need >= NEED or len(self._stretch) == LONGEST
        return self.rest() if due or urgent or moment.hints else []

    def rest(self) -> list[Moment]:
        stretch, self._stretch, self._need = self._stretch, [], 0
        return stretch


def stretches(shot: Iterable[Moment]) -> Iterator[list[Moment]]:
    pacer = Pacer()
    yield from filter(None, map(pacer.add, shot))
    yield from filter(None, [pacer.rest()])


def shows_a_mover(stretch: Sequence[Moment]) -> bool:
    by_camera, by_flow = np.sum([moment.misfit for moment in stretch], axis=0)
    steps = sum(moment.back is not None for moment in stretch)
    return bool(by_camera - by_flow > PROOF * (by_flow + 0.5 * steps))
