"""Joins the stages of the streaming learner, each in its own thread."""

from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing
from itertools import count, groupby
from threading import Event

from locus_video.features.looks import Eye
from locus_video.geometry import fit_pixels
from locus_video.inference.outline import Estimate
from locus_video.learning.video.balance import balance_for
from locus_video.learning.video.cues import Cue
from locus_video.learning.video.follower import Follower
from locus_video.learning.video.identities import LAG, Identities
from locus_video.learning.video.moments import Moment, measured
from locus_video.learning.video.movers import with_motion
from locus_video.learning.video.scout import Scout
from locus_video.records import Frame, Size
from locus_video.settings import Settings
from locus_video.stages import ahead, single_threaded_libraries

ANALYSIS_PIXELS = 960 * 540
MOMENTS_QUEUED, CUES_QUEUED = 16, 16


def analysis_size(size: Size) -> Size:
    """The size at which the learner wants the frames of a video whose displayed size is `size`."""
    return fit_pixels(size, ANALYSIS_PIXELS)


class VideoLearner:
    """No stage reads what a later one writes, so the result does not depend on their timing."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._eye = Eye(settings.features)
        self._balance = balance_for(self._eye.features, settings)
        self._stopped = Event()

    def run(self, frames: Iterable[Frame]) -> Generator[Estimate, None, None]:
        """Yield one estimate per frame, in order."""
        numbers = count(1)
        with ExitStack() as stack:
            stack.enter_context(single_threaded_libraries())
            moments = stack.enter_context(
                closing(ahead(with_motion(measured(frames)), MOMENTS_QUEUED))
            )
            cues = stack.enter_context(closing(ahead(self._scouted(moments), CUES_QUEUED)))
            stack.callback(self._stopped.set)
            for _, shot in groupby(cues, lambda cue: cue.moment.shot):
                follower = Follower(self._eye, self._balance, self._settings.uses("warm-start"))
                yield from Identities(numbers, None, LAG).run(map(follower.follow, shot))

    def _scouted(self, moments: Iterable[Moment]) -> Iterator[Cue]:
        for _, shot in groupby(moments, lambda moment: moment.shot):
            scout = Scout(self._eye, self._balance, None, self._checkpoint)
            for _key, cues in scout.run(shot):
                yield from cues

    def _checkpoint(self) -> None:
        if self._stopped.is_set():
            raise CancelledError
