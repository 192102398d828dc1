"""Notices a fixed camera, and makes its first background plate."""

from collections.abc import Sequence
from copy import copy

import cv2
import numpy as np

from locus_video.features.camera import camera_flow, still_share
from locus_video.features.view import brightened, crop, shrink
from locus_video.geometry import sample, size_of
from locus_video.learning.video.keys import Key
from locus_video.model.plate import Plate
from locus_video.records import Floats, Image, Size

MOSTLY, PARTLY = 0.35, 0.08  # shares of the picture that hold still
CREEP = 0.2  # flow pixels per frame
PLATE_SAMPLES = 15
SURE = 0.6  # change beyond the noise that counts as full motion
GAP = 31  # flow pixels
MOVED = 0.1  # in the logarithm of a pixel's ratio to its surroundings
STIRRED = 8  # levels
FEWEST_CHANGED = 6  # flow pixels


def camera_is_fixed(keys: Sequence[Key], was_fixed: bool | None) -> bool:
    """A logo holds still as well as a road in heavy traffic does, so flow decides between them.

    A frozen or blank picture says nothing of the camera. `was_fixed` is None at a shot's start.
    """
    changing = [key for key in keys if any(moment.back for moment in key.stretch)]
    if len(changing) > 1:
        keys = changing
    elif was_fixed is not None and not changing:
        return was_fixed
    spreads = [key.moment.grey.std() for key in keys]
    lit = [key.moment for key, s in zip(keys, spreads, strict=True) if s >= 0.3 * max(spreads)]
    first, *others = (crop(moment.grey, lit[0].inner) for moment in lit)
    if not others:
        return bool(was_fixed)
    shares = [still_share(first, other) for other in others]
    low, middle = np.percentile(shares, [25, 50])
    if low > MOSTLY:
        return True
    steps = [m.back for key in keys for m in key.stretch[::3] if m.back]
    speeds = [np.abs(camera_flow(s.camera, *size_of(s.flow))[::8, ::8]).mean() for s in steps]
    calm = np.percentile(speeds or [0], 25) < CREEP
    crowded = was_fixed and max(shares) < MOSTLY and middle > PARTLY / 3
    return bool(calm and (low > PARTLY or crowded))


def plate_of(keys: Sequence[Key], size: Size, earlier: Plate | None = None) -> Plate:
    """The median of frames from all through the keys' stretches, without their objects."""
    frames = [(key, i) for key in keys for i in range(len(key.stretch))]
    samples, covered = [], []
    for key, i in frames[:: -(-len(frames) // PLATE_SAMPLES)]:
        samples.append(shrink(key.stretch[i].frame.image, size))
        coarse: Floats = np.zeros((1, 1), np.float32)
        if key.sighting:
            coarse = cv2.dilate(sample(key.sighting.coarse, key.forwards[i]), np.ones((3, 3)))
        covered.append(cv2.resize(coarse, size) > 0.5)
    return Plate(samples, covered, earlier)


def ever_changed(keys: Sequence[Key]) -> Floats:
    """From 0 to 1, where a fixed camera's picture has ever changed, with gaps closed."""
    greys = [np.asarray(cv2.GaussianBlur(key.moment.grey, (3, 3), 0), np.uint8) for key in keys]
    matched = [brightened(grey, greys[0].mean() / (grey.mean() + 1e-3)) for grey in greys]
    changed = _varying(matched, STIRRED)
    return cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((GAP, GAP))).astype(np.float32)


def ever_moved(keys: Sequence[Key]) -> Floats:
    """1 near where detail has ever moved. A new exposure changes whites, but moves nothing."""
    logs = (np.log(key.moment.grey + np.float32(30)) for key in keys)
    moved = _varying([each - cv2.blur(each, (5, 5)) for each in logs], MOVED)
    return cv2.dilate(moved, np.ones((GAP, GAP), np.uint8)).astype(np.float32)


def _varying(pictures: Sequence[np.ndarray], least: float) -> Image:
    """1 where the range of the `pictures` is past their noise by `least`."""
    spread = np.ptp(pictures, axis=0)
    return np.asarray(spread > 2 * np.median(spread) + least, np.uint8)


def gauge(key: Key, plate: Plate, trusted: bool = True, moved: Floats | None = None) -> None:
    """Measure the key frame's motion as change from a plate, which is far sharper than flow.

    Faint change counts too, for a body that only sways. A plate that is not `trusted` may hold a
    resting object, whose place would seem to move, so change counts only near present movement.
    It counts only where something has `moved`, if that is given.
    """
    moment = key.moment = copy(key.moment)
    change = np.minimum(plate.change(shrink(moment.frame.image, plate.size)), 2)
    change = shrink(change, size_of(moment.grey))
    if moment.allowed is not None:
        change *= shrink(moment.allowed, size_of(change))
    noise = 1.5 * float(np.median(change)) + 0.1
    if not trusted:
        stirred = np.zeros_like(moment.grey)
        for other in key.stretch[-4:-1]:
            stirred |= cv2.absdiff(other.grey, moment.grey) > STIRRED
        change *= cv2.dilate(stirred, np.ones((9, 9), np.uint8)) if len(key.stretch) > 1 else 0.5
    if moved is not None:
        change *= moved
    key.has_mover = bool(np.count_nonzero(change > 1.5) >= FEWEST_CHANGED)
    moment.motion = np.clip((change - noise) / SURE, 0, 1)
    moment.clarity = 1.0
    if key.sighting:
        key.sighting.feel(moment)
