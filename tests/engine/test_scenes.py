"""What the video learner makes of whole scenes."""

import cv2
import numpy as np
import pytest
from conftest import read_video, write_video
from plays import BLUE, ORANGE, SAND, Actor, Play, overlap, perform

from locus_video import segment
from tools import datasets, scoring
from tools.command import run_locus_video
from tools.identities import boxes_in, score_tracks
from tools.scenes.crowd import Shot

WALKER = Actor(ORANGE, [(0, 40, 60), (29, 170, 70)])


def labels_of(results):
    return np.array([result.labels for result in results])


@pytest.mark.parametrize(("features", "least_j"), [("color", 80), ("auto", 90)])
def test_the_sample_is_cut_out(tmp_path, request, features, least_j):
    if features == "auto":
        request.getfixturevalue("weights")
    [clip] = datasets.find_clips(datasets.SAMPLES)
    run_locus_video(clip.source, "--masks", tmp_path / "masks", "--features", features)
    assert scoring.score_clip(clip, tmp_path / "masks")["J"] > least_j
    assert scoring.flicker(clip, tmp_path / "masks") < 1.5


@pytest.mark.parametrize("options", [[], ["--live"]], ids=["file", "live"])
def test_every_run_gives_the_same_masks(tmp_path, command, options):
    write_video(tmp_path / "in.mp4", perform([WALKER], 30, pan=2).images)
    options = [*options, "--features", "color"]
    run_locus_video(tmp_path / "in.mp4", "--masks", tmp_path / "apart", *options)
    wanted = np.array(read_video(tmp_path / "apart"))
    assert wanted.any()
    for name in ("first", "second"):
        assert command("in.mp4", "--masks", name, *options)[0] == 0
        np.testing.assert_array_equal(read_video(tmp_path / name), wanted)


@pytest.mark.parametrize("pan", [0, 3])
def test_one_mover_is_one_object(pan):
    play = perform([WALKER], 30, pan)
    results = play.results()
    assert overlap(labels_of(results) == 1, play.labels == 1) > 0.85
    assert {found.id for result in results for found in result.objects} == {1}
    assert np.median([r.camera[0, 2] for r in results[1:]]) == pytest.approx(-pan, abs=0.3)


@pytest.mark.parametrize("pan", [0, 3])
def test_no_object_is_invented_where_only_the_camera_moves(tmp_path, command, pan):
    boulder = Actor(ORANGE, [(0, 170, 60), (23, 170 - 23 * pan, 60)])
    write_video(tmp_path / "in.mp4", perform([boulder], 24, pan).images)
    status, messages = command("in.mp4", "--masks", "masks", "--features", "color")
    assert status == 0
    assert "No moving object was found in 24 frames" in messages.splitlines()[-1]
    assert not np.any(read_video(tmp_path / "masks"))


def test_a_cut_starts_afresh():
    """After the cut, the first shot's object lies about as part of the scenery."""
    before = perform([WALKER], 30, pan=2)
    prop = Actor(ORANGE, [(0, 170, 70), (29, 112, 70)])
    after = perform([prop, Actor(BLUE, [(0, 30, 25), (29, 150, 25)])], 30, pan=2, ground=SAND)
    results = Play(before.images + after.images, np.empty(0)).results()
    assert [result.shot for result in results] == [0] * 30 + [1] * 30
    np.testing.assert_allclose(results[30].camera, np.eye(3), atol=1e-6)
    labels = labels_of(results)
    assert overlap(labels[:30] == 1, before.labels == 1) > 0.85
    assert overlap(labels[30:] == 2, after.labels == 2) > 0.85
    assert not labels[30:][after.labels == 1].any()


def test_a_fixed_camera_keeps_an_object_that_stops_for_longer_than_it_looks_ahead():
    play = perform(
        [Actor(ORANGE, [(0, 30, 60), (20, 110, 64), (150, 110, 64), (170, 190, 60)])], 171
    )
    labels = labels_of(play.results())
    assert overlap(labels[20:150] == 1, play.labels[20:150] == 1) > 0.85
    assert overlap(labels[160:] == 1, play.labels[160:] == 1) > 0.85
    assert not labels[165:, play.labels[100] == 1].any()


@pytest.mark.parametrize("rest", [30, 130])
def test_an_object_that_was_there_from_the_start_leaves_no_ghost(rest):
    play = perform([Actor(ORANGE, [(rest, 40, 60), (rest + 35, 180, 64)])], rest + 36)
    labels = labels_of(play.results())
    assert overlap(labels[rest + 5 :] > 0, play.labels[rest + 5 :] > 0) > 0.8
    assert not labels[rest + 15 :, play.labels[0] == 1].any()


@pytest.mark.parametrize("pan", [0, 1])
@pytest.mark.parametrize("colour", [BLUE, ORANGE], ids=["different", "identical"])
def test_two_objects_keep_their_numbers_through_a_crossing(colour, pan):
    far = Actor(ORANGE, [(0, 25, 56), (55, 199, 62)])
    play = perform([far, Actor(colour, [(0, 199, 72), (55, 25, 64)])], 56, pan)
    labels = labels_of(play.results())
    for actor in (1, 2):
        number = np.bincount(labels[:12][play.labels[:12] == actor]).argmax()
        assert number
        assert overlap(labels[-12:] == number, play.labels[-12:] == actor) > 0.8
    shots = (Shot(*pair, (1.0, 1.0)) for pair in zip(play.images, play.labels, strict=True))
    assert score_tracks(shots, map(boxes_in, labels))["IDF1"] > 85


def test_a_live_camera_that_starts_to_pan_does_not_turn_the_scene_into_objects():
    still, panning = (perform([WALKER], 30, pan) for pan in (0, 2))
    world = perform([], 30, pan=2).images
    images = [
        np.where(on[..., None] > 0, image, world[0])
        for image, on in zip(still.images, still.labels, strict=True)
    ]
    results = list(segment([*images[::-1], *panning.images], features="color", live=True))
    assert overlap(labels_of(results[-10:]) > 0, panning.labels[-10:] > 0) > 0.75


def test_an_object_is_followed_right_out_of_the_picture():
    """The next key frame no longer shows it, so the one before must speak for it."""
    play = perform([Actor(ORANGE, [(0, 90, 60), (39, 246, 64)])], 40, pan=2)
    leaving = np.s_[29:35]
    assert overlap(labels_of(play.results())[leaving] > 0, play.labels[leaving] > 0) > 0.8


def test_a_change_of_exposure_invents_no_object():
    scene = perform([], 1).images[0]
    images = [cv2.convertScaleAbs(scene, alpha=1.2 + 0.02 * i) for i in range(50)]
    assert not labels_of(Play(images, np.empty(0)).results()).any()
