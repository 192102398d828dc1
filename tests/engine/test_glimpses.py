"""Change against glimpses of a moving camera's background, and the kernels behind it."""

from itertools import product

import numpy as np
import pytest
from conftest import texture

from locus_video.features.view import View
from locus_video.kernels import glimpse
from locus_video.learning.video.prominence import choose
from locus_video.model.glimpse import Glimpse, change_odds
from locus_video.model.rules import Rules

RULES = Rules(0, 0, 0, change=1.0, sameness=2.5)
SIZE, PAN = (160, 96), 23
BODY, LEG, GROUND = np.s_[20:50, 50:100], np.s_[50:80, 60:64], np.s_[:, 115:130]


@pytest.fixture
def world():
    return texture(1, (SIZE[0] + PAN, SIZE[1]), (120, 125, 110))


def odds_of(picture, earlier, covered=None):
    """The camera has moved right since the `earlier` picture. Only the body is known so far."""
    seen = Glimpse.of(earlier).after(np.array([[1.0, 0, PAN], [0, 1, 0], [0, 0, 1]]))
    belief = np.full(SIZE[::-1], -4, np.float32)
    belief[BODY] = 4
    view = View.of(picture, (0, 0, *SIZE), np.inf)
    return change_odds(view, [seen if covered is None else seen.behind(covered)], belief, RULES)


def with_animal(world):
    picture = world[:, PAN:].copy()
    picture[BODY] = picture[LEG] = 200, 90, 40
    return picture


def test_a_thin_leg_stands_out_and_the_ground_does_not(world):
    odds = odds_of(with_animal(world), world[:, : SIZE[0]])
    assert odds[LEG].mean() > 1.5
    assert odds[GROUND].max() < -2
    assert not odds[:, -PAN + 1 :].any()  # the camera had not seen it


def test_a_change_of_exposure_is_no_change(world):
    odds = odds_of(with_animal(world), (0.7 * world[:, : SIZE[0]]).astype(np.uint8))
    assert odds[LEG].mean() > 1.5
    assert np.median(odds[GROUND]) < -2


def test_a_shadow_is_no_evidence_of_an_object(world):
    picture, shadow = with_animal(world), np.s_[82:92, 40:110]
    picture[shadow] = picture[shadow] * (0.42, 0.45, 0.5)
    assert np.median(odds_of(picture, world[:, : SIZE[0]])[shadow]) < 0.5


def test_a_place_that_the_object_covered_says_nothing(world):
    earlier, covered = world[:, : SIZE[0]].copy(), np.zeros(SIZE[::-1], np.float32)
    earlier[20:50, 50 + PAN : 100 + PAN], covered[18:52, 48 + PAN : 102 + PAN] = (200, 90, 40), 1
    assert not odds_of(with_animal(world), earlier, covered)[BODY].any()


def test_glimpses_that_fit_nowhere_count_for_little(world):
    noise = np.random.default_rng(0).integers(0, 256, (SIZE[1] // 8, SIZE[0] // 8, 3), np.uint8)
    unlike = noise.repeat(8, axis=0).repeat(8, axis=1)
    assert np.abs(odds_of(with_animal(world), unlike)).max() < 0.5


def test_compare():
    rng = np.random.default_rng(0)
    rgb, low = rng.integers(0, 256, (7, 9, 3), np.uint8), rng.integers(0, 180, (6, 8, 3), np.uint8)
    low -= low % 8
    bounds, covered = np.dstack([low, low + 16]), rng.random((6, 8)) < 0.2
    matrix = np.array([[0.9, 0.1, -0.73], [-0.1, 1.1, 0.31], [0.01, -0.004, 1]], np.float32)
    distance, nearest = rng.integers(0, 256, (7, 9), np.uint8), np.zeros_like(rgb)
    wanted, colours = distance.copy(), nearest.copy()
    for y, x in product(range(7), range(9)):
        u, v, w = matrix @ (x, y, 1)
        i, j = round(u / w), round(v / w)
        if 0 <= i < 8 and 0 <= j < 6 and not covered[j, i]:
            lit = low[j, i].astype(int) * 5 // 4
            red, green, blue = rgb[y, x].astype(int) - rgb[y, x].clip(lit, lit + 20)
            light = (red + 2 * green + blue) // 4
            found = min(int(np.linalg.norm([light, red - green, blue - light])), 254)
            if found < wanted[y, x]:
                wanted[y, x], colours[y, x] = found, lit + 10
    glimpse.compare(distance, nearest, rgb, bounds, covered, matrix, 1.25)
    np.testing.assert_array_equal(distance, wanted)
    np.testing.assert_array_equal(nearest, colours)


def test_discount_shadows():
    rng = np.random.default_rng(0)
    lit = rng.integers(60, 200, (8, 9, 3), np.uint8)
    rgb = (lit * (rng.uniform(0, 1.1, (8, 9, 1)) + rng.uniform(0, 0.1, lit.shape))).astype(np.uint8)
    odds = rng.uniform(-1, 3, (8, 9)).astype(np.float32)
    red, green, blue = np.moveaxis((rgb + 10.0) / (lit + 10.0), 2, 0)
    tint = (red - green - glimpse.SKY_RED) ** 2 + 0.4 * (blue - green - glimpse.SKY_BLUE) ** 2
    dark = np.clip(9 * np.minimum(glimpse.LIGHTEST - green, green - glimpse.DARKEST), 0, 1)
    wanted = odds - np.maximum(odds, 0) * dark / (1 + (tint / glimpse.TINT**2) ** 2)
    glimpse.discount_shadows(odds, rgb, lit)
    np.testing.assert_allclose(odds, wanted, atol=1e-4)


def test_a_look_alike_at_rest_is_dropped_though_flow_stirs_it():
    mask, change = np.zeros((20, 40), bool), np.full((20, 40), -2, np.float32)
    mask[5:15, 3:13] = mask[5:15, 25:35] = True
    change[:, :20] = 2
    liveliness = np.full(mask.shape, 0.5, np.float32)
    assert choose(mask, liveliness, "subject", None)[0].all()
    kept, _ = choose(mask, liveliness, "subject", lambda: change)
    assert kept[:, :20].all()
    assert not kept[5:15, 25:35].any()
