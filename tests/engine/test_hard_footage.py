"""Footage on which flow misleads: a whip pan, moving water, and a subject that is away."""

import cv2
import numpy as np
import pytest
from conftest import texture
from plays import GREEN, ORANGE, SIZE, Actor, perform

from locus_video.features.looks import Eye
from locus_video.geometry import whole_box
from locus_video.learning.video.balance import NETWORK
from locus_video.learning.video.guidance import Guidance
from locus_video.learning.video.moments import measured
from locus_video.learning.video.sighting import Sighting
from locus_video.model.appearance import Appearance
from locus_video.records import Frame

PLAY = perform([Actor(ORANGE, [(0, 110, 64)], radius=30)], 1)
DISC = PLAY.labels[0] > 0


def moments_of(images):
    return list(measured((Frame(i, i / 25, image) for i, image in enumerate(images)), Guidance()))


def sighting_of(moving):
    """Of the disc, with so much motion at each pixel."""
    [moment] = moments_of(PLAY.images)
    moment.motion = cv2.resize(moving.astype(np.float32), moment.grey.shape[::-1])
    moment.clarity = 1.0
    return Sighting(moment, Eye("color"), whole_box(SIZE), 400, None, NETWORK)


def guess_from(sighting):
    return Appearance.first_guess([(sighting.look, *sighting.examples())])


@pytest.mark.parametrize(("unlike", "shots"), [([0.6, 0.8, 0.95, 0.95], 1), ([0, 0, 0.95], 2)])
def test_flow_that_fails_by_degrees_is_no_cut(unlike, shots):
    """Each frame is the last one, panned and with the share `unlike` of new detail."""
    images = [texture(0, SIZE, GREEN)]
    for seed, share in enumerate([0, *unlike], 1):
        old, new = np.roll(images[-1], 3, axis=1), texture(seed, SIZE, GREEN)
        mixed = (1 - share) ** 0.5 * (old - np.array(GREEN)) + share**0.5 * (new - np.array(GREEN))
        images.append((GREEN + mixed).clip(0, 255).astype(np.uint8))
    assert moments_of(images)[-1].shot + 1 == shots


@pytest.mark.parametrize(("unrest", "kept"), [(0.1, 1), (0.8, 0)])
def test_motion_loses_its_say_where_the_background_moves_too(unrest, kept):
    sighting = sighting_of(np.maximum(DISC, unrest))
    before, _ = sighting.examples()
    sighting.discount_unrest(guess_from(sighting_of(DISC)))
    np.testing.assert_allclose(sighting.examples()[0], kept * before, atol=1e-6)


@pytest.mark.parametrize("is_calm", [True, False])
def test_a_faint_likeness_stands_in_for_the_subject_only_if_something_moves(is_calm):
    sighting = sighting_of(DISC)
    guess = guess_from(sighting)
    faint = Appearance(0.2 * guess.weights)
    faint.weights[-1] -= faint.logits(sighting.look).max() + 1.05
    nothing = np.zeros_like(sighting.coarse)
    sighting.segment(faint, NETWORK, nothing, nothing, [], "subject", is_calm)
    assert (sighting.box is None) == is_calm
