"""Conversion between a codec's pixels and RGB.

Eight-bit planar YUV, which is nearly all footage, has paths of its own. FFmpeg's scaler is either
a level too dark or, when told to be accurate, takes four times as long.
"""

from functools import cache
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter
from numpy.typing import NDArray

from locus_video.kernels.yuv import BITS, from_yuv420, to_yuv420
from locus_video.media.hdr import HDR_TRANSFERS, to_standard_range
from locus_video.media.scaling import resized
from locus_video.records import Floats, Image, Size

BT709, BT601, BT2020 = 1, 5, 9  # FFmpeg's numbers for the matrices
RGB, UNSPECIFIED = 0, 2
LIMITED_RANGE, FULL_RANGE = 1, 2
RED_AND_BLUE_WEIGHTS = {
    BT709: (0.2126, 0.0722),
    4: (0.30, 0.11),
    BT601: (0.299, 0.114),
    7: (0.212, 0.087),
    BT2020: (0.2627, 0.0593),
}
PLANAR_YUV = {f"yuv{j}{sampling}p" for j in ("", "j") for sampling in (420, 422, 444)}
ACCURATE = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


def to_rgb(frame: av.VideoFrame, size: Size, scaler: VideoReformatter) -> Image:
    """Return the frame as a viewer sees its colours, scaled to `size` but not turned."""
    matrix = _matrix_of(frame)

    def by_ffmpeg(pixels: str) -> NDArray[Any]:
        return scaler.reformat(
            frame, *size, pixels, matrix, None, ACCURATE, frame.color_range, threads=1
        ).to_ndarray()

    if frame.color_trc in HDR_TRANSFERS:
        # Planar, because the scaler garbles rgb48 when it interpolates chroma in full.
        return to_standard_range(by_ffmpeg("gbrp16le"), frame.color_trc)
    if frame.format.name not in PLANAR_YUV:
        return by_ffmpeg("rgb24").copy()
    is_full = frame.color_range == FULL_RANGE or frame.format.name.startswith("yuvj")
    to_colour = _yuv_to_rgb(matrix, is_full)
    planes = [_padded_rows_of(plane) for plane in frame.planes]
    if size == (frame.width, frame.height) and frame.format.name.endswith("420p"):
        return from_yuv420(planes[0], planes[1], planes[2], frame.width, to_colour)
    scaled = [
        resized(rows[:, : p.width], size) for rows, p in zip(planes, frame.planes, strict=True)
    ]
    return np.asarray(cv2.transform(cv2.merge(scaled), to_colour))


def from_rgb(image: Image, pixels: str, scaler: VideoReformatter) -> av.VideoFrame:
    """Return RGB or RGBA as a frame of limited-range BT.709 in the format `pixels`."""
    height, width, channels = image.shape
    if pixels not in ("yuv420p", "yuva420p") or height % 2 or width % 2:
        packed = av.VideoFrame.from_ndarray(image, "rgb24" if channels == 3 else "rgba")
        return scaler.reformat(
            packed, format=pixels, dst_colorspace=BT709, dst_color_range=LIMITED_RANGE, threads=1
        )
    frame = av.VideoFrame(width, height, pixels)
    luma, blue, red, *alpha = map(_padded_rows_of, frame.planes)
    if alpha:
        alpha[0][:, :width] = image[..., 3]
        image = np.asarray(cv2.cvtColor(image, cv2.COLOR_RGBA2RGB), np.uint8)
    weights = _fixed(_rgb_to_yuv(BT709, False)[:3])
    to_yuv420(np.ascontiguousarray(image), weights, luma, blue, red)
    return frame


def tag_as_bt709(codec: av.VideoCodecContext) -> None:
    codec.colorspace = codec.color_primaries = codec.color_trc = BT709
    codec.color_range = LIMITED_RANGE


def _matrix_of(frame: av.VideoFrame) -> int:
    if frame.colorspace in RED_AND_BLUE_WEIGHTS:
        return frame.colorspace
    if frame.color_trc in HDR_TRANSFERS:
        return BT2020
    # Players take untagged HD for BT.709, and so must we to show the same colours.
    is_hd = frame.width >= 1280 or frame.height > 576
    return BT709 if frame.colorspace in (RGB, UNSPECIFIED) and is_hd else BT601


def _padded_rows_of(plane: av.video.plane.VideoPlane) -> Image:
    return np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)


def _fixed(weights: Floats) -> NDArray[np.int32]:
    return np.round(weights * 2**BITS).astype(np.int32)


@cache
def _rgb_to_yuv(matrix: int, is_full: bool) -> Floats:
    """The 4x4 affine map."""
    red, blue = RED_AND_BLUE_WEIGHTS[matrix]
    luma = np.array([red, 1 - red - blue, blue])
    luma_scale, chroma_scale, black = (1.0, 1.0, 0) if is_full else (219 / 255, 224 / 255, 16)
    affine = np.eye(4)
    affine[0, :3] = luma_scale * luma
    affine[1, :3] = chroma_scale * ([0, 0, 1] - luma) / (2 - 2 * blue)
    affine[2, :3] = chroma_scale * ([1, 0, 0] - luma) / (2 - 2 * red)
    affine[:3, 3] = black, 128, 128
    return affine


@cache
def _yuv_to_rgb(matrix: int, is_full: bool) -> Floats:
    return np.linalg.inv(_rgb_to_yuv(matrix, is_full))[:3]
