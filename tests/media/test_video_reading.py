"""Whatever a file stores, the frames are those that a player would show."""

from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from conftest import (
    BT709,
    RATE,
    colour_error,
    make_footage,
    set_display_matrix,
    write_pictures,
    write_video,
)

from locus_video.media.reading import open_source
from locus_video.media.source import WHOLE, Span


def read(path, span=WHOLE):
    source = open_source(path, span)
    return source, list(source.frames(source.size))


def assert_shows(path, images, tolerance=2.0):
    source, frames = read(path)
    assert [frame.index for frame in frames] == list(range(len(images)))
    assert max(map(colour_error, (frame.image for frame in frames), images)) < tolerance
    assert not source.is_damaged
    return frames


@pytest.mark.parametrize(
    ("matrix", "stored"),
    [
        ((0, 1, -1, 0), np.rot90),
        ((-1, 0, 0, -1), lambda image: np.rot90(image, 2)),
        ((0, -1, 1, 0), lambda image: np.rot90(image, 3)),
        ((-1, 0, 0, 1), np.fliplr),
        ((1, 0, 0, -1), np.flipud),
        ((0, 1, 1, 0), lambda image: image.swapaxes(0, 1)),
        ((0, -1, -1, 0), lambda image: np.rot90(image, 2).swapaxes(0, 1)),
    ],
)
def test_turns_and_mirrors_are_applied(tmp_path, footage, matrix, stored):
    path = write_video(tmp_path / "a.mp4", [stored(image) for image in footage.images])
    set_display_matrix(path, *matrix)
    assert_shows(path, footage.images)


def test_wide_pixels_are_stretched_before_the_turn(tmp_path, footage):
    stored = [cv2.resize(np.rot90(image), (64, 128)) for image in footage.images]
    tags = {**BT709, "sample_aspect_ratio": Fraction(3, 2)}
    path = write_video(tmp_path / "a.mp4", stored, tags=tags)
    set_display_matrix(path, 0, 1, -1, 0)
    assert_shows(path, footage.images, 2.5)


def test_odd_sides_are_kept(tmp_path, footage):
    images = [image[:95, :127] for image in footage.images]
    assert_shows(write_video(tmp_path / "a.mkv", images, "ffv1"), images)


def test_interlaced_frames_show_their_first_field(tmp_path):
    fields = make_footage(24, speed=3).images
    woven = [image.copy() for image in fields[::2]]
    for image, later in zip(woven, fields[1::2], strict=True):
        image[1::2] = later[1::2]
    options = {"x264-params": "tff=1", "flags": "+ildct+ilme"}
    path = tmp_path / "a.ts"
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", RATE, {"crf": "10", **options})
        stream.cctx.height, stream.cctx.width = woven[0].shape[:2]
        stream.cctx.pix_fmt = "yuv422p"  # keeps the fields' chroma apart
        stream.cctx.colorspace = 1
        graph = av.filter.Graph()
        graph.link_nodes(
            graph.add_buffer(width=128, height=96, format="rgb24", time_base=Fraction(1, RATE)),
            graph.add("setfield", "tff"),
            graph.add("buffersink"),
        ).configure()
        for index, image in enumerate(woven):
            frame = av.VideoFrame.from_ndarray(image, "rgb24")
            frame.pts = index
            graph.vpush(frame)
            flagged = graph.vpull().reformat(format="yuv422p", dst_colorspace=1, dst_color_range=1)
            file.mux(stream.encode(flagged))
        file.mux(stream.encode())
    frames = assert_shows(path, fields[::2], 3)
    assert [frame.time for frame in frames] == pytest.approx(np.arange(12) / RATE)
    moved = np.abs(woven[5].astype(int) - fields[10])[..., 0] > 80
    assert np.abs(frames[5].image.astype(int) - fields[10])[moved, 0].mean() < 40


def test_joined_recordings_keep_the_first_size_and_a_steady_clock(tmp_path, footage):
    small = [cv2.resize(image, (96, 72)) for image in footage.images[6:]]
    parts = [write_video(tmp_path / "a.ts", footage.images[:6], stamps=range(500, 506))]
    parts.append(write_video(tmp_path / "b.ts", small))
    path = tmp_path / "joined.ts"
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    _, frames = read(path)
    assert [frame.time for frame in frames] == pytest.approx(np.arange(12) / RATE)
    assert colour_error(frames[-1].image, footage.images[-1]) < 3


@pytest.mark.parametrize(
    ("name", "codec", "pixels", "tags"),
    [
        ("709.mp4", "libx264", "yuv420p", BT709),
        ("601.mp4", "libx264", "yuv420p", {"colorspace": 5}),
        ("2020.mp4", "libx264", "yuv420p", {"colorspace": 9}),
        ("untagged.mp4", "libx264", "yuv420p", {}),
        ("full.mp4", "libx264", "yuv420p", {**BT709, "color_range": 2}),
        ("full.webm", "libvpx-vp9", "yuv420p", {**BT709, "color_range": 2}),
        ("deep.mov", "prores_ks", "yuv422p10le", BT709),
        ("camera.avi", "mjpeg", "yuvj422p", {"color_range": 2}),
        ("bare.h264", "libx264", "yuv444p", BT709),
    ],
)
def test_colours_follow_matrix_and_range(tmp_path, footage, name, codec, pixels, tags):
    options = {"qmax": "2"} if codec == "mjpeg" else {}
    path = write_video(tmp_path / name, footage.images, codec, pixels, tags=tags, options=options)
    frames = assert_shows(path, footage.images)
    assert [frame.time for frame in frames] == pytest.approx(np.arange(12) / RATE)


def test_untagged_hd_is_bt709(tmp_path):
    red = np.full((64, 1280, 3), (200, 40, 40), np.uint8)
    path = tmp_path / "a.y4m"  # a format without colour tags
    assert_shows(write_video(path, [red, red], "wrapped_avframe"), [red, red])


def test_grey_becomes_rgb(tmp_path, footage):
    greys = [np.dstack([image[..., 1]] * 3) for image in footage.images]
    assert_shows(
        write_video(tmp_path / "a.mkv", greys, "ffv1", "gray", tags={"color_range": 2}), greys
    )


def hdr_signal(image, transfer):
    """BT.2100, with white at 203 nits."""
    to_2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]]
    nits = 203 * (image / 255) ** 2.4 @ np.transpose(to_2020)
    if transfer == 16:
        y = (nits / 10000) ** 0.1593017578125
        signal = ((0.8359375 + 18.8515625 * y) / (1 + 18.6875 * y)) ** 78.84375
    else:
        luma = np.maximum(nits @ [0.2627, 0.678, 0.0593], 1e-6)[..., None] / 1000
        light = nits / 1000 * luma ** (-0.2 / 1.2)
        upper = 0.17883277 * np.log(np.maximum(12 * light - 0.28466892, 1e-6)) + 0.55991073
        signal = np.where(light <= 1 / 12, np.sqrt(3 * light), upper)
    return np.round(signal * 65535).astype(np.uint16)


@pytest.mark.parametrize("transfer", [16, 18], ids=["pq", "hlg"])
def test_hdr_is_tone_mapped_and_mentioned(tmp_path, footage, render, transfer):
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": transfer}
    signals = [hdr_signal(image, transfer) for image in footage.images]
    path = write_video(tmp_path / "a.mkv", signals, "ffv1", "yuv420p10le", tags=tags)
    assert_shows(path, footage.images)
    assert "tone-mapped" in render("out.mp4", source=path)


def test_frames_that_an_edit_list_hides_are_left_out(tmp_path, footage):
    magenta = np.full_like(footage.images[0], (255, 0, 255))
    path = write_video(
        tmp_path / "a.mp4",
        [magenta] * 3 + footage.images,
        stamps=range(-3, 12),
        options={"sc_threshold": "0"},
    )
    assert_shows(path, footage.images)
    assert [frame.index for frame in read(path, Span(0.2, 0.3))[1]] == [5, 6, 7]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.avi"])
def test_a_range_keeps_the_sources_frame_numbers(tmp_path, footage, name):
    path = write_video(tmp_path / name, footage.images, stamps=range(12), options={"g": "4"})
    _, frames = read(path, Span(0.24, 0.4))
    assert [frame.index for frame in frames] == [6, 7, 8, 9]
    assert colour_error(frames[0].image, footage.images[6]) < 2


def test_cover_art_is_not_the_video(tmp_path, clip):
    path = tmp_path / "a.mp4"
    with av.open(str(clip.video)) as source, av.open(str(path), "w") as file:
        cover = file.add_stream("mjpeg", width=320, height=320, pix_fmt="yuvj420p")
        cover.disposition = av.stream.Disposition.attached_pic
        copy = file.add_stream_from_template(source.streams.video[0])
        picture = av.VideoFrame.from_ndarray(np.zeros((320, 320, 3), np.uint8), "rgb24")
        file.mux([*cover.encode(picture), *cover.encode()])
        for packet in source.demux():
            if packet.size:
                packet.stream = copy
                file.mux(packet)
    assert_shows(path, clip.footage.images)


def test_odd_names_and_titles(tmp_path, footage, render):
    path = write_video(tmp_path / "a.mp4", footage.images, metadata={"handler_name": "caf?-clip"})
    name = path.with_name("take1: été 100%d.MP4")
    name.write_bytes(path.read_bytes().replace(b"caf?-clip", b"caf\xe9-clip"))
    render("take2: 100%d.mp4", source=name.relative_to(tmp_path))
    assert len(read(tmp_path / "take2: 100%d.mp4")[1]) == 12


@pytest.mark.parametrize("name", ["a.mp4", "a.ts", "a.mkv"])
def test_a_truncated_file_gives_what_decodes_and_a_warning(tmp_path, command, name):
    long = make_footage(60)
    index_first = {"movflags": "+faststart"} if name == "a.mp4" else {}
    path = write_video(tmp_path / name, long.images, options={"g": "1"}, muxer_options=index_first)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 51 // 100])
    masks = write_pictures(tmp_path / "given", long.masks)
    status, messages = command(path, "--masks", "masks", "--from-masks", masks, "--quiet")
    count = len(list((tmp_path / "masks").iterdir()))
    assert status == 0
    assert 20 < count < 40
    assert messages.startswith("warning:")
    assert f" {count} frames" in messages
