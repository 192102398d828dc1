"""Maps between pixel grids, as 3x3 matrices on (x, y, 1)."""

import math
from collections.abc import Iterable
from functools import lru_cache

import cv2
import numpy as np

from locus_video.records import Floats, Mask, Size

Box = tuple[float, float, float, float]  # left, top, right, bottom, on pixel edges


def size_of(array: np.ndarray) -> Size:
    return array.shape[1], array.shape[0]


def fit_pixels(size: tuple[float, float], pixels: float, enlarge: float = 1.0) -> Size:
    """The size of this shape that has about `pixels` pixels, enlarged by `enlarge` at most."""
    scale = min(enlarge, (pixels / (size[0] * size[1])) ** 0.5)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def onto_box(size: Size, box: Box) -> Floats:
    """Takes the pixels of a grid of `size` to the places they cover when it is laid over `box`."""
    x, y = (box[2] - box[0]) / size[0], (box[3] - box[1]) / size[1]
    return np.array([[x, 0, box[0] + (x - 1) / 2], [0, y, box[1] + (y - 1) / 2], [0, 0, 1]])


def rescaling(source: Size, target: Size) -> Floats:
    """Takes a picture's pixels at size `source` to the same places at size `target`."""
    return onto_box(source, (0, 0, *target))


def usable_camera(camera: Floats) -> Floats:
    """No real camera halves or doubles its picture in a frame; such a fit has failed."""
    return camera if 0.25 < cv2.determinant(camera) < 4 else np.eye(3)


def apply(matrix: Floats, points: Floats) -> Floats:
    """An affine `matrix` applied to points (..., 2)."""
    rows = np.asarray(points, np.float32).reshape(-1, 1, 2)
    return np.asarray(cv2.transform(rows, matrix[:2])).reshape(points.shape)


@lru_cache(maxsize=16)
def pixel_grid(width: int, height: int) -> Floats:
    """Every pixel's own (x, y). The array is shared, so it is read-only."""
    grid = np.empty((height, width, 2), np.float32)
    grid[..., 0], grid[..., 1] = np.arange(width), np.arange(height)[:, None]
    grid.flags.writeable = False
    return grid


def centred_grid(size: Size) -> Floats:
    """Every pixel's (x, y), from -1 to 1 between the picture's edges."""
    return (2 * pixel_grid(*size) + 1) / np.array(size, np.float32) - 1


def resample(values: Floats, to_source: Floats, size: Size, outside: float | None = None) -> Floats:
    """`values` seen on a grid of `size` that the affine `to_source` takes to theirs.

    Past their border they read `outside`, or repeat if that is None.
    """
    return cv2.warpAffine(
        values,
        to_source[:2],
        size,
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE if outside is None else cv2.BORDER_CONSTANT,
        borderValue=(outside or 0.0,) * 4,
    )


def sample(values: Floats, points: Floats, outside: float | None = None) -> Floats:
    """`values` at `points` (rows, columns, 2); `outside` is as for `resample`."""
    return cv2.remap(
        values,
        points,
        None,
        cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REPLICATE if outside is None else cv2.BORDER_CONSTANT,
        borderValue=(outside or 0.0,) * 4,
    )


def whole_box(size: Size) -> Box:
    return 0, 0, size[0], size[1]


def box_of(mask: Mask, placement: Floats) -> Box | None:
    """The box around `mask`, where the scaling and shift `placement` puts it."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    if not width:
        return None
    return placed_box((x, y, x + width, y + height), placement)


def placed_box(box: Box, placement: Floats) -> Box:
    """The upright box around `box` after the affine `placement`."""
    xs, ys = (
        [a * (x - 0.5) + b * (y - 0.5) + c + 0.5 for x in box[::2] for y in box[1::2]]
        for a, b, c in placement[:2].tolist()
    )
    return min(xs), min(ys), max(xs), max(ys)


def union(boxes: Iterable[Box]) -> Box:
    left, top, right, bottom = zip(*boxes, strict=True)
    return min(left), min(top), max(right), max(bottom)


def area(box: Box) -> float:
    return max(0, box[2] - box[0]) * max(0, box[3] - box[1])


def intersection(a: Box, b: Box) -> Box:
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def surround(box: Box, share: float, size: Size, step: int = 1) -> Box:
    """`box` with a margin of `share` of its mean side and a little more, inside a picture.

    Its edges are multiples of `step`, or the picture's own.
    """
    margin = share * (area(box) ** 0.5 + 0.1 * (size[0] * size[1]) ** 0.5)
    near = (math.floor((edge - margin) / step) * step for edge in box[:2])
    far = (math.ceil((edge + margin) / step) * step for edge in box[2:])
    left, top = (min(max(edge, 0), side - 1) for edge, side in zip(near, size, strict=True))
    right, bottom = (min(edge, side) for edge, side in zip(far, size, strict=True))
    return left, top, max(right, left + 1), max(bottom, top + 1)


def part_boxes(mask: Mask, placement: Floats, fewest: int = 3) -> list[Box]:
    """The placed box of each connected part of `mask` that has `fewest` pixels or more."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    if not width:
        return []
    used = mask[top : top + height, left : left + width].view(np.uint8)
    stats = (
        cv2.connectedComponentsWithStats(used)[2][1:] + np.array([left, top, 0, 0, 0])
    ).tolist()
    return [placed_box((x, y, x + w, y + h), placement) for x, y, w, h, n in stats if n >= fewest]


def merged(boxes: Iterable[Box]) -> list[Box]:
    """Boxes that cover `boxes` and do not overlap."""
    apart: list[Box] = []
    for box in boxes:
        while touching := [other for other in apart if area(intersection(box, other))]:
            apart = [other for other in apart if other not in touching]
            box = union([box, *touching])
        apart.append(box)
    return apart
