from fractions import Fraction

import cv2
import numpy as np
import PIL.Image
import pytest
from conftest import colour_error, frame_times, write_pictures

from locus_video import LocusError
from locus_video.media.reading import open_source


def images_in(folder):
    source = open_source(folder)
    return [frame.image for frame in source.frames(source.size)]


def test_order_is_natural_and_strays_are_passed_over(tmp_path, footage):
    write_pictures(tmp_path, footage.images, "IMG_{}.PNG")
    for stray in (".DS_Store", "._IMG_1.PNG", "notes.txt"):
        (tmp_path / stray).write_text("not a picture")
    np.testing.assert_array_equal(images_in(tmp_path), footage.images)


def test_exif_turns_each_frame(tmp_path, footage):
    for turns, orientation in enumerate((1, 6, 3, 8)):
        exif = PIL.Image.Exif()
        exif[0x0112] = orientation
        stored = PIL.Image.fromarray(np.rot90(footage.images[0], turns))
        stored.save(tmp_path / f"{turns}.jpg", quality=95, exif=exif)
    assert [colour_error(i, footage.images[0]) < 2 for i in images_in(tmp_path)] == [True] * 4


def test_sixteen_bits_with_alpha(tmp_path, footage):
    deep = cv2.cvtColor(footage.images[0], cv2.COLOR_RGB2BGRA).astype(np.uint16) * 257
    cv2.imwrite(str(tmp_path / "0.png"), deep)
    np.testing.assert_array_equal(images_in(tmp_path), footage.images[:1])


def test_mixed_sizes_are_refused_on_opening(tmp_path, footage):
    write_pictures(tmp_path, [*footage.images, footage.images[0][:50]])
    with pytest.raises(LocusError, match=r"00012\.png differs in size"):
        open_source(tmp_path)


def test_an_unreadable_frame_is_skipped_with_a_warning(tmp_path, footage, render):
    folder = write_pictures(tmp_path / "frames", footage.images)
    (folder / "00004.png").write_text("lost")
    assert "warning:" in render("--masks", "masks", source=folder)
    assert [int(p.stem) for p in sorted(tmp_path.glob("masks/*"))] == [0, 1, 2, 3, *range(5, 12)]


def test_fps_times_the_frames(tmp_path, footage, render):
    render("out.mp4", "--fps", "30000/1001", source=write_pictures(tmp_path / "in", footage.images))
    expected = [float(i * Fraction(1001, 30000)) for i in range(12)]
    assert frame_times(tmp_path / "out.mp4") == pytest.approx(expected)
