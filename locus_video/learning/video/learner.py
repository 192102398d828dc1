"""Joins the stages of the streaming learner, each in its own thread."""

from collections.abc import Generator, Iterable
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
from locus_video.learning.video.guidance import Guidance
from locus_video.learning.video.identities import LAG, Identities
from locus_video.learning.video.moments import Moment, measured
from locus_video.learning.video.movers import with_motion, with_past_motion
from locus_video.learning.video.schedules import keeping_up, looking_ahead
from locus_video.learning.video.scout import Scout
from locus_video.records import Frame, Size
from locus_video.settings import Settings
from locus_video.stages import ahead, single_threaded_libraries

ANALYSIS_PIXELS = 854 * 480
NETWORK_THREADS = 2  # the scout is the slowest stage, and the only one at the start
MOMENTS_QUEUED, CUES_QUEUED = 8, 8


def analysis_size(size: Size) -> Size:
    """The size at which the learner wants the frames of a video whose displayed size is `size`."""
    return fit_pixels(size, ANALYSIS_PIXELS)


class VideoLearner:
    """No stage reads what a later one writes, so the result does not depend on their timing."""

    def __init__(self, settings: Settings, guidance: Guidance | None = None) -> None:
        self._settings, self._guidance = settings, guidance or Guidance()
        self.eye = Eye(settings.features, NETWORK_THREADS)
        self._balance = balance_for(self.eye.features, settings, self._guidance)
        self._hinted: list[Moment] = []
        self._stopped = Event()

    def preview(self, frames: Iterable[Frame]) -> set[int]:
        """Read on to the last hint, so that hints hold for earlier frames too.

        Return the numbers of the hinted frames that never came.
        """
        missing = {hint.frame for hint in self._guidance.hints}
        with single_threaded_libraries():
            for moment in with_motion(measured(frames, self._guidance)):
                if moment.hints:
                    self._hinted.append(moment)
                    missing.discard(moment.frame.index)
                if not missing:
                    break
        return missing

    def run(self, frames: Iterable[Frame]) -> Generator[Estimate, None, None]:
        """Yield one estimate per frame, in order."""
        numbers, live = count(1), self._settings.live
        with ExitStack() as stack:
            stack.enter_context(single_threaded_libraries())
            moments = measured(frames, self._guidance)
            if live:
                cues = stack.enter_context(closing(self._scouted(with_past_motion(moments))))
            else:
                moments = stack.enter_context(closing(ahead(with_motion(moments), MOMENTS_QUEUED)))
                cues = stack.enter_context(closing(ahead(self._scouted(moments), CUES_QUEUED)))
            stack.callback(self._stopped.set)
            for number, shot in groupby(cues, lambda cue: cue.moment.shot):
                follower = Follower(self.eye, self._balance, self._settings.uses("warm-start"))
                identities = Identities(
                    numbers, self._guidance, self._hinted_in(number), 0 if live else LAG
                )
                yield from identities.run(map(follower.follow, shot))

    def _scouted(self, moments: Iterable[Moment]) -> Generator[Cue, None, None]:
        schedule = keeping_up if self._settings.live else looking_ahead
        for number, shot in groupby(moments, lambda moment: moment.shot):
            hinted = self._hinted_in(number)
            scout = Scout(self.eye, self._balance, self._guidance, hinted, self._checkpoint)
            yield from schedule(scout, shot)

    def _hinted_in(self, shot: int) -> list[Moment]:
        return [moment for moment in self._hinted if moment.shot == shot]

    def _checkpoint(self) -> None:
        if self._stopped.is_set():
            raise CancelledError
