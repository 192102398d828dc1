"""The API, and the command with the real learner."""

import subprocess
import sys
from itertools import count, islice

import numpy as np
import pytest
from conftest import make_footage, read_video, write_video

import locus_video
from tools.metrics import jaccard


def overlap(found, truth):
    return jaccard(np.asarray(found) > 0, np.asarray(truth) > 0)


@pytest.fixture(scope="module")
def walk():
    return make_footage(20, (256, 192), pan=1)


def test_split_reports_progress_and_a_summary(tmp_path, clip):
    calls = []
    summary = locus_video.split(
        clip.video, tmp_path / "a.mp4", from_masks=clip.masks, progress=lambda *c: calls.append(c)
    )
    assert calls == [(done, 12) for done in range(13)]
    assert (summary.frames, summary.frames_with_object, summary.objects) == (12, 12, 1)
    assert summary.outputs == (tmp_path / "a.mp4",)


def test_segment_finds_the_object_though_the_buffer_is_reused(walk):
    def frames():
        buffer = np.empty_like(walk.images[0])
        for image in walk.images:
            buffer[:] = image
            yield buffer

    results = list(locus_video.segment(frames(), fps=10, features="color"))
    assert [(result.index, result.time) for result in results] == [(i, i / 10) for i in range(20)]
    assert overlap([result.mask for result in results], walk.masks) > 0.6


def test_the_learned_grid_and_shape_are_shown(tmp_path, command, walk):
    video = write_video(tmp_path / "in.mp4", walk.images)
    call = "--view", "overlay", "--features", "color"
    assert command(video, "plain/", *call, "--masks", "masks")[0] == 0
    assert command(video, "lined/", *call, "--grid", "--report", "page.html")[0] == 0
    plain, lined, mask = (read_video(tmp_path / name)[12] for name in ("plain", "lined", "masks"))
    changed = (plain != lined).any(axis=2)
    assert changed[mask > 0].mean() > 0.1
    assert not changed[mask == 0].any()
    assert "Shape of object 1" in (tmp_path / "page.html").read_text("utf-8")


def test_segment_streams_an_endless_source(footage):
    endless = (footage.images[abs(i % 22 - 11)] for i in count())
    results = locus_video.segment(endless, features="color")
    assert len(list(islice(results, 3))) == 3
    results.close()


@pytest.mark.parametrize(
    ("frames", "options"),
    [
        ("in.mp4", {}),
        ([np.zeros((64, 64), np.uint8)], {}),
        ([np.zeros((64, 64, 3))], {}),
        ([np.zeros((64, side, 3), np.uint8) for side in (64, 65)], {}),
        ([], {"fps": 0}),
        ([], {"features": "magic"}),
    ],
)
def test_segment_refuses_a_wrong_call(frames, options):
    with pytest.raises(locus_video.OptionError):
        list(locus_video.segment(frames, **{"features": "color", **options}))


def test_large_footage_gives_masks_at_its_own_size(tmp_path, command):
    large = make_footage(6, (1280, 720), speed=24)
    video = write_video(tmp_path / "in.mp4", large.images, options={"preset": "ultrafast"})
    assert command(video, "--masks", "masks", "--features", "color")[0] == 0
    assert overlap(read_video(tmp_path / "masks"), large.masks) > 0.5


def test_help_loads_no_heavy_library():
    call = [sys.executable, "-X", "importtime", "-m", "locus_video", "--help"]
    done = subprocess.run(call, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "--view" in done.stdout
    assert not loaded & {"av", "cv2", "numba", "numpy", "onnxruntime"}
