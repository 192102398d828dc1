"""A plate tells cast shadows from grey things by the ground's markings."""

import numpy as np
import pytest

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
