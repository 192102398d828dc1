"""When the scout works: a few seconds ahead of a file's frames, or just behind a live source's."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import reduce

import numpy as np

from locus_video.learning.video.cues import (
    Anchor,
    Cue,
    Keep,
    Link,
    Witnesses,
    places_along,
    round_trip,
)
from locus_video.learning.video.keys import Key, Pacer, shows_a_mover, stretches
from locus_video.learning.video.moments import Moment
from locus_video.learning.video.scout import Scout
from locus_video.model.glimpse import Glimpse
from locus_video.model.plate import Plate

WINDOW = 96  # frames
REVIEW_EVERY = 32
LIVE_DELAY = 4  # frames after which a key frame's verdict applies
STILL_FRAMES = 12  # in fewer, a slow pan passes for a fixed camera
SECOND_THOUGHTS = 4  # the key frame at which a live scout discovers its object again


def looking_ahead(scout: Scout, shot: Iterable[Moment]) -> Iterator[Cue]:
    behind: Anchor | None = None
    until_review = 0

    def release() -> Iterator[Cue]:
        nonlocal behind, until_review
        key = scout.keys[0]
        ahead = scout.verdict(key)
        witnesses = Witnesses([behind, ahead])
        own, others = _glimpses(scout, key)
        scout.retire()
        until_review -= len(key.stretch)
        for i, moment in enumerate(key.stretch):
            share = (i + 1) / len(key.stretch)
            links = [Link(behind, key.backs[i], 1 - share)] if behind and share < 1 else []
            links += [Link(ahead, key.forwards[i], share)] if ahead else []
            glimpses = [each.after(key.cameras[i]) for each in own * (share < 1) + others]
            yield Cue(moment, witnesses, links, scout.plate, glimpses, scout.keep)
        behind = ahead

    for stretch in stretches(shot):
        scout.add(stretch)
        while scout.window.frames > WINDOW:
            if until_review <= 0:
                scout.review(scout.holds_still(scout.keys))
                until_review = REVIEW_EVERY
            yield from release()
    scout.review(scout.holds_still(scout.keys))
    while scout.keys:
        yield from release()


def _glimpses(scout: Scout, key: Key) -> tuple[list[Glimpse], list[Glimpse]]:
    """The key frame's own, which is no evidence about itself, and its neighbours'."""
    own = None if scout.plate else key.glimpse
    return [own] if own else [], scout.glimpses(key, after=1)


@dataclass(frozen=True)
class _Verdict:
    anchor: Anchor | None
    witnesses: Witnesses
    plate: Plate | None = None
    glimpses: Sequence[Glimpse] = ()

    def cue(self, moments: Sequence[Moment], keep: Keep) -> Cue:
        """For the last of `moments`, of which the first is this verdict's key frame."""
        now, links = moments[-1], []
        if self.anchor:
            places = places_along([each.back for each in moments[1:]], now.grey)[-1]
            onward = places_along([each.forward for each in moments[-2::-1]], now.grey)[-1]
            # Flow from the past drags an object's odds over what it has uncovered.
            links.append(Link(self.anchor, places, 1.0, round_trip(places, onward)))
        back = reduce(np.matmul, (np.linalg.inv(each.camera) for each in moments[1:]), np.eye(3))
        glimpses = [each.after(back) for each in self.glimpses]
        return Cue(now, self.witnesses, links, self.plate, glimpses, keep)


def keeping_up(scout: Scout, shot: Iterable[Moment]) -> Iterator[Cue]:
    """The scout works in a thread. Its verdicts apply after a set delay, so runs are repeatable.

    Only while there is no object yet does a frame wait for its own verdict.
    """
    pacer, since = Pacer(), list[Moment]()  # from the verdict's key frame on
    verdict, keep = _Verdict(None, Witnesses([])), scout.keep
    pending: Future[_Verdict] | None = None
    studied = age = until_review = 0

    def study(stretch: list[Moment]) -> _Verdict:
        nonlocal studied, until_review
        scout.add(stretch)
        while scout.window.frames > WINDOW:
            scout.retire()
        studied += scout.appearance is not None
        until_review -= len(stretch)
        unsure = not scout.appearance or stretch[-1].hints or studied == SECOND_THOUGHTS
        # A plate goes wrong as soon as the camera moves, so only the newest key frames count.
        judged = [scout.keys[0], *scout.keys[1:][-2:]]
        fixed = scout.window.frames >= STILL_FRAMES and scout.holds_still(judged)
        if unsure or until_review <= 0 or fixed != bool(scout.plate):
            scout.review(fixed, afresh=studied == SECOND_THOUGHTS)
            until_review = REVIEW_EVERY
        found = scout.verdict(scout.keys[-1])
        own, others = _glimpses(scout, scout.keys[-1])
        return _Verdict(found, Witnesses([found]), scout.plate, own + others)

    with ThreadPoolExecutor(1, "locus-scout") as worker:
        for moment in shot:
            since.append(moment)
            age += 1
            waiting = pending is None and scout.appearance is None
            if stretch := pacer.add(moment, urgent=waiting and shows_a_mover([moment])):
                if pending:
                    verdict, since = pending.result(), since[-age - 1 :]
                pending, age = worker.submit(study, stretch), 0
            if pending and (waiting or moment.hints or age >= LIVE_DELAY):
                verdict, since = pending.result(), since[-age - 1 :]
                pending, keep = None, scout.keep
            yield verdict.cue(since, keep)
