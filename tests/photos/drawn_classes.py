"""Photo classes with a known answer: one outline, in varied colours, places, sizes and facings."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
from conftest import texture

from locus_video.learning.photos.records import Example
from locus_video.records import Floats, Image, Mask

SIZE = 160, 120
# Corners, within -1..1.
BOOT = np.array([(-0.9, -1), (-0.1, -1), (-0.1, 0.2), (1, 0.4), (1, 1), (-0.9, 1)])
HALF_CROSS = np.array([(-3, -10), (3, -10), (3, -3), (10, -3), (10, 3), (3, 3)]) / 9
CROSS = np.vstack([HALF_CROSS, -HALF_CROSS])
COATS = [(215, 145, 70), (200, 70, 60), (230, 215, 120), (150, 60, 140)]
GROUNDS = [(60, 115, 110), (70, 120, 60), (80, 100, 150)]


@dataclass(frozen=True)
class Drawn:
    """`corners` are the outline's, in the picture. Its upper half is darker, as a second part."""

    image: Image
    mask: Mask
    corners: Floats
    mirrored: bool

    @property
    def example(self) -> Example:
        return Example.of(self.image)


def draw(outline: Floats, seed: int) -> Drawn:
    random = np.random.default_rng(seed)
    mirrored, scale = seed % 3 == 1, random.uniform(28, 36)
    middle = np.divide(SIZE, 2) + random.uniform(-1, 1, 2) * (16, 8)
    corners = outline * (-scale if mirrored else scale, scale) + middle
    mask = cv2.fillPoly(np.zeros(SIZE[::-1], np.uint8), [corners.round().astype(np.int32)], 1) > 0
    coat = texture(seed, SIZE, COATS[seed % len(COATS)])
    coat[: int(middle[1])] = coat[: int(middle[1])] * (1, 0.7, 0.5)
    ground = texture(1000 + seed, SIZE, GROUNDS[seed % len(GROUNDS)])
    return Drawn(np.where(mask[..., None], coat, ground), mask, corners, mirrored)


def write_class(folder: Path, drawings: list[Drawn]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for number, drawn in enumerate(drawings):
        PIL.Image.fromarray(drawn.image).save(folder / f"{number}.png")
    return folder


BOOTS = [draw(BOOT, seed) for seed in range(8)]
NEW_BOOTS = [draw(BOOT, seed) for seed in range(20, 23)]
CROSSES = [draw(CROSS, seed) for seed in range(8)]
NEW_CROSSES = [draw(CROSS, seed) for seed in range(20, 23)]
