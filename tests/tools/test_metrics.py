import cv2
import numpy as np
import pytest

from tools import metrics

EMPTY = np.zeros((300, 400), bool)  # a diagonal of 500, so outlines match within 4 pixels


def square(left=100, top=100, side=100):
    mask = EMPTY.copy()
    mask[top : top + side, left : left + side] = True
    return mask


def test_overlap_measures_of_a_half_covered_square():
    mask, truth = square(left=150), square()
    assert metrics.jaccard(mask, truth) == pytest.approx(1 / 3)
    assert metrics.f1_from_jaccard(1 / 3) == pytest.approx(1 / 2)
    assert metrics.pixel_accuracy(mask, truth) == pytest.approx(11 / 12)


@pytest.mark.parametrize("measure", [metrics.jaccard, metrics.boundary_f])
def test_an_empty_mask_is_right_only_about_an_empty_truth(measure):
    assert measure(EMPTY, EMPTY) == 1
    assert measure(EMPTY, square()) == 0
    assert measure(square(), EMPTY) == 0


def test_outlines_match_up_to_the_tolerance_and_no_further():
    assert metrics.boundary_f(square(left=104), square()) == 1
    assert 0.4 < metrics.boundary_f(square(left=105), square()) < 0.6
    assert metrics.boundary_f(square(left=250), square()) == 0


def test_a_stray_object_halves_the_outline_precision():
    assert metrics.boundary_f(square() | square(left=250), square()) == pytest.approx(2 / 3)


def test_the_edge_of_the_picture_is_not_an_outline():
    assert metrics.boundary_f(~EMPTY, EMPTY) == 1


def test_a_mask_that_moves_with_the_picture_has_not_changed():
    noise = np.random.default_rng(0).integers(0, 256, EMPTY.shape, np.uint8)
    before = cv2.GaussianBlur(noise, (0, 0), 2)
    sources = metrics.flow_sources(before, np.roll(before, 6, axis=1))
    assert metrics.unexplained_change(square(), square(left=106), sources) < 60
    assert metrics.unexplained_change(square(), square(), sources) == pytest.approx(1200, abs=60)
