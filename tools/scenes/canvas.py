"""Painting on transparent layers. Colours are RGB from 0 to 255; layers are premultiplied."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from locus_video.records import Floats, Size

Color = tuple[int, int, int]
OVERSAMPLING = 3


class Canvas:
    """Takes coordinates in finished pixels, and paints finer so that edges come out smooth."""

    def __init__(self, size: Size) -> None:
        self.size = size
        self._pixels = np.zeros((size[1] * OVERSAMPLING, size[0] * OVERSAMPLING, 4), np.uint8)

    def polygons(self, outlines: ArrayLike, colors: ArrayLike) -> None:
        """Fill `outlines`, shaped (count, corners, 2), in order, each with its own colour."""
        corners = np.rint(np.multiply(outlines, OVERSAMPLING)).astype(np.int32)
        inks = np.broadcast_to(np.clip(colors, 0, 255), (len(corners), 3)).tolist()
        for outline, ink in zip(corners, inks, strict=True):
            cv2.fillConvexPoly(self._pixels, outline, (*ink, 255))

    def blades(self, roots: Floats, reaches: Floats, widths: ArrayLike, colors: ArrayLike) -> None:
        """Pointed strokes, for hair, grass and needles, from `roots` to `roots + reaches`."""
        sideways = left_normals(reaches) * np.reshape(widths, (-1, 1)) / 2
        belly = roots + 0.3 * reaches
        outlines = [roots, belly + sideways, roots + reaches, belly - sideways]
        self.polygons(np.stack(outlines, axis=1), colors)

    def dots(self, centers: ArrayLike, radii: ArrayLike, colors: ArrayLike) -> None:
        ring = direction(np.linspace(0, 2 * np.pi, 12, endpoint=False))
        self.polygons(
            np.reshape(centers, (-1, 1, 2)) + np.reshape(radii, (-1, 1, 1)) * ring, colors
        )

    def layer(self) -> Floats:
        """Colour and then opacity from 0 to 1, at the finished size."""
        layer = cv2.resize(self._pixels, self.size, interpolation=cv2.INTER_AREA).astype(np.float32)
        layer[..., 3] /= 255
        return layer


def wash(colors: Floats, opacity: Floats) -> Floats:
    """A layer from a colour and an opacity for every pixel."""
    alpha = np.clip(opacity, 0, 1)[..., None]
    return np.concatenate([colors * alpha, alpha], axis=2, dtype=np.float32)


def over(front: Floats, back: Floats) -> Floats:
    return front + back * (1 - front[..., 3:])


def mix(first: ArrayLike, second: ArrayLike, share: ArrayLike) -> Floats:
    """Colours that are `first` where `share` is 0 or less, and `second` where it is 1 or more."""
    weight = np.clip(share, 0, 1)[..., None]
    return np.multiply(first, 1 - weight) + np.multiply(second, weight)


def direction(angle: ArrayLike) -> Floats:
    return np.stack([np.cos(angle), np.sin(angle)], axis=-1)


def left_normals(vectors: Floats) -> Floats:
    """Unit vectors a quarter turn from x towards y."""
    return direction(np.arctan2(vectors[..., 1], vectors[..., 0]) + np.pi / 2)


def noise(rng: np.random.Generator, size: Size, cell: Size, octaves: int = 4) -> Floats:
    """Fractal noise of about unit spread, whose coarsest blobs are `cell` pixels across."""
    total = np.zeros(size[::-1])
    for octave in range(octaves):
        columns, rows = (2 + s * 2**octave // c for s, c in zip(size, cell, strict=True))
        coarse = rng.standard_normal((rows, columns))
        total += 0.55**octave * cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)
    return total
