"""Conversion between a codec's pixels and RGB.

Planar YUV of 8 or 10 bits, which is nearly all footage, has paths of its own. FFmpeg's scaler is
either a level too dark or, when told to be accurate, takes four times as long.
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
PLANAR_YUV = {
    name.format(sampling)
    for name in ("yuv{}p", "yuvj{}p", "yuv{}p10le")
    for sampling in (420, 422, 444)
}
ACCURATE = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


def to_rgb(frame: av.VideoFrame, size: Size, scaler: VideoReformatter) -> Image:
    """Return the frame as a viewer sees its colours, scaled to `size` but not turned."""
    matrix = _matrix_of(frame)
    is_hdr = frame.color_trc in HDR_TRANSFERS
    if frame.format.name in PLANAR_YUV:
        rgb = _from_planes(frame, size, matrix, np.uint16 if is_hdr else np.uint8)
    else:
        # Planar for HDR, because the scaler garbles rgb48 when it interpolates chroma in full.
        pixels = "gbrp16le" if is_hdr else "rgb24"
        converted = scaler.reformat(
            frame, *size, pixels, matrix, None, ACCURATE, frame.color_range, threads=1
        )
        rgb = converted.to_ndarray().copy()
    return to_standard_range(rgb, frame.color_trc) if is_hdr else rgb


def _from_planes(frame: av.VideoFrame, size: Size, matrix: int, depth: type) -> NDArray[Any]:
    bits = frame.format.components[0].bits
    is_full = frame.color_range == FULL_RANGE or frame.format.name.startswith("yuvj")
    weights = _yuv_to_rgb(matrix, is_full) * (np.iinfo(depth).max / 255)
    weights[:, :3] /= 2 ** (bits - 8)
    planes = [
        _padded_rows_of(plane, np.uint8 if bits == 8 else np.uint16) for plane in frame.planes
    ]
    if size == (frame.width, frame.height) and "420" in frame.format.name:
        rgb: NDArray[Any] = np.empty((size[1], size[0], 3), depth)
        from_yuv420(planes[0], planes[1], planes[2], weights, rgb)
        return rgb
    scaled = [
        resized(rows[:, : p.width], size) for rows, p in zip(planes, frame.planes, strict=True)
    ]
    yuv = cv2.merge(scaled)
    mixed = cv2.transform(yuv.astype(np.promote_types(yuv.dtype, depth), copy=False), weights)
    return mixed if mixed.dtype == depth else cv2.convertScaleAbs(mixed)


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


def _padded_rows_of(plane: av.video.plane.VideoPlane, depth: type = np.uint8) -> NDArray[Any]:
    return np.frombuffer(memoryview(plane), depth).reshape(plane.height, -1)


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
