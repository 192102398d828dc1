"""The two savings in what is measured: flow one way only, and coarse patches off the object."""

import numpy as np
import pytest
from conftest import texture

from locus_video.features.motion import Step
from locus_video.features.network import Network
from locus_video.kernels.reverse import reverse_flow


def test_a_reversed_step_puts_the_mover_in_front_and_the_camera_behind():
    flow, own = np.full((30, 40, 2), (2, 0), np.float32), np.zeros((30, 40), np.float32)
    flow[10:20, 10:20], own[10:20, 10:20] = (-5, 3), 8
    back = Step(flow, np.array([[1.0, 0, 2], [0, 1, 0], [0, 0, 1]]), own).reversed()
    mover, rest = np.s_[13:23, 5:15], np.ones((30, 40), bool)
    rest[12:24, 4:16] = False
    assert (back.flow[mover] == (5, -3)).all()
    assert (back.own[mover] == 8).all()
    np.testing.assert_allclose(back.flow[rest], np.tile((-2, 0), (rest.sum(), 1)), atol=1e-4)
    assert not back.own[rest].any()


def test_reverse_flow():
    rng = np.random.default_rng(0)
    onward, speed = (rng.uniform(0, 3, shape).astype(np.float32) for shape in ((7, 9, 2), (7, 9)))
    flow, own = np.full_like(onward, 9), np.zeros_like(speed)
    reverse_flow(flow, own, onward, speed)
    ends = np.dstack(np.indices((7, 9))[::-1]) + onward
    landed = (ends < (8, 6)).all(axis=2)
    for y, x in np.ndindex(7, 9):
        apart = np.abs(ends - (x, y))
        claims = np.where(landed & (apart < 1).all(axis=2), 0.3 * speed - apart.sum(axis=2), -99)
        best = np.unravel_index(claims.argmax(), claims.shape)
        wanted = (*-onward[best], speed[best]) if claims.max() > -99 else (9, 9, 0)
        assert (*flow[y, x], own[y, x]) == wanted


@pytest.mark.usefixtures("weights")
def test_a_focus_keeps_the_objects_tokens_and_shares_those_far_from_it():
    network = Network()
    picture, focus = texture(1, (224, 168), (60, 115, 110)), np.zeros((168, 224), bool)
    focus[56:112, 84:140] = True
    picture[focus] = texture(2, (224, 168), (220, 130, 50))[focus]
    (whole, _), (focused, attention) = (network.describe(picture, 192, f) for f in (None, focus))
    assert focused.shape == whole.shape == (12, 16, 384)
    assert (focused * whole).sum(axis=2)[4:8, 6:10].mean() > 0.8
    assert len(np.unique(focused[4:8, 6:10].reshape(16, -1), axis=0)) == 16
    assert len(np.unique(focused[:2].reshape(32, -1), axis=0)) == 8
    assert attention.mean() == pytest.approx(1)
