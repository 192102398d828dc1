"""Which things get a number, and that they keep it."""

import cv2
import numpy as np
import pytest
from plays import BLUE, ORANGE, YELLOW, Actor, overlap, perform

WALKER = Actor(ORANGE, [(0, 30, 40), (39, 190, 44)])


def labels_of(play):
    return np.array([result.labels for result in play.results()])


def numbers_on(labels, truth):
    """The commonest number on `truth` in each frame that shows it."""
    pairs = zip(labels, truth, strict=True)
    return {int(np.bincount(found[shown]).argmax()) for found, shown in pairs if shown.any()}


def test_a_small_loose_part_has_its_bodys_number():
    play = perform([WALKER, Actor(YELLOW, [(0, 30, 74), (39, 190, 78)], 5)], 40)
    labels = labels_of(play)
    assert numbers_on(labels, play.labels == 2) == {1}
    assert labels.max() == 1


@pytest.mark.parametrize("pan", [0, 1])
def test_two_that_start_close_and_move_differently_have_two_numbers(pan):
    first = Actor(ORANGE, [(0, 90, 30), (20, 90, 95), (39, 90, 30)])
    play = perform([first, Actor(BLUE, [(0, 131, 40), (6, 130, 22), (39, 126, 100)])], 40, pan)
    labels = labels_of(play)
    ours, theirs = (numbers_on(labels[2:], play.labels[2:] == actor) for actor in (1, 2))
    assert {*ours, *theirs} == {1, 2}
    assert len(ours) == len(theirs) == 1


def test_two_that_rest_side_by_side_keep_their_numbers():
    left = Actor(ORANGE, [(0, 25, 60), (15, 96, 60), (70, 96, 60), (85, 25, 60)])
    right = Actor(BLUE, [(0, 199, 64), (15, 127, 64), (70, 127, 64), (85, 199, 64)])
    play = perform([left, right], 86)
    labels = labels_of(play)
    assert sorted(n for a in (1, 2) for n in numbers_on(labels, play.labels == a)) == [1, 2]


def test_one_that_hides_behind_another_and_goes_with_it_gets_its_number_back():
    hider = Actor(
        BLUE, [(0, 25, 60), (14, 80, 64), (44, 170, 64), (62, 170, 15), (70, 120, 15)], 12
    )
    play = perform([hider, Actor(ORANGE, [(0, 110, 95), (14, 80, 64), (44, 170, 64)], 21)], 71)
    labels = labels_of(play)
    assert numbers_on(labels[-8:], play.labels[-8:] == 1) == {2}
    assert labels.max() == 2


def test_a_lookalike_that_enters_elsewhere_is_a_new_object():
    first = Actor(ORANGE, [(0, 100, 100), (20, 250, 100)])
    play = perform([first, Actor(ORANGE, [(30, -20, 30), (55, 170, 30)])], 56)
    assert numbers_on(labels_of(play)[36:], play.labels[36:] == 2) == {2}


def test_scenery_in_a_new_light_is_no_object():
    play = perform([WALKER, Actor(YELLOW, [(0, 110, 102)], 14)], 40)
    lamp = cv2.GaussianBlur((play.labels[0] == 2).astype(np.float32), (0, 0), 2)[..., None]
    for image in play.images[25:]:
        image[:] = image * (1 - 0.5 * lamp)
    labels = labels_of(play)
    assert overlap(labels > 0, play.labels == 1) > 0.85
    assert labels.max() == 1


def test_a_flickering_speck_is_no_object():
    play = perform([WALKER], 40)
    for image in play.images[14:26]:
        image[112:118, 20:26] = 0
    assert labels_of(play).max() == 1
