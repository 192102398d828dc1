"""What real footage does to a clean clip. Each variant maps a take to a take, truth and all."""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice, pairwise
from typing import cast

import cv2
import numpy as np

from locus_video.geometry import pixel_grid, size_of
from locus_video.records import Image, Mask
from tools.encoding import FRAME_RATE

Take = Sequence[tuple[Image, Mask]]  # RGB pictures with their truth
Frames = Iterator[tuple[Image, Mask | None]]  # a frame without truth is not scored

WHITE = (255, 255, 255)


def clean(take: Take) -> Frames:
    yield from take


def letterbox(take: Take) -> Frames:
    return _padded(take, 2 * (take[0][1].shape[0] // 12), 0)


def pillarbox(take: Take) -> Frames:
    return _padded(take, 0, 2 * (take[0][1].shape[1] // 12))


def logo(take: Take) -> Frames:
    height, width = take[0][1].shape
    ink = np.zeros((height, width, 3), np.uint8)
    center, radius = (width - height // 8, height // 8), height // 14
    cv2.circle(ink, center, radius, (220, 30, 40), cv2.FILLED)
    _write(ink, "TV", (center[0] - 2 * radius // 3, center[1] + radius // 3))
    return (_stamped(picture, truth, ink) for picture, truth in take)


def clock(take: Take) -> Frames:
    """A burnt-in timecode, whose last digits change in every frame."""
    for index, (picture, truth) in enumerate(take):
        ink, height = np.zeros_like(picture), len(picture)
        seconds, frames = divmod(index, FRAME_RATE)
        _write(ink, f"10:42:{seconds % 60:02}:{frames:02}", (height // 20, height - height // 20))
        yield _stamped(picture, truth, ink)


def repeated(take: Take) -> Frames:
    """24 pictures a second carried in 60 frames."""
    return (take[index * 2 // 5] for index in range(len(take) * 5 // 2))


def slow(take: Take) -> Frames:
    """Four times slower, by frames interpolated along the flow. Only the real ones are scored."""
    estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    grid = pixel_grid(*size_of(take[0][1]))
    for (before, truth), (after, _) in pairwise(take):
        yield before, truth
        first, second = (cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in (before, after))
        flow = estimator.calc(first, second, np.empty(0, np.float32))
        for share in (0.25, 0.5, 0.75):
            early, late = (
                cv2.remap(
                    picture,
                    grid + step * flow,
                    None,
                    cv2.INTER_LINEAR,
                    borderMode=cv2.BORDER_REPLICATE,
                )
                for picture, step in ((before, -share), (after, 1 - share))
            )
            yield cast(Image, cv2.addWeighted(early, 1 - share, late, share, 0)), None
    yield take[-1]


def pause(take: Take) -> Frames:
    """The middle frame is held for four seconds."""
    middle = len(take) // 2
    yield from (*take[:middle], *[take[middle]] * (4 * FRAME_RATE), *take[middle:])


def minute(take: Take) -> Frames:
    """To and fro for a minute or just over, scored on the last pass, which runs forwards."""
    loop = [*take[:-1], *take[:0:-1]]
    lead = -(-(60 * FRAME_RATE - len(take)) // len(loop)) * len(loop)
    yield from ((picture, None) for picture, _ in islice(cycle(loop), lead))
    yield from take


def fade(take: Take) -> Frames:
    """In from black and out again, a second each. Frames under a fifth as bright are not scored."""
    ramp = min(FRAME_RATE, len(take) / 3)
    for index, (picture, truth) in enumerate(take):
        gain = min(1, index / ramp, (len(take) - 1 - index) / ramp)
        yield _exposed(picture, gain), truth if gain >= 0.2 else None


def flicker(take: Take) -> Frames:
    gains = np.random.default_rng(0).uniform(0.8, 1.2, len(take))
    return ((_exposed(p, gain), truth) for (p, truth), gain in zip(take, gains, strict=True))


def exposure(take: Take) -> Frames:
    """The camera closes by a stop within a quarter of a second, halfway through."""
    for index, (picture, truth) in enumerate(take):
        stops = np.clip((index - len(take) / 2) / (FRAME_RATE / 4), 0, 1)
        yield _exposed(picture, 2 ** (-stops / 2.2)), truth


def cut(take: Take, other: Take) -> Frames:
    """Another shot comes first, and is not scored."""
    size = size_of(take[0][1])
    for picture, _ in other[: 2 * FRAME_RATE]:
        yield cast(Image, cv2.resize(picture, size, interpolation=cv2.INTER_AREA)), None
    yield from take


def late(take: Take) -> Frames:
    """The camera looks at the empty scene for two seconds, then swings round to the object."""
    yield from _away(take[0], 2 * FRAME_RATE)[::-1]
    yield from take


def returning(take: Take) -> Frames:
    """Halfway through, the camera swings off the object for two seconds, and back."""
    middle = len(take) // 2
    away = _away(take[middle], FRAME_RATE)
    yield from (*take[:middle], *away, *away[::-1], *take[middle:])


def camera_only(take: Take) -> Frames:
    """The camera pans, rolls and closes in on one frozen frame, so nothing is an object."""
    picture, truth = take[0]
    height, width = truth.shape
    for share in np.linspace(0, 1, len(take)).tolist():
        view = cv2.getRotationMatrix2D((width / 2, height / 2), 2 * share, 1.3 + 0.1 * share)
        view[:, 2] += 0.2 * width * (share - 0.5), 0.03 * height * np.sin(6 * share)
        yield cast(Image, cv2.warpAffine(picture, view, (width, height))), np.zeros_like(truth)


VARIANTS: dict[str, Callable[[Take], Frames]] = {
    variant.__name__.replace("_", "-"): variant
    for variant in (
        *(letterbox, pillarbox, logo, clock, repeated, slow, pause, minute),
        *(fade, flicker, exposure, late, returning, camera_only),
    )
}


def _padded(take: Take, rows: int, columns: int) -> Frames:
    bars = (rows, rows), (columns, columns)
    return ((np.pad(picture, (*bars, (0, 0))), np.pad(truth, bars)) for picture, truth in take)


def _write(ink: Image, text: str, corner: tuple[int, int]) -> None:
    cv2.putText(ink, text, corner, cv2.FONT_HERSHEY_SIMPLEX, len(ink) / 400, WHITE, 2)


def _stamped(picture: Image, truth: Mask, ink: Image) -> tuple[Image, Mask]:
    covered = ink.max(axis=2) > 127
    return np.where(covered[..., None], ink, picture), truth & ~covered


def _exposed(picture: Image, gain: float) -> Image:
    return cast(Image, cv2.convertScaleAbs(picture, alpha=gain))


def _away(frame: tuple[Image, Mask], rest: int) -> list[tuple[Image, Mask | None]]:
    """A swing of a second until the object is out of the picture, then `rest` frames of drift.

    Past the frame's edge the scene goes on as its mirror image, with the object painted out. The
    swing is not scored, since the object is frozen in it.
    """
    picture, truth = frame
    height, width = truth.shape
    hole = cv2.dilate(truth.astype(np.uint8), np.ones((15, 15), np.uint8))
    empty = cv2.inpaint(picture, hole, 3, cv2.INPAINT_TELEA)
    world = np.hstack([picture, empty[:, ::-1], empty])
    clear = min(width, int(np.flatnonzero(hole.any(axis=0)).max(initial=0)) + 1)
    swing = clear * (1 - np.cos(np.linspace(0, np.pi, FRAME_RATE + 1)[1:])) / 2
    drift = clear + np.linspace(0, width / 10, rest + 1)[1:]
    nothing = np.zeros((height, width), bool)
    return [
        (np.ascontiguousarray(world[:, left : left + width]), nothing if left > clear else None)
        for left in np.ceil([*swing, *drift]).astype(int)
    ]
