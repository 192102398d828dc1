"""Each kind of track file, read by the library that its users read it with."""

import tracemalloc
from pathlib import Path

import motmetrics
import numpy as np
import pandas as pd
import pytest
from conftest import write_pictures
from pycocotools.coco import COCO

from locus_video.cli import main
from locus_video.media.tracks import CocoTracks
from locus_video.records import Result, TrackedObject


@pytest.fixture
def labels(tmp_path, footage):
    """The boot, and a second object that leaves after five frames. Frame 8 is empty."""
    labels = np.array(footage.masks)
    labels[:5, 70:90, 10:40] = 7
    labels[8] = 0
    write_pictures(tmp_path / "given", labels)
    return labels


def true_boxes(labels):
    for frame, picture in enumerate(labels):
        for number in np.unique(picture[picture > 0]):
            y, x = np.nonzero(picture == number)
            yield [frame, number, x.min(), y.min(), np.ptp(x) + 1, np.ptp(y) + 1]


def test_pandas_reads_the_csv(command, clip, labels):
    command(clip.video, "--tracks", "t.csv", "--from-masks", "given")
    table = pd.read_csv("t.csv")
    boxes = table[["frame", "id", "x", "y", "width", "height"]]
    assert boxes.to_numpy().tolist() == list(true_boxes(labels))
    assert table.time.tolist() == pytest.approx(table.frame / 25)
    assert table.area.sum() == np.count_nonzero(labels)


def test_a_dash_prints_the_csv(command, capfd, clip, labels):
    command(clip.video, "--tracks", "t.csv", "--from-masks", "given")
    assert main([str(clip.video), "--tracks", "-", "--from-masks", "given"]) == 0
    assert capfd.readouterr().out == Path("t.csv").read_text()
    assert not Path("-").exists()


@pytest.mark.filterwarnings("ignore:Operation with tuple")  # in motmetrics' reader
def test_motmetrics_reads_the_text(command, clip, labels):
    command(clip.video, "--tracks", "t.txt", "--from-masks", "given")
    table = motmetrics.io.loadtxt("t.txt", "mot15-2D").reset_index()
    table["FrameId"] -= 1  # it has made the pixels count from 0 already
    boxes = table[["FrameId", "Id", "X", "Y", "Width", "Height"]]
    assert boxes.to_numpy().tolist() == list(true_boxes(labels))


def test_pycocotools_reads_the_json(command, clip, labels):
    command(clip.video, "--tracks", "t.json", "--from-masks", "given", "--start", 0.08)
    coco = COCO("t.json")
    images = coco.loadImgs(coco.getImgIds())
    assert [image["file_name"] for image in images] == [f"frame_{i:06d}.png" for i in range(2, 12)]
    for image, truth in zip(images, labels[2:], strict=True):
        found = coco.loadAnns(coco.getAnnIds(image["id"]))
        layers = [coco.annToMask(each) * each["attributes"]["track_id"] for each in found]
        np.testing.assert_array_equal(sum(layers, 0 * truth), truth)


def test_coco_names_a_folders_frames_as_they_are(tmp_path, command, footage, labels):
    write_pictures(tmp_path / "in", footage.images, "été {}.jpg")
    command("in", "--tracks", "t.json", "--from-masks", "given")
    assert COCO("t.json").imgs[11]["file_name"] == "été 10.jpg"


def test_coco_holds_nothing_back_in_memory(tmp_path):
    labels, objects = np.ones((32, 32), np.uint8), (TrackedObject(1, (0, 0, 32, 32), (9, 9), 1, 1),)
    with (tmp_path / "t.json").open("w") as file:
        writer = CocoTracks(file, str)
        tracemalloc.start()
        for index in range(4000):
            writer.write(Result(index, index, 0, labels, objects, np.eye(3)))
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        writer.finish()
        writer.close()
    assert held < 100_000
    assert len(COCO(tmp_path / "t.json").anns) == 4000
