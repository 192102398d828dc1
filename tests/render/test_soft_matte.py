import cv2
import numpy as np
import pytest

from locus_video.records import Frame, Result
from locus_video.render.matte import cut_outs
from locus_video.render.scene import make_scene

RED, GREEN = np.array([220, 40, 40]), np.array([20, 230, 30])


@pytest.mark.parametrize("mask_error", [0, 1], ids=["exact", "a pixel too wide"])
def test_a_cut_out_has_a_soft_edge_and_no_fringe(mask_error):
    distance = np.hypot(*(np.indices((96, 96)) - 47.3))
    opacity = np.clip((30 - distance) / 2 + 0.5, 0, 1)[..., None]
    image = (opacity * RED + (1 - opacity) * GREEN).round().astype(np.uint8)
    labels = (distance < 30 + mask_error).astype(np.uint8)
    scene = make_scene(Frame(0, 0, image), Result(0, 0, 0, labels, (), np.eye(3)), (96, 96), 0)

    on_black = np.zeros_like(image)
    (cutout,) = cut_outs(scene)
    on_black[cutout.region] = cutout.over(on_black)
    edge = np.abs(distance - 30) < 2
    hard = cv2.copyTo(image, labels)
    errors = [np.abs(picture - opacity * RED)[edge].mean() for picture in (on_black, hard)]
    assert errors[0] < errors[1] / 4
    assert (on_black[..., 1] <= on_black[..., 0] // 3 + 4).all()  # nothing is greenish


@pytest.mark.parametrize("gap", range(14, 24))
def test_neighbours_are_cut_out_whole_and_once(gap):
    labels = np.zeros((64, 96), np.uint8)
    labels[11:30, 5:20], labels[20:51, 20 + gap : 70] = 1, 2
    image = cv2.cvtColor(255 * (labels > 0).view(np.uint8), cv2.COLOR_GRAY2RGB)
    scene = make_scene(Frame(0, 0, image), Result(0, 0, 0, labels, (), np.eye(3)), (96, 64), 0)
    times, opacity = np.zeros((2, 64, 96), int)
    for cutout in cut_outs(scene):
        times[cutout.region] += 1
        opacity[cutout.region] = cutout.alpha
    assert times.max() == 1
    np.testing.assert_array_equal(opacity > 127, labels > 0)
