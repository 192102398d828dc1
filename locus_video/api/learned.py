"""Feeds frames to the learner and pairs its estimates with the full-size pictures."""

from collections import deque
from collections.abc import Iterable, Iterator

from locus_video.geometry import size_of
from locus_video.inference.outline import Estimate, resolve
from locus_video.learning.video import analysis_size
from locus_video.media.scaling import resized
from locus_video.records import Frame, Result


def held_back(frames: Iterable[Frame]) -> tuple[Iterator[Frame], Iterator[Frame]]:
    """Return the frames at the learner's size, and at their own once the learner has had them."""
    held: deque[Frame] = deque()

    def for_learner() -> Iterator[Frame]:
        for frame in frames:
            held.append(frame)
            image = resized(frame.image, analysis_size(size_of(frame.image)))
            yield Frame(frame.index, frame.time, image)

    return for_learner(), iter(held.popleft, None)


def resolved(
    estimates: Iterable[Estimate], full_size: Iterator[Frame]
) -> Iterator[tuple[Frame, Result]]:
    for estimate, frame in zip(estimates, full_size, strict=False):
        yield frame, resolve(estimate, frame.image)
