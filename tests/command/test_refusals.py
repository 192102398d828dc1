"""Bad input is refused in a line or two that name it, and nothing is changed."""

import os
import shutil
from pathlib import Path

import av
import numpy as np
import pytest
from conftest import read_video, write_pictures, write_video


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def files(tmp_path, clip, footage):
    shutil.copy(clip.video, tmp_path / "in.mp4")
    shutil.copytree(clip.masks, tmp_path / "given")
    shutil.copytree(clip.masks, tmp_path / "gappy")
    (tmp_path / "gappy/00007.png").unlink()
    write_pictures(tmp_path / "small", [mask[:50] for mask in footage.masks[:2]])
    write_pictures(tmp_path / "huge", [np.zeros((32, 8200), np.uint8)] * 2)
    write_video(tmp_path / "one.mp4", footage.images[:1])
    write_video(tmp_path / "tiny.mp4", [image[:16] for image in footage.images[:2]])
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "page.mp4").write_text("<html>404</html>")
    (tmp_path / "notes.txt").write_text("A long line of text.\n" * 500)
    (tmp_path / "no_index.mp4").write_bytes(clip.video.read_bytes()[:3000])
    (tmp_path / "old.mp4").write_text("older work")
    (tmp_path / "none").mkdir()
    (tmp_path / "link.mp4").symlink_to("in.mp4")
    os.link(tmp_path / "in.mp4", tmp_path / "twin.mp4")
    with av.open(str(tmp_path / "song.m4a"), "w") as file:
        stream = file.add_stream("aac", 48000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 4800), np.float32), "flt", "mono")
        silence.sample_rate = 48000
        file.mux([*stream.encode(silence), *stream.encode()])


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    ("call", "status", "cause"),
    [
        ("missing.mp4 out.mp4", 1, "missing.mp4 does not exist"),
        ("empty.mp4 out.mp4", 1, "empty.mp4 is empty"),
        ("page.mp4 out.mp4", 1, "page.mp4 is not a video"),
        ("notes.txt out.mp4", 1, "notes.txt is not a video"),
        ("no_index.mp4 out.mp4", 1, "no_index.mp4 is not a video"),
        ("song.m4a out.mp4", 1, "song.m4a has no moving picture"),
        ("one.mp4 out.mp4 --masks m", 1, "one.mp4 has only one frame"),
        ("none out.mp4", 1, "none holds no pictures"),
        ("tiny.mp4 out.mp4", 1, "tiny.mp4 is 128x16"),
        ("huge out.mp4", 1, "huge is 8200x32"),
        ("in.mp4 old.mp4", 1, "old.mp4 already exists"),
        ("in.mp4 in.mp4 --overwrite", 1, "in.mp4 is also an input"),
        ("in.mp4 link.mp4 --overwrite", 1, "link.mp4 is also an input"),
        ("in.mp4 twin.mp4 --overwrite", 1, "twin.mp4 is also an input"),
        ("in.mp4 one.mp4 --background one.mp4 --overwrite", 1, "one.mp4 is also an input"),
        ("in.mp4 --masks given --from-masks given --overwrite", 1, "given is also an input"),
        ("given given/ --overwrite", 1, "given is also an input"),
        ("in.mp4 --masks given --overwrite", 1, "locus-video did not write"),
        ("in.mp4 nowhere/out.mp4", 1, "its folder does not exist"),
        ("in.mp4 out.mp4 --masks old.mp4", 1, "old.mp4 is a file"),
        ("in.mp4 m/ --masks m", 1, "named for two outputs"),
        (f"in.mp4 {'x' * 300}.mp4", 1, "Cannot write"),
        ("in.mp4 out.mp4 --start 9", 1, "Check --start and --end"),
        ("in.mp4 out.mp4 --background grene", 1, "grene is neither a file nor a colour"),
        ("in.mp4 out.mp4 --from-masks absent", 1, "Cannot read the masks in absent"),
        ("in.mp4 out.mp4 --from-masks gappy", 1, "00007.png is missing"),
        ("in.mp4 out.mp4 --from-masks small", 1, "00000.png is 128x50"),
        ("in.mp4", 2, "nothing to write"),
        ("in.mp4 out.avi", 2, "format of out.avi"),
        ("in.mp4 --tracks t.xls", 2, "t.xls"),
        ("in.mp4 --report r.pdf", 2, "r.pdf"),
        ("in.mp4 out.mp4 --view sideways", 2, "--view"),
        ("in.mp4 out.mp4 --view mask --background red", 2, "--background"),
        ("in.mp4 out.mp4 --grid", 2, "--view overlay"),
        ("in.mp4 out.mp4 --view overlay --grid --from-masks given", 2, "--from-masks"),
        ("in.mp4 out.mp4 --quality 0", 2, "--quality"),
        ("in.mp4 out.mp4 --grow -1", 2, "--grow"),
        ("in.mp4 out.mp4 --height 9000", 2, "--height"),
        ("in.mp4 out.mp4 --start soon", 2, "--start"),
        ("in.mp4 out.mp4 --start 2 --end 1", 2, "--end"),
        ("in.mp4 out.mp4 --fps 30", 2, "--fps"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_refusal(tmp_path, command, call, status, cause):
    before = snapshot(tmp_path)
    returned, messages = command(*call.split())
    assert returned == status
    assert cause in messages
    assert len(messages.splitlines()) <= 2
    assert snapshot(tmp_path) == before


def test_overwrite_replaces_a_file(render):
    Path("out.mp4").write_text("older work")
    render("out.mp4", "--overwrite")
    assert len(read_video(Path("out.mp4"))) == 12


def test_overwrite_drops_stale_masks_and_nothing_else(render, command, clip):
    render("--masks", "masks")
    Path("masks/notes.txt").write_text("mine")
    Path("masks/cover.png").write_bytes(Path("masks/00000.png").read_bytes())
    assert command(clip.video, "--masks", "masks")[0] == 1
    render("--masks", "masks", "--end", 0.08, "--overwrite")
    names = sorted(path.name for path in Path("masks").iterdir())
    assert names == ["00000.png", "00001.png", "cover.png", "notes.txt"]
