import math

import click
import numpy as np
import PIL.Image
import pytest
from click.testing import CliRunner

from tools import datasets, evaluate, scoring


def stripe(left, right, value=255):
    labels = np.zeros((48, 64), np.uint8)
    labels[:, left:right] = value
    return labels


def write_numbered(folder, pictures, step=1, suffix=".png", indexed=False):
    folder.mkdir(parents=True)
    for number, pixels in enumerate(pictures):
        picture = PIL.Image.fromarray(pixels)
        if indexed:
            picture.putpalette(bytes(range(256)) * 3)
        picture.save(folder / f"{number * step:05}{suffix}")
    return folder


def make_clip(folder, truths, step=1):
    still = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
    write_numbered(folder / "frames", [still] * (len(truths) * step))
    write_numbered(folder / "truth", truths, step)
    return datasets.find_clips(folder)[0]


def make_davis(root, truth, indexed=False):
    for name in ("ant", "bee"):
        write_numbered(root / "JPEGImages/480p" / name, [stripe(0, 9)] * 3, suffix=".jpg")
        write_numbered(root / "Annotations/480p" / name, [truth] * 3, indexed=indexed)


def names(cases):
    return [case.name for case in cases]


def test_a_folder_is_one_clip_or_holds_several(tmp_path):
    for name in ("b", "a"):
        make_clip(tmp_path / name, [stripe(0, 9)] * 3)
    (tmp_path / "no-truth/frames").mkdir(parents=True)
    assert names(datasets.find_clips(tmp_path)) == ["a", "b"]
    assert names(datasets.find_clips(tmp_path, only=["b"])) == ["b"]
    assert names(datasets.find_clips(tmp_path / "a")) == ["a"]
    with pytest.raises(click.ClickException, match="no truth for typo"):
        datasets.find_clips(tmp_path, only=["a", "typo"])
    with pytest.raises(click.ClickException, match="nothing with truth"):
        datasets.find_clips(tmp_path / "no-truth")


@pytest.mark.parametrize(
    ("edition", "split", "listing"),
    [
        ("480p", "val", "/JPEGImages/480p/bee/00000.jpg /Annotations/480p/bee/00000.png \n"),
        ("2017", "val", "bee\n"),
        ("2016", "2016/val", "bee\r\n"),
    ],
)
def test_davis_splits_of_each_edition(tmp_path, edition, split, listing):
    make_davis(tmp_path, stripe(0, 9))
    (tmp_path / "ImageSets" / edition).mkdir(parents=True)
    (tmp_path / "ImageSets" / edition / "val.txt").write_text(listing)
    assert names(datasets.find_clips(tmp_path)) == ["ant", "bee"]
    [clip] = datasets.find_clips(tmp_path, split=split)
    assert clip.source == tmp_path / "JPEGImages/480p/bee"
    with pytest.raises(click.ClickException, match="no list named train"):
        datasets.find_clips(tmp_path, split="train")


def test_indexed_truth_merges_its_objects_and_ignores_void(tmp_path):
    make_davis(tmp_path, stripe(0, 10, 1) + stripe(10, 20, 2) + stripe(20, 30, 255), indexed=True)
    masks = write_numbered(tmp_path / "masks", [stripe(10, 30, 1)] * 3, indexed=True)
    assert scoring.score_clip(datasets.find_clips(tmp_path)[0], masks)["J"] == pytest.approx(50)


def test_sparse_truth_skips_its_ends_and_unlabelled_pixels(tmp_path):
    wrong, truth = stripe(50, 60), stripe(0, 10) + stripe(10, 20, 128)
    clip = make_clip(tmp_path / "clip", [wrong, truth, truth, wrong], step=5)
    masks = write_numbered(tmp_path / "masks", [stripe(0, 20)] * 20)
    assert scoring.score_clip(clip, masks) == {"J": 100, "F": 100, "F1": 100}
    assert math.isnan(scoring.flicker(clip, masks))


def test_j_weighs_frames_equally_and_f1_weighs_pixels(tmp_path):
    large, small, nothing = stripe(0, 40), stripe(0, 10), stripe(0, 0)
    clip = make_clip(tmp_path / "clip", [large, large, small, small])
    masks = write_numbered(tmp_path / "masks", [large, large, nothing, nothing])
    scores = scoring.score_clip(clip, masks)
    assert scores["J"] == pytest.approx(50)
    assert scores["F1"] == pytest.approx(100 * 80 / 90)


def test_flicker_compares_the_masks_change_with_the_truths(tmp_path):
    clip = make_clip(tmp_path / "clip", [stripe(0, 20 + number % 2) for number in range(5)])
    masks = write_numbered(tmp_path / "masks", [stripe(0, 20 + 3 * (n % 2)) for n in range(5)])
    assert scoring.flicker(clip, masks) == pytest.approx(3)


def test_a_missing_mask_is_named(tmp_path):
    clip = make_clip(tmp_path / "clip", [stripe(0, 9)] * 3)
    with pytest.raises(click.ClickException, match=r"00001\.png is missing"):
        scoring.score_clip(clip, tmp_path / "masks")


def test_means_leave_out_clips_that_lack_a_measure():
    rows = [{"J": 40.0, "flicker": math.nan}, {"J": 60.0, "flicker": 2.0}]
    assert scoring.mean_scores(rows) == {"J": 50, "flicker": 2}


def test_a_peer_is_scored_on_a_photo_class(tmp_path):
    truth = np.zeros((150, 200), np.uint8)
    truth[40:110, 60:140] = 255
    write_numbered(tmp_path / "images", [np.dstack([truth, truth // 2, 255 - truth])])
    write_numbered(tmp_path / "truth", [truth])
    result = CliRunner().invoke(evaluate.main, ["photos", str(tmp_path), "--peer", "box-grabcut"])
    assert result.output.splitlines()[-1].split() == ["mean", "accuracy", "100.00", "J", "100.00"]


def test_the_samples_have_truth_for_every_picture():
    [clip] = datasets.find_clips(datasets.SAMPLES)
    [photos] = datasets.find_photo_classes(datasets.SAMPLES)
    for case in (clip, photos):
        truths = sorted(case.truth.glob("*.png"))
        sizes = [picture.shape[:2] for picture in datasets.read_bgr(case.source)]
        assert sizes
        assert sizes == [datasets.read_mask(path)[0].shape for path in truths]
