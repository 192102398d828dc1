"""Segments frames that the caller holds as arrays."""

import math
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing

import numpy as np
from numpy.typing import ArrayLike

from locus_video.api.learned import held_back, resolved
from locus_video.api.options import checked_settings, require
from locus_video.geometry import size_of
from locus_video.learning.video import VideoLearner
from locus_video.media.source import DEFAULT_RATE, check_size
from locus_video.records import Frame, Result
from locus_video.settings import Features


def segment(
    frames: Iterable[ArrayLike],
    *,
    fps: float = float(DEFAULT_RATE),
    features: Features = "auto",
    live: bool = False,
) -> Generator[Result, None, None]:
    """Yield one `Result` per frame, in order.

    Frames are uint8 RGB arrays of one shape, (height, width, 3). Each is copied, so a buffer may be
    reused. They are read a few seconds ahead of the results, perhaps from another thread. If
    `live`, each frame's result comes before the next frame is read.
    """
    require(0 < fps < math.inf, f"fps must be above 0, not {fps}.")
    require(
        not isinstance(frames, str | bytes) and isinstance(frames, Iterable),
        "segment takes an iterable of arrays. For a file, call split.",
    )
    return _results(VideoLearner(checked_settings(features, live=live)), _checked(frames, fps))


def _results(learner: VideoLearner, frames: Iterable[Frame]) -> Generator[Result, None, None]:
    small, full_size = held_back(frames)
    with closing(learner.run(small)) as estimates:
        for _, result in resolved(estimates, full_size):
            yield result


def _checked(arrays: Iterable[ArrayLike], fps: float) -> Iterator[Frame]:
    shape = None
    for index, array in enumerate(arrays):
        image = np.asarray(array).copy()
        require(
            image.dtype == np.uint8 and image.ndim == 3 and image.shape[2] == 3,
            f"Frame {index} is {image.dtype} of shape {image.shape}. "
            "Give uint8 RGB of shape (height, width, 3).",
        )
        shape = shape or image.shape
        require(
            image.shape == shape,
            f"Frame {index} has shape {image.shape}, but the first had {shape}.",
        )
        check_size(f"Frame {index}", size_of(image))
        yield Frame(index, index / fps, image)
