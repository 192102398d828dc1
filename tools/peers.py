"""Baselines made of OpenCV alone. Each takes BGR pictures and yields a mask for every one."""

from collections.abc import Callable, Iterable, Iterator

import cv2
import numpy as np
from cv2.typing import MatLike

from locus_video.records import Floats, Image, Mask

Peer = Callable[[Iterable[Image]], Iterator[Mask]]

FLOW_LINES = 240
CAMERA_SAMPLE_STEP = 8
MAYBE_MOVING, LIKELY_MOVING = 0.1, 0.4  # shares of the frame's strongest own motion
FEWEST_SEEDS = 50  # GrabCut cannot fit a layer's colours to fewer pixels
PHOTO_SIDE = 200


def flow_grabcut(frames: Iterable[Image]) -> Iterator[Mask]:
    """GrabCut, started from the pixels whose flow the camera does not explain."""
    estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    previous, mask = None, None
    for frame in frames:
        width = round(frame.shape[1] * FLOW_LINES / frame.shape[0])
        current = cv2.resize(frame, (width, FLOW_LINES), interpolation=cv2.INTER_AREA)
        if previous is not None:
            flow = estimator.calc(_grey(previous), _grey(current), np.empty(0, np.float32))
            mask = _enlarge(_cut_moving(previous, _own_motion(flow)), frame)
            yield mask
        previous = current
    if mask is not None:
        yield mask  # the last frame has no flow of its own


def box_grabcut(photos: Iterable[Image]) -> Iterator[Mask]:
    """GrabCut, told only that a margin of 5% is background."""
    for photo in photos:
        factor = PHOTO_SIDE / max(photo.shape[:2])
        reduced = cv2.resize(photo, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
        height, width = reduced.shape[:2]
        left, top = width // 20, height // 20
        trimap = np.full((height, width), cv2.GC_BGD, np.uint8)
        trimap[top:, left:][: height - height // 10, : width - width // 10] = cv2.GC_PR_FGD
        yield _enlarge(_grabcut(reduced, trimap, rounds=5), photo)


def knn(frames: Iterable[Image]) -> Iterator[Mask]:
    return _subtract_background(cv2.createBackgroundSubtractorKNN(), frames)


def mog2(frames: Iterable[Image]) -> Iterator[Mask]:
    return _subtract_background(cv2.createBackgroundSubtractorMOG2(), frames)


VIDEO_PEERS: dict[str, Peer] = {"flow-grabcut": flow_grabcut, "knn": knn, "mog2": mog2}
PHOTO_PEERS: dict[str, Peer] = {"box-grabcut": box_grabcut}


def _subtract_background(
    subtractor: cv2.BackgroundSubtractor, frames: Iterable[Image]
) -> Iterator[Mask]:
    closing = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))
    for frame in frames:
        # Shadows come out grey, and count as background.
        _, solid = cv2.threshold(subtractor.apply(frame), 254, 1, cv2.THRESH_BINARY)
        despeckled = cv2.medianBlur(solid, 3)
        yield cv2.morphologyEx(despeckled, cv2.MORPH_CLOSE, closing).astype(bool)


def _own_motion(flow: MatLike) -> Floats:
    """Each pixel's speed against the dominant homography, about 1 at the fastest."""
    rows, columns = np.indices(flow.shape[:2], dtype=np.float32)
    starts = np.dstack([columns, rows])
    ends = starts + flow
    sparse = np.s_[::CAMERA_SAMPLE_STEP, ::CAMERA_SAMPLE_STEP]
    homography, _ = cv2.findHomography(
        starts[sparse].reshape(-1, 2), ends[sparse].reshape(-1, 2), cv2.RANSAC, 1.0
    )
    if homography is not None:
        flow = ends - cv2.perspectiveTransform(starts, homography)
    speed = np.linalg.norm(flow, axis=2)
    return speed / (np.percentile(speed, 99) + 0.1)


def _cut_moving(picture: MatLike, motion: Floats) -> Mask:
    moving = motion > LIKELY_MOVING
    if min(moving.sum(), (~moving).sum()) <= FEWEST_SEEDS:
        return moving
    trimap = np.full(motion.shape, cv2.GC_BGD, np.uint8)
    trimap[motion > MAYBE_MOVING] = cv2.GC_PR_BGD
    trimap[moving] = cv2.GC_PR_FGD
    return _grabcut(picture, trimap, rounds=2)


def _grabcut(picture: MatLike, trimap: Image, rounds: int) -> Mask:
    background, foreground = np.zeros((2, 1, 65))  # OpenCV's room for each layer's mixture
    no_box = (0, 0, 0, 0)
    cv2.grabCut(picture, trimap, no_box, background, foreground, rounds, cv2.GC_INIT_WITH_MASK)
    return trimap == cv2.GC_PR_FGD


def _grey(picture: MatLike) -> MatLike:
    return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)


def _enlarge(mask: Mask, like: Image) -> Mask:
    return cv2.resize(mask.astype(np.float32), (like.shape[1], like.shape[0])) > 0.5
