"""A fixed camera's plate sees objects, and not shadows, exposure or a nudge to the tripod."""

import cv2
import numpy as np
import pytest
from conftest import texture

from locus_video.model.plate import Plate


@pytest.mark.parametrize("opaque", [False, True], ids=["shadow", "grey thing"])
def test_only_what_shows_the_markings_is_a_shadow(opaque):
    ground = np.full((90, 240, 3), 140, np.uint8)
    ground[:, ::12] = ground[:, 1::12] = 220
    frames = [ground.copy() for _ in range(11)]
    for left, frame in zip(range(0, 220, 20), frames, strict=True):
        place = np.s_[20:70, left : left + 40]
        frame[place] = 60 if opaque else 0.43 * ground[place]
    plate = Plate(frames, [np.zeros(ground.shape[:2], bool)] * len(frames))
    changed = plate.change(frames[5]) > 1
    assert changed[20:70, 100:140].mean() == pytest.approx(float(opaque), abs=0.05)


def tiled_floor():
    floor = texture(3, (320, 200), (140, 130, 120))
    floor[::25] = floor[1::25] = floor[:, ::25] = floor[:, 1::25] = 20
    return cv2.GaussianBlur(floor, (0, 0), 0.8)


def plate_of(picture):
    return Plate([picture] * 3, [np.zeros(picture.shape[:2], bool)] * 3)


@pytest.mark.parametrize("nudge", [(0, 0), (0.6, 0), (-1.3, 0.8)])
@pytest.mark.parametrize("exposure", [1.0, 1.25])
def test_a_nudged_camera_sees_only_the_object(nudge, exposure):
    floor = tiled_floor()
    matrix = np.column_stack([np.eye(2), nudge])
    frame = cv2.warpAffine(floor, matrix, (320, 200), None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    frame = cv2.convertScaleAbs(frame, alpha=exposure)
    frame[60:140, 100:180] = texture(4, (80, 80), (220, 60, 40))
    changed = plate_of(floor).change(frame) > 1.5
    assert changed[62:138, 102:178].all()
    changed[57:143, 97:183] = False
    assert not changed[4:-4, 4:-4].any()


def test_a_shadow_on_most_of_the_picture_is_no_change_of_exposure():
    floor = tiled_floor()
    frame = floor.copy()
    frame[:, :210] = 0.8 * floor[:, :210]
    assert plate_of(floor).change(frame)[:, 214:].max() < 0.5
