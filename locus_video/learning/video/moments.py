"""The first stage of a video: each frame with its shot and its flow to both neighbours."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import cycle

import cv2
import numpy as np

from locus_video.features.camera import camera_flow
from locus_video.features.motion import FlowMeter, Step, flow_picture, inside_bars
from locus_video.features.view import View, brightened, crop, shrink
from locus_video.geometry import Box, placed_box, rescaling, size_of, surround, union
from locus_video.learning.video.guidance import CERTAIN, Guidance, Hint
from locus_video.records import Floats, Frame, Image, Mask

BRIGHT, MOST_GAIN = 150, 5.0  # a dark frame's highlights are lifted to this level
SAME_SHOT = 0.55  # the least likeness of two frames of one shot, beside the last two pairs'
# Flow is measured once so many of its grid's pixels have changed by so many levels.
CHANGED_PIXELS, CHANGED_LEVELS = 24, 10


@dataclass
class Moment:
    """`back` and `forward` are None where the picture does not change, and at a shot's ends.

    `grey` is the frame on the flow grid, and `inner` its part inside any black bars. Where there
    is a step `back`, `misfits` are the change that is left after the camera, and after the flow.
    `allowed` is where objects can be, if not everywhere.
    `names_all` says that its `hints` are about every hinted object. The `frame` has been
    brightened by `gain`.
    The next stage fills in `motion`, from 0 to 1, and its `clarity`, which is low for mere noise.
    """

    frame: Frame
    grey: Image
    inner: Box
    allowed: Floats | None = None
    hints: Sequence[Hint] = ()
    names_all: bool = False
    gain: float = 1.0
    shot: int = 0
    back: Step | None = None
    forward: Step | None = None
    misfits: tuple[Image, Image] | None = None
    motion: Floats = field(init=False)
    clarity: float = field(init=False)

    @property
    def to_picture(self) -> Floats:
        """Takes the flow grid to the frame's pixels."""
        return rescaling(size_of(self.grey), size_of(self.frame.image))

    @property
    def picture_box(self) -> Box:
        return surround(placed_box(self.inner, self.to_picture), 0, size_of(self.frame.image))

    @property
    def camera(self) -> Floats:
        """The homography that takes the last frame's background to this one's."""
        if self.back is None:
            return np.eye(3)
        return np.asarray(self.to_picture @ np.linalg.inv(self.to_picture @ self.back.camera))

    @cached_property
    def misfit(self) -> tuple[float, float]:
        """The means of the `misfits` over what moves."""
        if self.misfits is None:
            return 0.0, 0.0
        weights = self.motion**2
        weights /= weights.sum() + 1
        by_camera, by_flow = (float(np.vdot(weights, np.minimum(m, 40))) for m in self.misfits)
        return by_camera, by_flow

    def barred(self, view: View) -> Floats | float:
        """The log-odds that keep objects where they are allowed."""
        return 0.0 if self.allowed is None else 3 * CERTAIN * (view.read(self.allowed) - 1)

    def velocity(self, view: View, where: Mask) -> Floats:
        """How far the pixels `where` have moved since the last frame, beyond the camera."""
        if self.back is None:
            return np.zeros(2)
        own = view.read(camera_flow(self.back.camera, *size_of(self.grey)) - self.back.flow)
        return np.asarray(np.median(own[where], axis=0) * np.diagonal(self.to_picture)[:2])


def measured(frames: Iterable[Frame], guidance: Guidance) -> Iterator[Moment]:
    """A moment's step `forward` is filled in when the next frame is read.

    Each step starts from the last frame that changed, so repeats and slow motion do no harm.
    """
    linker = _Linker()
    last: Moment | None = None
    allowed, numbers = None, {hint.number for hint in guidance.hints} - {0}
    for frame in frames:
        gain = _gain(frame.image)
        if gain > 1:
            frame = replace(frame, image=brightened(frame.image, gain))
        grey = flow_picture(frame.image)
        if last is None and guidance.region is not None:
            allowed = shrink(guidance.region.astype(np.float32), size_of(frame.image))
        hints = [hint for hint in guidance.hints if hint.frame == frame.index]
        names_all = {hint.number for hint in hints} >= numbers
        moment = Moment(frame, grey, inside_bars(grey), allowed, hints, names_all, gain)
        if last is None:
            reference = grey
        else:
            moment.shot = last.shot
            if np.count_nonzero(cv2.absdiff(grey, reference) > CHANGED_LEVELS) > CHANGED_PIXELS:
                linker.link(last, reference, moment)
                reference = grey
        yield moment
        last = moment


def _gain(image: Image) -> float:
    """Undoes a fade, which would hide edges and change every colour."""
    counts = np.cumsum(np.bincount(image[::16, ::16].ravel()))
    highlight = int(np.searchsorted(counts, 0.99 * counts[-1]))
    return min(max(BRIGHT / (highlight + 1), 1.0), MOST_GAIN)


class _Linker:
    """Measures the steps between two frames, unless there is a cut."""

    def __init__(self) -> None:
        self._meter, self._onward = FlowMeter(), cycle((True, False))
        self._likenesses: deque[float] = deque(maxlen=2)

    def link(self, last: Moment, reference: Image, moment: Moment) -> None:
        inner = union([last.inner, moment.inner])
        # Flow bleeds over what is being covered, so the direction that is measured alternates.
        if next(self._onward):
            forward = self._meter.step(reference, moment.grey, inner)
            back = forward.reversed()
        else:
            back = self._meter.step(moment.grey, reference, inner)
            forward = back.reversed()
        expected = back.fetch(reference)
        likeness = _likeness(crop(expected, inner), crop(moment.grey, inner))
        # In a whip pan flow fails by degrees, and at a cut all at once.
        if likeness < SAME_SHOT * min(self._likenesses, default=1):
            moment.shot += 1
            self._likenesses.clear()
            return
        self._likenesses.append(max(likeness, SAME_SHOT))
        moment.back, last.forward = back, forward
        gain = (moment.grey.mean() + 1) / (reference.mean() + 1)  # a fade is no surprise
        by_camera, by_flow = (
            np.asarray(cv2.absdiff(brightened(guess, gain), moment.grey), np.uint8)
            for guess in (back.fetch_by_camera(reference), expected)
        )
        moment.misfits = by_camera, by_flow


def _likeness(a: Image, b: Image) -> float:
    """The correlation of fine detail, which exposure does not change. Blank pictures are alike."""
    x, y = (cv2.subtract(g, cv2.blur(g, (15, 15)), dtype=cv2.CV_32F).ravel() for g in (a, b))
    noise = 4.0 * len(x)
    return float((x @ y + noise) / np.sqrt((x @ x + noise) * (y @ y + noise)))
