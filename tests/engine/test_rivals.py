"""A hinted object is told from a look-alike beside it, and from a stranger."""

import numpy as np
import pytest
from conftest import read_video, write_video
from plays import BLUE, ORANGE, Actor, overlap, perform

from locus_video import split
from locus_video.features.looks import Look
from locus_video.learning.video.rivals import Specimen, foreignness

GROUND, PERSON, GIRL, BOY, CAR, TURNED = np.eye(6, dtype=np.float32)
LEFT, MIDDLE, RIGHT = (np.s_[2:8, left : left + 5] for left in (1, 8, 15))


def look_at(*things):
    """Each thing is a place and a token. Things stand out from the ground."""
    tokens, attention = np.tile(GROUND, (10, 21, 1)), np.full((10, 21), 0.3, np.float32)
    for place, token in things:
        tokens[place], attention[place] = token / np.linalg.norm(token), 3
    return Look(tokens, attention, (0, 0, 210, 100))


def sample_of(look, place):
    shares = np.zeros_like(look.attention)
    shares[place] = 1
    return Specimen.of(look, shares, np.zeros_like(shares))


def verdicts(foreign):
    return [round(float(np.median(foreign[place]))) for place in (LEFT, MIDDLE, RIGHT)]


def test_a_look_alike_and_a_stranger_are_foreign():
    girl, boy = 1.5 * PERSON + GIRL, 1.5 * PERSON + BOY
    hinted = [sample_of(look_at((LEFT, girl), (RIGHT, boy)), LEFT)]
    later = look_at((LEFT, boy), (MIDDLE, girl), (RIGHT, CAR))
    assert verdicts(foreignness(later, hinted, hinted, [])) == [1, 0, 1]
    # Another hint may yet name the boy.
    assert verdicts(foreignness(later, hinted, [], [])) == [0, 0, 1]


def test_an_object_too_thin_for_any_patch_rules_nothing_out():
    look = look_at((LEFT, GIRL))
    hinted = [sample_of(look, np.s_[0:0])]
    assert not foreignness(look, hinted, hinted, []).any()


def test_an_object_may_change_by_degrees():
    hinted = [sample_of(look_at((LEFT, GIRL)), LEFT)]
    halfway = [sample_of(look_at((LEFT, GIRL + 1.5 * TURNED)), LEFT)]
    later = look_at((MIDDLE, TURNED))
    assert verdicts(foreignness(later, hinted, hinted, []))[1] == 1
    assert verdicts(foreignness(later, hinted, hinted, halfway))[1] == 0


@pytest.mark.parametrize("pan", [0, 2])
def test_no_other_mover_stands_in_for_a_hinted_one_that_has_left(tmp_path, pan):
    leaver = Actor(ORANGE, [(0, 120, 35), (20, 260, 35)])
    play = perform([leaver, Actor(BLUE, [(0, 30, 92), (59, 190, 90)], radius=21)], 60, pan)
    video = write_video(tmp_path / "in.mp4", play.images)
    split(video, masks=tmp_path / "masks", features="color", box=[(0, *leaver.box(0))])
    masks = np.array(read_video(tmp_path / "masks")) > 0
    assert overlap(masks[:12], play.labels[:12] == 1) > 0.8
    assert not masks[25:].any()
