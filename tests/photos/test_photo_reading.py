"""Photos as people have them."""

import os
import struct
import zlib
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from conftest import colour_error
from drawn_classes import BOOTS

from locus_video.errors import LocusError
from locus_video.media.numbered_pngs import save_png
from locus_video.media.photo_folder import list_photos
from locus_video.media.photos import UnreadablePhoto, read_photo

IMAGE = BOOTS[0].image
PICTURE = PIL.Image.fromarray(IMAGE)
GREY = np.array(PICTURE.convert("L"))
ORIENTATION = 0x0112
TURNS = PIL.Image.Transpose


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        *((f"a.{suffix}", "RGB") for suffix in ("JPG", "heic", "avif", "webp", "tif", "bmp")),
        ("a.jpg", "CMYK"),
        ("a.png", "RGBA"),
    ],
)
def test_formats_give_the_same_colours(tmp_path: Path, name: str, mode: str) -> None:
    PICTURE.convert(mode).save(tmp_path / name, quality=95)
    assert colour_error(read_photo(tmp_path / name), IMAGE) < 3


@pytest.mark.parametrize("suffix", ["jpg", "png", "heic", "tif"])
@pytest.mark.parametrize(
    ("tag", "stored"), [(2, TURNS.FLIP_LEFT_RIGHT), (6, TURNS.ROTATE_90), (8, TURNS.ROTATE_270)]
)
def test_orientation_is_applied_once(tmp_path: Path, suffix: str, tag: int, stored: TURNS) -> None:
    exif = PIL.Image.Exif()
    exif[ORIENTATION] = tag
    PICTURE.transpose(stored).save(tmp_path / f"a.{suffix}", exif=exif.tobytes(), quality=95)
    assert colour_error(read_photo(tmp_path / f"a.{suffix}"), IMAGE) < 3


def test_broken_exif_does_not_lose_the_photo(tmp_path: Path) -> None:
    PICTURE.save(tmp_path / "a.jpg", exif=b"Exif\0\0MM\0*\0\0\0\x08\xff\xffnonsense")
    assert read_photo(tmp_path / "a.jpg").shape == IMAGE.shape


@pytest.mark.parametrize(
    "values", [GREY, GREY * np.uint16(257), GREY * np.uint16(16), GREY / np.float32(255)]
)
def test_grey_of_any_depth(tmp_path: Path, values: np.ndarray) -> None:
    PIL.Image.fromarray(values).save(tmp_path / "a.tif")
    assert colour_error(read_photo(tmp_path / "a.tif"), np.dstack([GREY] * 3)) <= 1


def test_what_is_transparent_reads_white(tmp_path: Path) -> None:
    mask = BOOTS[0].mask
    PIL.Image.fromarray(np.dstack([IMAGE, mask * np.uint8(255)])).save(tmp_path / "a.png")
    assert (read_photo(tmp_path / "a.png") == np.where(mask[..., None], IMAGE, 255)).all()


@pytest.mark.parametrize("suffix", ["jpg", "png", "heic"])
@pytest.mark.parametrize("share", [0, 0.02, 0.6])
def test_a_cut_file_is_unreadable(tmp_path: Path, suffix: str, share: float) -> None:
    path = tmp_path / f"a.{suffix}"
    PICTURE.save(path)
    os.truncate(path, int(share * path.stat().st_size))
    with pytest.raises(UnreadablePhoto, match=path.name):
        read_photo(path)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("side", [11_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path: Path, side: int) -> None:
    path = tmp_path / "a.png"
    PICTURE.save(path)
    data = bytearray(path.read_bytes())
    struct.pack_into(">2I", data, 16, side, side)
    struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    path.write_bytes(data)
    with pytest.raises(UnreadablePhoto, match="megapixels"):
        read_photo(path)


@pytest.mark.parametrize("size", [(1, 1), (1000, 20)])
def test_a_sliver_is_refused(tmp_path: Path, size: tuple[int, int]) -> None:
    PICTURE.resize(size).save(tmp_path / "a.png")
    with pytest.raises(UnreadablePhoto, match="small or thin"):
        read_photo(tmp_path / "a.png")


def test_listing_passes_over_strays_and_keeps_outputs_apart(tmp_path: Path) -> None:
    names = ["a.jpg", "a.PNG", "b.JPG", "day/b.heic", "notes.txt", "._b.jpg", ".cache/c.jpg"]
    for name in [*names, "truth/b.png"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    save_png(PICTURE.convert("L"), tmp_path / "day" / "earlier-mask.png")
    (tmp_path / "day" / "loop").symlink_to(tmp_path)
    assert {p.name: p.png.as_posix() for p in list_photos(tmp_path, [tmp_path / "truth"])} == {
        "a.jpg": "a.jpg.png",
        "a.PNG": "a.PNG.png",
        "b.JPG": "b.png",
        "day/b.heic": "day/b.png",
    }


@pytest.mark.parametrize(("name", "words"), [(".", "holds no photos"), ("gone", "is not a photo")])
def test_nothing_to_list(tmp_path: Path, name: str, words: str) -> None:
    with pytest.raises(LocusError, match=words):
        list_photos(tmp_path / name)
