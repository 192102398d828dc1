"""Hints, --objects and --region choose what is followed."""

import csv
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from conftest import read_video, write_video
from plays import BLUE, ORANGE, SIZE, YELLOW, Actor, overlap, perform

import locus_video

FRAMES, LATE = 24, 18
LARGE = Actor(ORANGE, [(0, 35, 32), (23, 125, 36)], radius=21)
SMALL = Actor(BLUE, [(0, 130, 96), (23, 35, 92)], radius=15)
STILL = Actor(YELLOW, [(0, 190, 60)])


def save(path, mask):
    PIL.Image.fromarray(mask).save(path)


def at(frame, *values):
    return f"{frame}:{','.join(map(str, values))}"


@pytest.fixture(scope="module")
def play():
    return perform([LARGE, SMALL, STILL], FRAMES)


@pytest.fixture
def video(tmp_path, play):
    return write_video(tmp_path / "in.mp4", play.images)


@pytest.fixture
def follow(command, video):
    """Runs the command with these options and returns the labels."""

    def run(*options):
        status, messages = command(video, "--masks", "masks", "--features", "color", *options)
        assert status == 0, messages
        return np.array(read_video(Path("masks")))

    return run


def assert_follows(labels, truth, *actors):
    """Object 1 is the first of `actors`, and so on, and there is no other."""
    assert set(np.unique(labels)) == {0, *range(1, len(actors) + 1)}
    for number, actor in enumerate(actors, 1):
        assert overlap(labels == number, truth == actor) > 0.8


def test_without_guidance_a_fixed_camera_follows_every_mover(follow, play):
    labels = follow()
    assert len(np.unique(labels)) == 3
    assert overlap(labels > 0, np.isin(play.labels, (1, 2))) > 0.85


@pytest.mark.parametrize(("kind", "frame"), [("box", 0), ("point", LATE), ("mask", LATE)])
@pytest.mark.parametrize(("actor", "number"), [(SMALL, 2), (STILL, 3)], ids=["mover", "still"])
def test_a_hint_chooses_its_object_for_the_whole_shot(follow, play, actor, number, kind, frame):
    save("hint.png", play.labels[frame] == number)
    place = {"box": actor.box(frame), "point": actor.place(frame), "mask": ["hint.png"]}[kind]
    assert_follows(follow(f"--{kind}", at(frame, *place)), play.labels, number)


@pytest.mark.parametrize("frame", [0, 5])
def test_hints_give_the_objects_their_numbers(follow, play, frame):
    labels = follow("--box", at(0, *LARGE.box(0)) + "@2", "--point", at(frame, *SMALL.place(frame)))
    assert_follows(labels, play.labels, 2, 1)


def test_not_removes_a_mover_and_leaves_the_other(follow, play):
    assert_follows(follow("--not", at(10, *LARGE.place(10))), play.labels, 2)


def test_hinted_frames_count_as_in_the_source(follow, play):
    labels = follow("--start", 0.4, "--box", at(LATE, *SMALL.box(LATE)))
    assert_follows(labels, play.labels[10:], 2)


def test_a_live_run_obeys_a_hint(follow, play):
    assert_follows(follow("--live", "--box", at(0, *SMALL.box(0))), play.labels, 2)


def test_objects_1_keeps_the_most_prominent_mover(follow, play):
    assert_follows(follow("--objects", 1), play.labels, 1)


@pytest.mark.parametrize("count", [2, "all"])
def test_objects_keeps_a_bystander_under_a_moving_camera(follow, video, count):
    play = perform([Actor(ORANGE, LARGE.stops, 28), Actor(BLUE, SMALL.stops, 10)], FRAMES, pan=1)
    write_video(video, play.images)
    labels = follow("--objects", count)
    assert len(np.unique(labels)) == 3
    assert np.mean(labels[play.labels == 2] > 0) > 0.7
    assert overlap(labels > 0, play.labels > 0) > 0.8


def test_nothing_is_found_outside_the_region(follow, play):
    region = np.indices(SIZE[::-1])[0] >= 66
    save("region.png", region)
    labels = follow("--region", "region.png")
    assert not labels[:, ~region].any()
    assert_follows(labels, play.labels, 2)


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("--box 0:200,10,30,30", 2, "inside the 224x128 picture"),
        ("--box 0:10,10,0,30", 2, "not a box"),
        ("--box 0:10,10", 2, "FRAME:X,Y,W,H"),
        ("--point 0:224,10", 2, "outside the 224x128 picture"),
        ("--not 0:10,-1", 2, "outside the 224x128 picture"),
        ("--point 24:10,10", 2, "frame 24"),
        ("--point 2:10,10 --start 0.4", 2, "frame 2"),
        ("--point 20:10,10 --end 0.4", 2, "frame 20"),
        ("--point 0:10,10@0", 2, "numbered from 1"),
        ("--not 0:10,10@2", 2, "--not marks the background"),
        ("--point 0:10,10 --objects 2", 2, "leave out --objects"),
        ("--objects 0", 2, "--objects"),
        ("--mask 0:absent.png", 1, "absent.png"),
        ("--mask 0:black.png", 1, "marks nothing"),
        ("--region small.png", 1, "small.png"),
        ("--region black.png --from-masks .", 2, "--from-masks"),
    ],
)
def test_wrong_guidance_is_refused(command, video, options, status, cause):
    save("black.png", np.zeros(SIZE[::-1], bool))
    save("small.png", np.ones((40, 40), bool))
    before = set(Path().iterdir())
    found, messages = command(video, "out.mp4", "--features", "color", *options.split())
    assert found == status
    assert cause in messages
    assert set(Path().iterdir()) == before


@pytest.mark.parametrize("box", [(0, 1, 2, 30, 30), [(0, 1, 2)], [(0.5, 1, 2, 30, 30)], ["0:1,2"]])
def test_split_refuses_a_malformed_hint(tmp_path, video, box):
    with pytest.raises(locus_video.OptionError, match="box"):
        locus_video.split(video, masks=tmp_path / "masks", box=box)


def test_a_batch_takes_guidance_by_video(command, play):
    Path("videos").mkdir()
    for name in ("boxed", "masked"):
        write_video(Path("videos", f"{name}.mp4"), play.images)
    save("masked.png", play.labels[0] == 1)
    boxes = f"{at(0, *SMALL.box(0))}|{at(0, *LARGE.box(0))}@2"
    with Path("hints.csv").open("w", newline="") as file:
        rows = [("file", "box", "mask"), ("boxed", boxes, ""), ("masked", "", "0:{name}.png")]
        csv.writer(file).writerows(rows)
    status, messages = command(
        *("batch", "videos", "out", "--masks", "{name}"),
        *("--settings", "hints.csv", "--features", "color", "--jobs", 1),
    )
    assert status == 0, messages
    assert_follows(np.array(read_video(Path("out/boxed"))), play.labels, 2, 1)
    assert_follows(np.array(read_video(Path("out/masked"))), play.labels, 1)
