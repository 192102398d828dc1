"""Tiny footage with a known answer, written and read with PyAV alone.

Tests import the helpers with `from conftest import ...`.
"""

import struct
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
import PIL.Image
import pytest

from locus_video.cli import main
from locus_video.features.network_cache import WeightsUnavailable, load_graph
from locus_video.records import Floats, Frame, Image, Result

RATE = 25
BT709 = {"colorspace": 1, "color_primaries": 1, "color_trc": 1, "color_range": 1}
SAMPLE_RATE = 48000

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals, pipes or rlimits")


@pytest.fixture(scope="session")
def weights() -> None:
    """Downloads the network if need be, and skips the test where that is impossible."""
    try:
        load_graph()
    except WeightsUnavailable:
        pytest.skip("the network's weights are neither cached nor reachable")


def texture(seed: int, size: tuple[int, int], colour: tuple[int, int, int]) -> Image:
    """Blotches at three scales around one colour."""
    random = np.random.default_rng(seed)
    image = np.full((size[1], size[0], 3), colour, float)
    for cell in (32, 12, 5):
        shape = size[1] // cell + 2, size[0] // cell + 2
        noise = random.normal(size=(*shape, 1)) + 0.3 * random.normal(size=(*shape, 3))
        image += 13 * cv2.resize(noise, size, interpolation=cv2.INTER_CUBIC)
    return image.clip(0, 255).astype(np.uint8)


@dataclass(frozen=True)
class Footage:
    """An orange boot that crosses green ground. `camera` maps each frame's ground to the next's."""

    images: list[Image]
    masks: list[Image]
    grounds: list[Image]
    camera: Floats

    def results(self) -> list[tuple[Frame, Result]]:
        return [
            (Frame(i, i / RATE, image), Result(i, i / RATE, 0, mask, (), self.camera))
            for i, (image, mask) in enumerate(zip(self.images, self.masks, strict=True))
        ]


def make_footage(
    count: int = 12, size: tuple[int, int] = (128, 96), pan: float = 0.0, speed: float = 6.0
) -> Footage:
    """`pan` and `speed` are the camera's and the boot's, in pixels per frame."""
    side = size[1] // 3
    world = texture(1, (size[0] + round(pan * count) + 4, size[1]), (60, 115, 110))
    skin = texture(2, (side, side), (215, 145, 70))
    boot = np.ones((side, side), bool)
    boot[: side // 2, side // 2 :] = False
    images, masks, grounds = [], [], []
    for i in range(count):
        shift = np.array([[1, 0, -pan * i], [0, 1, 0]], float)
        grounds.append(cv2.warpAffine(world, shift, size, flags=cv2.INTER_CUBIC))
        images.append(grounds[-1].copy())
        masks.append(np.zeros(size[::-1], np.uint8))
        left = 8 + round(speed * i) % (size[0] - side - 8)
        place = np.s_[side // 2 : side // 2 + side, left : left + side]
        images[-1][place][boot], masks[-1][place] = skin[boot], boot
    return Footage(images, masks, grounds, np.array([[1, 0, -pan], [0, 1, 0], [0, 0, 1]], float))


@dataclass(frozen=True)
class Beep:
    """A sound track that runs from `start` for `seconds` and is loud from `at`."""

    at: float
    codec: str = "aac"
    layout: str = "mono"
    start: float = 0.0
    seconds: float = 0.48
    language: str = "eng"
    title: str = "Commentary"


def write_video(
    path: Path,
    images: Sequence[np.ndarray],
    codec: str = "libx264",
    pixels: str = "yuv420p",
    *,
    rate: Fraction | int = RATE,
    stamps: Sequence[int] | None = None,
    tags: Mapping[str, Any] = BT709,
    options: Mapping[str, str] | None = None,
    muxer_options: Mapping[str, str] | None = None,
    metadata: Mapping[str, str] | None = None,
    sounds: Sequence[Beep] = (),
) -> Path:
    """`stamps` count frames at `rate`; `tags` are set on the codec and guide the conversion."""
    with av.open(str(path), "w", container_options=dict(muxer_options or {})) as file:
        fine = {"crf": "10"} if codec in ("libx264", "libx265", "libvpx-vp9") else {}
        stream = file.add_stream(codec, rate, {**fine, "threads": "1", **(options or {})})
        stream.cctx.height, stream.cctx.width = images[0].shape[:2]
        stream.cctx.pix_fmt = pixels
        stream.metadata.update(metadata or {})
        for name, value in tags.items():
            setattr(stream.cctx, name, value)
        tracks = [file.add_stream(s.codec, SAMPLE_RATE, layout=s.layout) for s in sounds]
        for track, sound in zip(tracks, sounds, strict=True):
            track.metadata.update(language=sound.language, title=sound.title)
        for image, stamp in zip(images, stamps or range(len(images)), strict=True):
            packed = "rgb24" if image.dtype == np.uint8 else "rgb48le"
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), packed).reformat(
                format=pixels,
                dst_colorspace=tags.get("colorspace", 5),
                dst_color_range=tags.get("color_range", 1),
            )
            frame.pts, frame.time_base = stamp, 1 / Fraction(rate)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
        for track, sound in zip(tracks, sounds, strict=True):
            file.mux([*track.encode(_sound_frame(sound)), *track.encode()])
    return path


def _sound_frame(sound: Beep) -> av.AudioFrame:
    time = sound.start + np.arange(round(sound.seconds * SAMPLE_RATE)) / SAMPLE_RATE
    wave = np.where(time >= sound.at, 0.7, 0.005) * np.sin(2000 * np.pi * time)
    frame = av.AudioFrame.from_ndarray(wave[None].astype(np.float32), "flt", "mono")
    frame.sample_rate, frame.time_base = SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
    frame.pts = round(sound.start * SAMPLE_RATE)
    return frame


def set_display_matrix(path: Path, a: int, b: int, c: int, d: int) -> None:
    data = bytearray(path.read_bytes())
    place = data.index(b"tkhd", data.rindex(b"moov")) + 44
    struct.pack_into(">5i", data, place, a << 16, b << 16, 0, c << 16, d << 16)
    path.write_bytes(data)


def write_pictures(folder: Path, images: Sequence[Image], name: str = "{:05d}.png") -> Path:
    folder.mkdir(exist_ok=True)
    for index, image in enumerate(images):
        PIL.Image.fromarray(image).save(folder / name.format(index))
    return folder


def read_video(path: Path, pixels: str = "rgb24") -> list[np.ndarray]:
    if path.is_dir():
        return [np.array(PIL.Image.open(file)) for file in sorted(path.glob("*.png"))]
    with av.open(str(path)) as file:
        stream = file.streams.video[0]
        # FFmpeg's own VP9 decoder drops alpha.
        is_vp9 = stream.cctx.name == "vp9"
        codec = av.CodecContext.create("libvpx-vp9", "r") if is_vp9 else stream.cctx
        frames = [frame for packet in file.demux(stream) for frame in codec.decode(packet)]
        flags = av.video.reformatter.Interpolation
        how = flags.BILINEAR | flags.ACCURATE_RND | flags.FULL_CHR_H_INT
        return [frame.to_ndarray(format=pixels, interpolation=how) for frame in frames]


def frame_times(path: Path) -> list[float]:
    with av.open(str(path)) as file:
        return [frame.time for frame in file.decode(video=0)]


def colour_error(image: np.ndarray, truth: np.ndarray) -> float:
    """The mean difference in levels, after a blur that takes out a codec's noise."""
    assert image.shape == truth.shape
    return float(np.abs(cv2.blur(image.astype(float) - truth, (5, 5))).mean())


@dataclass(frozen=True)
class Clip:
    footage: Footage
    video: Path
    masks: Path


@pytest.fixture(scope="session")
def footage() -> Footage:
    return make_footage()


@pytest.fixture(scope="session")
def clip(footage: Footage, tmp_path_factory: pytest.TempPathFactory) -> Clip:
    """`footage` and its masks as files, which tests must not change."""
    folder = tmp_path_factory.mktemp("clip")
    video = write_video(folder / "in.mp4", footage.images)
    return Clip(footage, video, write_pictures(folder / "masks", footage.masks))


Command = Callable[..., tuple[int, str]]


@pytest.fixture
def command(
    capfd: pytest.CaptureFixture[str], monkeypatch: pytest.MonkeyPatch, tmp_path: Path
) -> Command:
    """Runs the command in this process, in `tmp_path`, and returns its status and messages."""
    monkeypatch.chdir(tmp_path)

    def run(*words: object) -> tuple[int, str]:
        capfd.readouterr()
        return main([str(word) for word in words]), capfd.readouterr().err

    return run


@pytest.fixture
def render(command: Command, clip: Clip) -> Callable[..., str]:
    """Runs the command with the true masks, expects success, and returns its messages."""

    def run(*words: object, source: Path = clip.video) -> str:
        status, messages = command(source, *words, "--from-masks", clip.masks)
        assert status == 0, messages
        return messages

    return run
