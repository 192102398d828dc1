"""What the command draws and writes, read back from real files."""

import csv
from pathlib import Path

import av
import cv2
import numpy as np
import PIL.Image
import pytest
from conftest import colour_error, frame_times, read_video, write_pictures, write_video


def inner(mask):
    return cv2.erode(mask, np.ones((7, 7))) > 0


def outer(mask):
    return cv2.dilate(mask, np.ones((9, 9))) == 0


def difference(image, truth, where):
    return np.abs(image.astype(float) - truth)[where].mean()


@pytest.mark.parametrize("name", ["out.mp4", "out.mkv", "out.webm", "out.mov", "out.gif", "out/"])
def test_layers_are_the_object_beside_its_background(render, footage, name):
    render(name)
    pictures = read_video(Path(name))
    assert len(pictures) == 12
    left, right = np.hsplit(pictures[6], 2)
    assert difference(left, footage.images[6], inner(footage.masks[6])) < 7
    assert difference(left, 128, outer(footage.masks[6])) < 2
    assert colour_error(right, footage.grounds[6]) < 4


def test_mp4_is_what_browsers_play(render):
    render("out.mp4")
    with av.open("out.mp4") as file:
        codec = file.streams.video[0].cctx
        assert (codec.name, codec.pix_fmt, codec.colorspace) == ("h264", "yuv420p", 1)
    data = Path("out.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")


@pytest.mark.parametrize("name", ["out.webm", "out.mov", "out/"])
@pytest.mark.parametrize("size", [(128, 96), (127, 95)])
def test_alpha_reads_back(tmp_path, command, footage, name, size):
    cropped = np.s_[: size[1], : size[0]]
    write_pictures(tmp_path / "in", [image[cropped] for image in footage.images])
    write_pictures(tmp_path / "masks", [mask[cropped] for mask in footage.masks])
    assert command("in", name, "--view", "object", "--from-masks", "masks")[0] == 0
    rgba, mask = read_video(Path(name), "rgba")[6], footage.masks[6][cropped]
    assert rgba[inner(mask), 3].min() > 240
    assert rgba[outer(mask), 3].max() < 15
    assert difference(rgba[..., :3], footage.images[6][cropped], inner(mask)) < 7


@pytest.mark.parametrize("name", ["out.mp4", "out.webm", "out.mov", "out.gif"])
def test_odd_sides_are_written(tmp_path, command, footage, name):
    write_pictures(tmp_path / "in", [image[:95, :127] for image in footage.images])
    write_pictures(tmp_path / "masks", [mask[:95, :127] for mask in footage.masks])
    assert command("in", name, "--view", "background", "--from-masks", "masks")[0] == 0
    picture = read_video(Path(name))[6]
    assert picture.shape[:2] == ((96, 128) if name == "out.mp4" else (95, 127))
    assert colour_error(picture[:95, :127], footage.grounds[6][:95, :127]) < 4


@pytest.mark.parametrize("shape", [(32, 8192), (8192, 32), (32, 32)])
@pytest.mark.parametrize("view", ["layers", "overlay", "blur"])
def test_the_thinnest_pictures_within_the_limits(tmp_path, command, shape, view):
    mask = np.zeros(shape, np.uint8)
    mask[5:20, 5:20] = 1
    write_pictures(tmp_path / "in", [np.dstack([200 * mask] * 3)] * 2)
    write_pictures(tmp_path / "masks", [mask] * 2)
    call = "in", "out.mp4", "--view", view, "--from-masks", "masks", "--report", "page.html"
    assert command(*call)[0] == 0
    assert len(read_video(Path("out.mp4"))[1]) == shape[0]


def test_mask_view_and_grow(render, footage):
    render("plain/", "--view", "mask")
    render("grown/", "--view", "mask", "--grow", 4, "--masks", "masks")
    plain, grown = (read_video(Path(name))[6][..., 0] > 127 for name in ("plain", "grown"))
    assert (plain != footage.masks[6]).sum() < 20
    assert grown[cv2.dilate(footage.masks[6], np.ones((3, 3))) > 0].all()
    assert not grown[cv2.dilate(footage.masks[6], np.ones((13, 13))) == 0].any()
    np.testing.assert_array_equal(read_video(Path("masks")), footage.masks)


def test_blur_keeps_the_object_sharp_and_gives_it_no_glow(render, footage):
    render("out/", "--view", "blur")
    picture, image, mask = read_video(Path("out"))[6], footage.images[6], footage.masks[6]
    assert difference(picture, image, inner(mask)) < 4
    detail = [cv2.Laplacian(i, cv2.CV_32F, ksize=5)[60:-2, 2:-2].std() for i in (picture, image)]
    assert detail[0] < detail[1] / 2
    assert picture[cv2.dilate(mask, np.ones((3, 3))) == 0, 0].max() < 125


def test_overlay_marks_each_object_in_its_own_colour(tmp_path, command, clip, footage):
    labels = [mask.copy() for mask in footage.masks]
    for mask in labels:
        mask[75:90, 10:40] = 2
    write_pictures(tmp_path / "masks", labels)
    _, messages = command(clip.video, "out/", "--view", "overlay", "--from-masks", "masks")
    picture = read_video(Path("out"))[6]
    assert "2 objects" in messages
    assert tuple(picture[47, 60]) != tuple(picture[89, 25])
    assert min(difference(picture, footage.images[6], place) for place in ((47, 60), (89, 25))) > 30
    assert difference(picture, footage.images[6], np.s_[60:, 90:]) < 4


def test_background_colour_replaces_alpha(render):
    render("out/", "--view", "object", "--background", "#0000ff")
    assert read_video(Path("out"))[0][-1, -1].tolist() == [0, 0, 255]


def test_background_image_covers_the_picture_unstretched(render):
    wide = np.zeros((48, 192, 3), np.uint8)
    wide[:, 60:132] = 200
    PIL.Image.fromarray(wide).save("wall.png")
    render("out/", "--view", "object", "--background", "wall.png")
    assert (read_video(Path("out"))[0][-1] == 200).all()


def test_background_video_plays_at_its_own_rate_and_loops(tmp_path, render):
    greys = [np.full((64, 64, 3), level, np.uint8) for level in (50, 200)]
    write_video(tmp_path / "wall.mp4", greys, rate=10)
    render("out/", "--view", "object", "--background", "wall.mp4")
    is_light = [int(picture[-1, -1, 0] > 128) for picture in read_video(Path("out"))]
    assert is_light == [0, 0, 0, 1, 1, 0, 0, 0, 1, 1, 0, 0]


def test_height_scales_the_video_but_not_the_masks(render):
    render("out.mp4", "--height", 48, "--masks", "masks")
    assert read_video(Path("out.mp4"))[0].shape == (48, 128, 3)
    assert read_video(Path("masks"))[0].shape == (96, 128)


@pytest.mark.parametrize("suffix", [".mp4", ".webm", ".mov", ".gif"])
def test_higher_quality_is_closer_and_larger(render, footage, suffix):
    low, high = (Path(name + suffix) for name in ("low", "high"))
    render(low, "--quality", 1, "--view", "background")
    render(high, "--quality", 100, "--view", "background")
    errors = [difference(read_video(p)[6], footage.grounds[6], ...) for p in (low, high)]
    assert errors[1] < errors[0]
    assert high.stat().st_size > low.stat().st_size


def test_a_gif_loops_at_the_sources_speed(render):
    render("out.gif")
    assert frame_times("out.gif") == pytest.approx(np.arange(12) / 25)
    with PIL.Image.open("out.gif") as gif:
        assert gif.info["loop"] == 0


def test_masks_and_tracks_are_numbered_as_in_the_source(render, footage):
    messages = render("--masks", "masks", "--tracks", "t.csv", "--start", 0.2, "--end", 0.28)
    assert sorted(path.name for path in Path("masks").iterdir()) == ["00005.png", "00006.png"]
    header, *rows = csv.reader(Path("t.csv").read_text().splitlines())
    assert ",".join(header) == "frame,time,id,x,y,width,height,center_x,center_y,area,confidence"
    y, x = np.nonzero(footage.masks[5])
    expected = [5, 0.2, 1, 38, 16, 32, 32, x.mean(), y.mean(), len(x), 1]
    assert list(map(float, rows[0])) == pytest.approx(expected, abs=0.01)
    assert "Found 1 object in 2 of 2 frames" in messages
    assert "Wrote masks, t.csv" in messages


@pytest.mark.parametrize("view", ["layers", "overlay", "object", "background", "mask", "blur"])
def test_every_view_copes_without_an_object(tmp_path, command, clip, footage, view):
    write_pictures(tmp_path / "masks", [0 * mask for mask in footage.masks])
    status, messages = command(clip.video, "out/", "--view", view, "--from-masks", "masks")
    assert status == 0
    assert "No moving object" in messages


def test_progress_and_inpainting_are_reported_unless_quiet(render):
    messages = render("a.mp4", "--end", 0.08)
    assert "frames/s" in messages
    assert "had to be inpainted" in messages
    assert render("b.mp4", "--quiet") == ""
