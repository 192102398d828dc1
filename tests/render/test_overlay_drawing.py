"""What the overlay draws, on a black picture."""

import cv2
import numpy as np
import pytest

from locus_video.records import Frame, Result, TrackedObject, label_of
from locus_video.render.overlay import colour_of, overlays
from locus_video.render.scene import make_scene

SIZE = 480, 240


def drawn(places, size=SIZE, number=1, shots=None, pan=0):
    """The last of ten frames a second, with a disc at each x that is not None."""
    scenes = []
    for i, x in enumerate(places):
        labels, objects = np.zeros(SIZE[::-1], np.uint8), ()
        if x is not None:
            cv2.circle(labels, (x, 120), 20, label_of(number), -1)
            objects = (TrackedObject(number, (x - 20, 100, 41, 41), (x, 120), 1257, 1.0),)
        camera = np.array([[1.0, 0, -pan], [0, 1, 0], [0, 0, 1]])
        result = Result(i, i / 10, shots[i] if shots else 0, labels, objects, camera)
        frame = Frame(i, i / 10, np.zeros((*SIZE[::-1], 3), np.uint8))
        scenes.append(make_scene(frame, result, size, 0))
    return list(overlays(scenes))[-1][1]


@pytest.mark.parametrize("scale", [1, 3])
def test_the_trail_fades_over_two_seconds(scale):
    picture = drawn(range(100, 400, 10), (480 * scale, 240 * scale))
    near, far, past = (picture[:, x * scale, 0].max() for x in (350, 230, 180))
    assert near > 2 * far > past == 0


def test_the_trail_lies_on_the_ground():
    assert drawn([300] * 10, pan=10)[120, 240].any()


def test_the_trail_outlasts_an_occlusion_but_not_a_cut():
    assert drawn([100, 150, None, None])[120, 125].any()
    assert not drawn([100, 150, 300], shots=[0, 0, 1])[120, :250].any()


def test_the_number_keeps_its_colour_past_255_and_stays_in_the_picture():
    picture = drawn([478], number=1234)
    tag = (picture[:96] == colour_of(1234)).all(axis=2)
    assert tag.any(axis=0).sum() > 2 * tag.any(axis=1).sum() > 0
