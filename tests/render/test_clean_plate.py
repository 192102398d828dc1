"""The background layer, on composites whose background is known."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from conftest import make_footage, read_video, write_pictures, write_video

from locus_video.render.plate import CleanPlate
from locus_video.render.scene import make_scene


def plates_of(results, looks_ahead=True):
    plate = CleanPlate(looks_ahead)
    scenes = (make_scene(f, r, r.labels.shape[::-1], 0) for f, r in results)
    return list(plate.fill(scenes)), plate.inpainted_share


def filled_psnr(plates, footage):
    triples = zip(plates, footage.grounds, footage.masks, strict=True)
    errors = np.concatenate([(a.astype(float) - b)[mask > 0] for a, b, mask in triples])
    return 10 * np.log10(255**2 / max(np.mean(errors**2), 1e-3))


@pytest.mark.parametrize("pan", [0, 1.7], ids=["still", "panning"])
def test_the_plate_beats_inpainting_by_6_db(tmp_path, command, pan):
    """From file to file, so with codec noise and an estimated camera. `-s` shows the figures."""
    footage = make_footage(30, (320, 240), pan, speed=7)
    video = write_video(tmp_path / "in.mp4", footage.images, options={"crf": "20"})
    masks = write_pictures(tmp_path / "masks", footage.masks)
    assert command(video, "out.mp4", "--view", "background", "--from-masks", masks)[0] == 0
    inpainted = [
        cv2.inpaint(image, cv2.dilate(mask, np.ones((7, 7))), 3, cv2.INPAINT_TELEA)
        for image, mask in zip(read_video(video), footage.masks, strict=True)
    ]
    ours, theirs = (filled_psnr(p, footage) for p in (read_video(tmp_path / "out.mp4"), inpainted))
    print(f"plate {ours:.1f} dB, cv2.inpaint {theirs:.1f} dB")
    assert ours > theirs + 6


@pytest.mark.parametrize("size", [(192, 144), (191, 143)])
def test_rgb_is_exact_away_from_the_object(size):
    footage = make_footage(24, size)
    plates, _ = plates_of(footage.results())
    assert filled_psnr(plates, footage) > 35
    for plate, image, mask in zip(plates, footage.images, footage.masks, strict=True):
        away = cv2.dilate(mask, np.ones((17, 17))) == 0
        np.testing.assert_array_equal(plate[away], image[away])


def test_a_drifting_camera_estimate_is_corrected():
    footage = make_footage(24, (192, 144), pan=2)
    wrong = replace(footage, camera=np.array([[1, 0, -1.6], [0, 1, 0.3], [0, 0, 1]]))
    assert filled_psnr(plates_of(wrong.results())[0], footage) > 35


def test_without_look_ahead_earlier_frames_fill_the_plate():
    footage = make_footage(22, (192, 144), pan=2)
    plates, _ = plates_of(footage.results(), looks_ahead=False)
    errors = [np.abs(plates[i].astype(int) - footage.grounds[i]).max() for i in (0, 12)]
    assert errors[0] > 30 > errors[1]


def test_donors_are_matched_in_exposure():
    footage = make_footage(24, (192, 144))

    def faded(images):
        return [cv2.convertScaleAbs(image, alpha=1 - i / 40) for i, image in enumerate(images)]

    footage = replace(footage, images=faded(footage.images), grounds=faded(footage.grounds))
    assert filled_psnr(plates_of(footage.results())[0], footage) > 35


def test_ground_seen_before_a_long_rest_is_remembered():
    walk = make_footage(14)
    order = [*range(14), *[13] * 150]
    lists = ([items[i] for i in order] for items in (walk.images, walk.masks, walk.grounds))
    footage = type(walk)(*lists, walk.camera)
    plates, share = plates_of(footage.results())
    assert share < 0.01
    assert np.abs(plates[-1].astype(int) - footage.grounds[-1]).max() < 8


def test_what_no_frame_shows_is_inpainted_and_counted():
    footage = make_footage(6, speed=0)
    plates, share = plates_of(footage.results())
    assert share == pytest.approx(1)
    assert plates[3][footage.masks[3] > 0, 0].max() < 120  # nothing orange is left


def test_nothing_leaks_across_a_cut():
    first, second = make_footage(6, speed=0).results(), make_footage(6, speed=0).results()
    for frame, result in second:
        result.labels[:] = 0
        frame.image[first[0][1].mask] = (0, 0, 255)
    plates, _ = plates_of([*first, *((f, replace(r, shot=1)) for f, r in second)])
    assert plates[5][..., 2].max() < 220


@pytest.mark.parametrize(
    "camera", [np.zeros((3, 3)), np.full((3, 3), np.nan), np.diag([1.9, 1.9, 1])]
)
def test_a_failed_camera_fit_is_survived(camera):
    footage = replace(make_footage(80), camera=camera)
    assert len(plates_of(footage.results())[0]) == 80


def test_an_object_may_fill_the_picture():
    footage = make_footage(4)
    for mask in footage.masks:
        mask[:] = 1
    assert plates_of(footage.results())[1] == pytest.approx(1)
