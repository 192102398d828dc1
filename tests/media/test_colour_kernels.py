import av
import cv2
import numpy as np
import pytest
from av.video.reformatter import VideoReformatter
from conftest import colour_error, texture

from locus_video.kernels.tone_map import KNEE, tone_map
from locus_video.media.colour import from_rgb, to_rgb
from locus_video.media.hdr import BT2020_TO_BT709, HLG, PQ, to_standard_range


@pytest.mark.parametrize("shape", [(2, 2, 3), (34, 70, 3), (16, 130, 3)])
def test_yuv420_is_limited_range_bt709(shape):
    image = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    luma = image @ [0.2126, 0.7152, 0.0722]
    expected = [16 + luma * 219 / 255]
    for channel, span in ((2, 1.8556), (0, 1.5748)):
        chroma = 128 + (image[..., channel] - luma) / span * 224 / 255
        expected.append(chroma.reshape(shape[0] // 2, 2, -1, 2).mean(axis=(1, 3)))
    planes = from_rgb(image, "yuv420p", VideoReformatter()).to_ndarray()
    assert np.abs(planes.ravel() - np.concatenate(expected, axis=None)).max() < 0.55


@pytest.mark.parametrize("size", [(2, 2), (70, 34), (130, 16)])
def test_yuv420_is_read_with_bilinear_chroma(size):
    width, height = size
    planes = np.random.default_rng(0).integers(0, 256, (height * 3 // 2, width), np.uint8)
    frame = av.VideoFrame.from_ndarray(planes, "yuv420p")
    frame.colorspace = 1
    luma = (planes[:height] - 16.0) * 255 / 219
    chroma = (planes[height:].reshape(2, height // 2, -1) - 128.0) * 255 / 224
    u, v = (cv2.resize(plane, size) for plane in chroma)
    expected = np.dstack([luma + 1.5748 * v, luma - 0.1873 * u - 0.4681 * v, luma + 1.8556 * u])
    assert np.abs(to_rgb(frame, size, VideoReformatter()) - expected.clip(0, 255)).max() < 0.55


@pytest.mark.parametrize("size", [(64, 48), (32, 24)], ids=["whole", "halved"])
@pytest.mark.parametrize("transfer", [1, HLG])
@pytest.mark.parametrize("pixels", ["yuv420p", "yuv420p10le", "yuv422p10le", "yuv444p10le"])
def test_planes_are_read_as_ffmpeg_reads_them(pixels, transfer, size, monkeypatch):
    image = cv2.GaussianBlur(texture(0, (64, 48), (150, 110, 90)), (0, 0), 3)
    frame = av.VideoFrame.from_ndarray(image, "rgb24").reformat(format=pixels, dst_colorspace=1)
    frame.colorspace, frame.color_trc = 1, transfer
    ours = to_rgb(frame, size, VideoReformatter())
    monkeypatch.setattr("locus_video.media.colour.PLANAR_YUV", ())
    assert ours.dtype == np.uint8
    assert colour_error(ours, to_rgb(frame, size, VideoReformatter())) < 1


def test_tone_map_agrees_with_its_plain_twin():
    signal = np.random.default_rng(0).integers(0, 65536, (9, 11, 3), np.uint16)
    light, gain = np.linspace(0, 1, 4096) ** 2, np.linspace(2, 4, 4096)
    gamma = np.linspace(0, 255, 65536).astype(np.uint8)

    linear = light[signal >> 4]
    scale = gain[(linear @ [0.2627, 0.678, 0.0593] * 4095).astype(int)]
    rgb = linear @ BT2020_TO_BT709.T * scale[..., None]
    peak = rgb.max(axis=2, keepdims=True)
    rolled_off = KNEE + (1 - KNEE) * (peak - KNEE) / (peak + 1 - 2 * KNEE)
    rgb *= np.where(peak > KNEE, rolled_off / peak, 1)
    expected = gamma[np.round(rgb.clip(0) * 65535).astype(int)]

    mapped = tone_map(signal, light, gain, BT2020_TO_BT709, gamma)
    assert np.abs(mapped.astype(int) - expected).max() <= 1


def test_highlights_roll_off_instead_of_clipping():
    greys = np.linspace(0.58, 0.75, 4) * 65535  # reference white to 1000 nits
    mapped = to_standard_range(np.dstack([greys] * 3).astype(np.uint16), PQ)[0, :, 1]
    assert (np.diff(mapped.astype(int)) > 0).all()
