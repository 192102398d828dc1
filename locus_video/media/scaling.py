"""Pictures at other sizes."""

import cv2
import numpy as np

from locus_video.records import Image, Size


def resized(image: Image, size: Size) -> Image:
    """Resize without aliasing; a picture that has the size already is returned as it is."""
    if image.shape[1::-1] == size:
        return image
    # INTER_AREA is quick only at whole ratios, so halve with it and interpolate the rest.
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        half = image.shape[1] // 2, image.shape[0] // 2
        image = np.asarray(cv2.resize(image, half, interpolation=cv2.INTER_AREA), image.dtype)
    return image if image.shape[1::-1] == size else np.asarray(cv2.resize(image, size), image.dtype)


def sampled(image: Image, size: Size) -> Image:
    """Resize without mixing values."""
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_NEAREST_EXACT), np.uint8)


def with_even_sides(image: Image) -> Image:
    """An odd side gains a repeated row or column."""
    rows, columns = image.shape[0] % 2, image.shape[1] % 2
    if not (rows or columns):
        return image
    return np.asarray(
        cv2.copyMakeBorder(image, 0, rows, 0, columns, cv2.BORDER_REPLICATE), np.uint8
    )


def small_grey(image: Image, size: Size) -> Image:
    return resized(np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), np.uint8), size)
