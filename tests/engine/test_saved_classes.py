"""A class that one video or one set of photos taught serves the other."""

from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from conftest import read_video, write_pictures, write_video
from plays import BLUE, ORANGE, Actor, overlap, perform

import locus_video
from tools.datasets import SAMPLES, read_mask

WALKER = Actor(ORANGE, [(0, 40, 50), (23, 170, 76)], radius=24)


@pytest.fixture(scope="module")
def walk():
    return perform([WALKER], 24, pan=2)


@pytest.fixture(scope="module")
def from_video(tmp_path_factory, walk):
    folder = tmp_path_factory.mktemp("from_video")
    video = write_video(folder / "in.mp4", walk.images)
    locus_video.split(video, save_model=folder / "disc.npz", features="color")
    return folder / "disc.npz"


@pytest.fixture(scope="module")
def from_photos(tmp_path_factory, walk):
    folder = tmp_path_factory.mktemp("from_photos")
    photos = write_pictures(folder / "photos", walk.images[::4])
    truth = write_pictures(folder / "truth", walk.labels[::4] * 255)
    locus_video.learn(photos, folder / "disc.npz", truth=truth, features="color")
    return folder / "disc.npz"


def test_a_class_from_video_is_found_in_a_photo(command, from_video):
    play = perform([Actor(ORANGE, [(0, 150, 60)], 30), Actor(BLUE, [(0, 60, 64)], 30)], 1)
    PIL.Image.fromarray(play.images[0]).save("photo.png")
    assert command("apply", from_video, "photo.png", "--masks", "masks")[0] == 0
    assert overlap(np.array(read_video(Path("masks"))) > 0, play.labels == 1) > 0.85


@pytest.mark.usefixtures("weights")
def test_eight_frames_teach_the_network_a_class(tmp_path):
    model, foxes = tmp_path / "fox.npz", SAMPLES / "foxes"
    locus_video.split(SAMPLES / "fox/video.mp4", save_model=model, features="dino", end=1)
    with np.load(model) as arrays:
        assert arrays["object"][..., 0].max() == 8
    [found] = locus_video.apply(model, foxes / "images/fox-01.jpg")
    assert overlap([found.mask], [read_mask(foxes / "truth/fox-01.png")[0]]) > 0.8


@pytest.mark.parametrize("teacher", ["from_video", "from_photos"])
@pytest.mark.parametrize("pan", [0, 2])
def test_a_model_finds_its_object_at_rest(command, request, teacher, pan):
    play = perform([Actor(ORANGE, [(0, 150, 60), (15, 150 - 15 * pan, 60)], 22)], 16, pan)
    write_video(Path("in.mp4"), play.images)
    model = request.getfixturevalue(teacher)
    before = model.read_bytes()
    assert command("in.mp4", "--masks", "masks", "--model", model)[0] == 0
    assert overlap(np.array(read_video(Path("masks"))) > 0, play.labels == 1) > 0.85
    assert model.read_bytes() == before


def test_a_batch_starts_from_a_model_and_saves_one_for_each_video(command, walk, from_photos):
    Path("videos").mkdir()
    write_video(Path("videos/a.mp4"), walk.images[:4])
    status, messages = command(
        "batch", "videos", "out", "--model", from_photos, "--save-model", "{name}.npz"
    )
    assert status == 0, messages
    PIL.Image.fromarray(walk.images[-1]).save("photo.png")
    assert command("apply", "out/a.npz", "photo.png", "--masks", "masks")[0] == 0
    assert overlap(np.array(read_video(Path("masks"))) > 0, walk.labels[-1:] == 1) > 0.85


def test_a_model_is_refused_with_other_features(command, clip, from_video):
    status, messages = command(clip.video, "o.mp4", "--model", from_video, "--features", "texture")
    assert status == 2
    assert "learned with --features color" in messages
    assert not Path("o.mp4").exists()


def test_a_file_that_is_no_model_is_refused(command, clip):
    Path("notes.npz").write_text("not a model")
    status, messages = command(clip.video, "o.mp4", "--model", "notes.npz")
    assert status == 1
    assert "notes.npz" in messages


def test_no_object_gives_no_model_but_the_other_outputs(command):
    write_video(Path("in.mp4"), perform([], 8, pan=2).images)
    status, messages = command(
        "in.mp4", "--save-model", "m.npz", "--tracks", "t.csv", "--features", "color"
    )
    assert status == 0
    assert "warning: no object was found" in messages
    assert {path.name for path in Path().iterdir()} == {"in.mp4", "t.csv"}
