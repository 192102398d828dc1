"""Textured bodies that cross, hide and leave, with a label map of what shows in each frame."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Literal, get_args

import cv2
import numpy as np
from numpy.random import Generator

from locus_video.records import Floats, Image, Size
from tools.encoding import FRAME_RATE
from tools.scenes.canvas import Color, noise

Plot = Literal["cross", "hide", "leave"]

SIZE = (480, 270)
RADIUS = 26
SWAY = (40, 12)  # how far a moving camera strays to each side
WALL = (155, 20, 325, 150)  # left, top, right, bottom; it hides the first body for two seconds
GROUND: Color = (88, 112, 92)
STONE: Color = (140, 134, 128)
COATS: tuple[Color, ...] = (
    (214, 120, 52),
    (66, 104, 204),
    (216, 204, 96),
    (170, 70, 150),
    (210, 214, 220),
)


@dataclass(frozen=True)
class Shot:
    """`labels` numbers the bodies from 1. `shown` is the share of each body that is in view."""

    picture: Image
    labels: Image
    shown: tuple[float, ...]


@dataclass(frozen=True)
class Scene:
    """All bodies cross in pairs, unless the plot takes the first behind a wall or out and back."""

    plot: Plot
    bodies: int
    identical: bool
    moving_camera: bool
    seconds: float = 5.0

    @property
    def name(self) -> str:
        looks = "identical" if self.identical else "different"
        camera = "moving" if self.moving_camera else "still"
        return f"{self.plot}-{self.bodies}-{looks}-{camera}"

    def shots(self, seed: int = 0) -> Iterator[Shot]:
        rng = np.random.default_rng([seed, get_args(Plot).index(self.plot), self.bodies])
        world = SIZE[0] + 2 * SWAY[0], SIZE[1] + 2 * SWAY[1]
        ground, stone = _texture(rng, world, GROUND), _texture(rng, world, STONE)
        wall = np.zeros(world[::-1], np.float32)
        if self.plot == "hide":
            wall[SWAY[1] :, SWAY[0] :][WALL[1] : WALL[3], WALL[0] : WALL[2]] = 1
        progress = np.linspace(0, 1, round(self.seconds * FRAME_RATE))
        paths = self._paths(rng, progress)
        bodies = [_Body.of(rng, coat) for coat in COATS[: self.bodies]]
        if self.identical:
            bodies = bodies[:1] * self.bodies
        sways = self.moving_camera * np.multiply(SWAY, np.sin(np.outer(progress, (6.5, 9.0))))
        for index, sway in enumerate(sways):
            picture, labels = _moved(ground, -sway - SWAY), np.zeros(SIZE[::-1], np.uint8)
            areas = []
            for number, (body, path) in enumerate(zip(bodies, paths, strict=True), 1):
                silhouette = body.silhouette(index / FRAME_RATE + number)
                corner = path[index] - sway - 2 * RADIUS
                _paint(picture, labels, number, body.coat, silhouette, corner)
                areas.append(np.count_nonzero(silhouette > 0.5))
            if self.plot == "hide":
                _paint(picture, labels, 0, stone, wall, -sway - SWAY)
            in_view = np.bincount(labels.ravel(), minlength=self.bodies + 1)[1:]
            shown = tuple(np.minimum(in_view / areas, 1).tolist())
            yield Shot(picture.clip(0, 255).astype(np.uint8), labels, shown)

    def _paths(self, rng: Generator, progress: Floats) -> list[Floats]:
        """Each body's centre in every frame, as a still camera sees it."""
        if self.plot == "cross":
            return _crossings(rng, progress, self.bodies, (75, 200))
        if self.plot == "hide":
            across = np.interp(progress, (0, 0.3, 0.7, 1), (70, 190, 290, 410))
        else:
            across = np.interp(progress, (0, 0.38, 0.62, 1), (300, 560, 560, 300))
        first = np.stack([across, 85 + 10 * np.sin(7 * progress)], axis=1)
        return [first, *_crossings(rng, progress, self.bodies - 1, (190, 225))]


_CASTS: tuple[tuple[Plot, int], ...] = (
    ("cross", 2),
    ("cross", 3),
    ("cross", 5),
    ("hide", 2),
    ("leave", 4),
)
SCENES = [
    Scene(plot, bodies, identical, moving_camera)
    for (plot, bodies), identical, moving_camera in product(_CASTS, (False, True), (False, True))
]


@dataclass(frozen=True)
class _Body:
    """A lobed blob in a square of four radii. Its lobes swell and shrink, as limbs would."""

    coat: Floats
    lobes: Floats  # rows of a count round the outline, a depth and a phase

    @classmethod
    def of(cls, rng: Generator, color: Color) -> "_Body":
        lobes = np.stack([(2, 3, 5), rng.uniform(0.06, 0.16, 3), rng.uniform(0, 6.3, 3)], axis=1)
        return cls(_texture(rng, (4 * RADIUS, 4 * RADIUS), color), lobes)

    def silhouette(self, time: float) -> Floats:
        y, x = np.indices(self.coat.shape[:2]) - 2 * RADIUS
        angle = np.arctan2(y, x)
        swell = sum(
            depth * np.cos(count * angle + phase + 0.5 * np.sin(count * time))
            for count, depth, phase in self.lobes
        )
        return np.clip(RADIUS * (1 + swell) - np.hypot(x, y) + 0.5, 0, 1).astype(np.float32)


def _crossings(rng: Generator, progress: Floats, count: int, rows: Size) -> list[Floats]:
    """Bodies set out from both sides in turn, and each pair meets between `rows`."""
    lanes = np.linspace(*rows, count // 2) if count >= 4 else [np.mean(rows)]
    paths = []
    for number in range(count):
        heading = 1 - 2 * (number % 2)
        middle, span = SIZE[0] / 2 + rng.uniform(-15, 15), rng.uniform(300, 340)
        if number and number == count - 1 and heading > 0:
            # The odd one out cuts across the lanes, at a pace that no other body keeps.
            middle, span = middle + 70, span / 2.5
            down = np.interp(progress, (0, 1), (rows[1], rows[0] - 20))
        else:
            slant = rng.uniform(2, 9) + rng.uniform(-30, 30) * (progress - 0.5)
            down = lanes[number // 2] + heading * slant
        across = middle + heading * span * (progress - 0.5)
        paths.append(np.stack([across, down + 4 * np.sin(9 * progress + number)], axis=1))
    return paths


def _texture(rng: Generator, size: Size, color: Color) -> Floats:
    tints = np.dstack([noise(rng, size, (30, 30), octaves=2) for _ in color])
    return (color + 20 * noise(rng, size, (14, 14))[..., None] + 6 * tints).astype(np.float32)


def _moved(values: Floats, corner: Floats) -> Floats:
    return cv2.warpAffine(values, np.column_stack([np.eye(2), corner]), SIZE)


def _paint(
    picture: Floats, labels: Image, number: int, colors: Floats, opacity: Floats, corner: Floats
) -> None:
    cover = _moved(opacity, corner)
    where = cover > 0
    picture[where] += cover[where, None] * (_moved(colors, corner)[where] - picture[where])
    labels[cover > 0.5] = number
