"""A panorama in layers, which slide at different speeds under a panning camera."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from locus_video.records import Floats, Size
from tools.scenes import plants
from tools.scenes.canvas import Canvas, Color, mix, noise, over, wash
from tools.scenes.plants import Tones

SNOW = (246, 244, 248)


@dataclass(frozen=True)
class Season:
    zenith: Color
    haze: Color
    rock: Tones
    firs: Tones
    leaves: Tones
    grass: Tones
    flowers: float  # per pixel of meadow


SUMMER = Season(
    zenith=(74, 136, 208),
    haze=(232, 228, 214),
    rock=((88, 108, 152), (176, 172, 184)),
    firs=((16, 46, 46), (70, 118, 72)),
    leaves=((32, 72, 42), (168, 196, 78)),
    grass=((52, 98, 44), (168, 190, 82)),
    flowers=0.0022,
)
AUTUMN = Season(
    zenith=(110, 146, 186),
    haze=(240, 222, 196),
    rock=((104, 102, 128), (192, 168, 152)),
    firs=((26, 44, 38), (88, 108, 60)),
    leaves=((112, 50, 26), (244, 184, 60)),
    grass=((98, 94, 46), (200, 184, 108)),
    flowers=0.0,
)
WINTER = Season(
    zenith=(132, 156, 192),
    haze=(228, 232, 240),
    rock=((106, 120, 152), (196, 202, 216)),
    firs=((22, 44, 50), (136, 162, 162)),
    leaves=((112, 120, 140), (240, 242, 250)),
    grass=((170, 186, 214), (236, 238, 244)),
    flowers=0.0,
)
DUSK = Season(
    zenith=(58, 62, 128),
    haze=(250, 180, 132),
    rock=((72, 62, 112), (196, 128, 130)),
    firs=((14, 24, 36), (54, 72, 64)),
    leaves=((26, 40, 40), (122, 118, 62)),
    grass=((32, 58, 48), (112, 124, 66)),
    flowers=0.001,
)
SEASONS = (SUMMER, AUTUMN, WINTER, DUSK)


class Landscape:
    """`horizon` is the row where the meadow starts, and `travel` the longest pan in pixels."""

    def __init__(
        self, rng: Generator, size: Size, season: Season, horizon: float, travel: int = 0
    ) -> None:
        self.size = size
        self._rng, self._season, self._horizon = rng, season, horizon
        self._span = (size[0] + travel + 2, size[1])
        self._rows = np.indices(self._span[::-1], dtype=float)[0]
        self._layers_and_speeds = [
            (self._sky(), 0.76),
            (self._mountains(), 0.8),
            (self._hills(0.33, haze=0.42), 0.86),
            (self._hills(0.17, haze=0.2), 0.92),
            (over(self._trees(), self._meadow()), 1.0),
        ]

    def view(self, pan: float = 0.0) -> Floats:
        """What the camera sees once the meadow has slid `pan` pixels to the left."""
        picture = np.zeros((*self.size[::-1], 4), np.float32)
        for layer, speed in self._layers_and_speeds:
            slide = np.array([[1, 0, -speed * pan], [0, 1, 0]])
            seen = cv2.warpAffine(
                layer, slide, self.size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
            )
            picture = over(seen.astype(np.float32), picture).astype(np.float32)
        return picture

    def _noise(self, cell: Size, octaves: int = 4) -> Floats:
        return noise(self._rng, self._span, cell, octaves)

    def _sky(self) -> Floats:
        clear = mix(self._season.zenith, self._season.haze, self._rows / (0.8 * self._horizon))
        vapour = self._noise((190, 48), 6)
        lit = 0.65 + 0.5 * (np.roll(vapour, -4, axis=0) - vapour)
        cloud = mix(mix(self._season.zenith, self._season.haze, 0.72), SNOW, lit)
        return wash(mix(clear, cloud, 0.9 * vapour - 0.15), np.ones_like(vapour))

    def _mountains(self) -> Floats:
        peaks = np.abs(self._noise((170, 170), 2)[0]) + 0.22 * self._noise((40, 40))[0]
        crest = self._horizon * (0.27 + 0.2 * np.tanh(0.8 * peaks))
        relief = cv2.GaussianBlur(np.abs(self._noise((46, 70), 5)), (0, 0), 0.8)
        sun = 0.5 - 3.5 * np.gradient(relief, axis=1)
        altitude = 1 - self._rows / self._horizon
        snow = mix(mix(self._season.rock[0], SNOW, 0.55), SNOW, 1.3 * sun)
        slopes = mix(mix(*self._season.rock, sun), snow, 22 * (altitude - 0.52 - 0.07 * relief))
        return wash(mix(slopes, self._season.haze, 0.85 - 1.35 * altitude), self._rows - crest)

    def _hills(self, rise: float, haze: float) -> Floats:
        rng, season = self._rng, self._season
        crest = self._horizon * (1 - rise + 0.05 * self._noise((200, 200), 2)[0])
        pasture = wash(mix(*season.grass, 0.55 + 0.2 * self._noise((70, 14))), self._rows - crest)
        woods = Canvas(self._span)
        wooded = np.flatnonzero(self._noise((70, 70), 2)[0] > -0.2)
        for x in rng.choice(wooded, len(wooded) // 3):
            foot = np.array([x, crest[x] + 2 + rng.exponential(0.03 * self._horizon)])
            height = self._horizon * (0.14 - 0.22 * rise) * rng.uniform(0.7, 1.2)
            plants.paint_fir(woods, rng, foot, height, season.firs)
        hills = over(woods.layer(), pasture)
        air = mix(season.haze, season.zenith, 0.35)
        return over(wash(air, haze * hills[..., 3]), hills)

    def _meadow(self) -> Floats:
        rng, (width, height) = self._rng, self._span
        depth = height - self._horizon
        ground = mix(*self._season.grass, 0.6 + 0.2 * self._noise((90, 16)))
        ground *= 1.05 - 0.3 * ((self._rows - self._horizon) / depth)[..., None] ** 2
        canvas = Canvas(self._span)

        def scatter(density: float) -> tuple[Floats, Floats]:
            """Places on the meadow, the farthest first, and how near each is from 0 to 1."""
            nearness = np.sort(rng.random(int(density * width * depth)))
            x = rng.uniform(0, width - 1, len(nearness))
            return np.column_stack([x, self._horizon + (depth - 1) * nearness]), nearness

        roots, nearness = scatter(0.3)
        colors = ground[roots[:, 1].astype(int), roots[:, 0].astype(int)]
        plants.paint_grass(canvas, rng, roots, 3 + 0.11 * depth * nearness**1.5, colors)
        centers, nearness = scatter(self._season.flowers)
        plants.paint_flowers(canvas, rng, centers, 0.4 + 2.4 * nearness**2)
        return over(canvas.layer(), wash(ground, self._rows - self._horizon))

    def _trees(self) -> Floats:
        rng, season, width = self._rng, self._season, self._span[0]
        canvas = Canvas(self._span)
        for nearness in np.sort(rng.random(width // 75)):
            foot = np.array([rng.uniform(0, width), self._horizon * (1.01 + 0.07 * nearness)])
            height = self._horizon * (0.26 + 0.42 * nearness**2)
            if rng.random() < 0.5:
                plants.paint_fir(canvas, rng, foot, 1.15 * height, season.firs)
            else:
                plants.paint_leafy_tree(canvas, rng, foot, height, season.leaves)
        return canvas.layer()
