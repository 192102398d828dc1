"""Conversion between a codec's pixels and RGB.

Planar YUV of 8 or 10 bits, which is nearly all footage, has paths of its own. FFmpeg's scaler is
either a level too dark or, when told to be accurate, takes four times as long.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter
from numpy.typing import NDArray

from locus_video.geometry import size_of
from locus_video.kernels.yuv import (
    BITS,
    BLACK,
    CHROMA_SCALE,
    NO_CHROMA,
    WHITE_BITS,
    Weights,
    from_yuv,
    to_yuv420,
)
from locus_video.media.collage import Collage
from locus_video.media.hdr import HDR_TRANSFERS, to_standard_range
from locus_video.media.planes import Planes
from locus_video.media.scaling import resized, with_even_sides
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
    planes = [
        _padded_rows_of(plane, np.uint8 if bits == 8 else np.uint16) for plane in frame.planes
    ]
    if size != (frame.width, frame.height) or "420" not in frame.format.name:
        planes = [
            np.ascontiguousarray(resized(rows[:, : plane.width], size))
            for rows, plane in zip(planes, frame.planes, strict=True)
        ]
    return _rgb_from(planes, size, _weights_to_rgb(matrix, is_full, bits, depth), depth)


def _rgb_from(
    planes: Sequence[NDArray[Any]], size: Size, weights: tuple[Weights, ...], depth: type
) -> NDArray[Any]:
    width, height = size
    lines: NDArray[Any] = np.empty((height, 3 * width), depth)
    pairs = np.empty((3, width // 2 + 2), np.uint32)
    from_yuv(planes[0], (planes[1], planes[2]), weights, lines, pairs.view(np.uint16), pairs)
    return lines.reshape(height, width, 3)


def _fill_planes(image: Image, planes: Planes) -> None:
    lines = np.ascontiguousarray(image).reshape(len(image), -1)
    channels = np.empty((6, image.shape[1]), np.uint8)
    to_yuv420(lines, _weights_to_yuv(), planes[:], channels, channels.view(np.uint16))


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
    _fill_planes(image, Planes(luma, blue, red))
    return frame


def from_planar(collage: Collage) -> av.VideoFrame:
    frame = av.VideoFrame(*collage.size, "yuv420p")
    collage.paste_into(Planes(*map(_padded_rows_of, frame.planes)))
    return frame


def planes_of(image: Image) -> Planes:
    image = with_even_sides(image)
    planes = Planes.empty(size_of(image))
    _fill_planes(image, planes)
    return planes


def rgb_of(planes: Planes) -> Image:
    weights = _weights_to_rgb(BT709, False, 8, np.uint8)
    return _rgb_from(list(map(np.ascontiguousarray, planes)), planes.size, weights, np.uint8)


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


@cache
def _weights_to_yuv() -> tuple[Weights, ...]:
    affine = _rgb_to_yuv(BT709, False)[:3]
    affine[:, 3] = (affine[:, 3] + 0.5) * (1, 4, 4)
    return _fixed(affine, BITS)


@cache
def _weights_to_rgb(matrix: int, is_full: bool, bits: int, depth: type) -> tuple[Weights, ...]:
    levels = np.iinfo(depth)
    affine = np.linalg.inv(_rgb_to_yuv(matrix, is_full))[:3] * (levels.max / 255)
    affine[:, :3] /= np.multiply(2 ** (bits - 8), (1, CHROMA_SCALE, CHROMA_SCALE))
    affine[:, 3] += 0.5
    return _fixed(affine, WHITE_BITS - levels.bits)


def _fixed(affine: Floats, bits: int) -> tuple[Weights, ...]:
    return tuple(map(tuple, np.round(affine * 2**bits).astype(np.int32)))


def _rgb_to_yuv(matrix: int, is_full: bool) -> Floats:
    """The 4x4 affine map."""
    red, blue = RED_AND_BLUE_WEIGHTS[matrix]
    luma = np.array([red, 1 - red - blue, blue])
    luma_scale, chroma_scale, black = (1.0, 1.0, 0) if is_full else (219 / 255, 224 / 255, BLACK)
    affine = np.eye(4)
    affine[0, :3] = luma_scale * luma
    affine[1, :3] = chroma_scale * ([0, 0, 1] - luma) / (2 - 2 * blue)
    affine[2, :3] = chroma_scale * ([1, 0, 0] - luma) / (2 - 2 * red)
    affine[:3, 3] = black, NO_CHROMA, NO_CHROMA
    return affine
