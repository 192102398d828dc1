"""The streaming learner."""

from collections.abc import Generator, Iterable

import cv2
import numpy as np

from locus_video.inference.outline import Estimate
from locus_video.records import Frame, Size
from locus_video.settings import Settings

ANALYSIS_PIXELS = 960 * 540


def analysis_size(size: Size) -> Size:
    """The size at which the learner wants the frames of a video whose displayed size is `size`."""
    shrink = min(1.0, (ANALYSIS_PIXELS / (size[0] * size[1])) ** 0.5)
    return max(1, round(size[0] * shrink)), max(1, round(size[1] * shrink))


class VideoLearner:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.model = None

    def run(self, frames: Iterable[Frame]) -> Generator[Estimate, None, None]:
        """Yield one estimate per frame, in order."""
        dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        previous = None
        for frame in frames:
            grey = cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY)
            flow = dis.calc(grey, grey if previous is None else previous, None)
            pan = np.median(flow[::8, ::8], axis=(0, 1))
            camera = np.array([[1, 0, -pan[0]], [0, 1, -pan[1]], [0, 0, 1]])
            moving = np.linalg.norm(flow - pan, axis=2) > 2
            yield Estimate(frame.index, frame.time, moving, camera)
            previous = grey
