"""Trees, grass and flowers, lit from the upper right."""

import numpy as np
from numpy.random import Generator

from locus_video.records import Floats
from tools.scenes.canvas import Canvas, Color, direction, mix

Tones = tuple[Color, Color]  # in shade and in sun
BARK = (72, 58, 48)
PETALS = np.array([(255, 252, 240), (250, 214, 72), (176, 150, 226)])


def paint_fir(canvas: Canvas, rng: Generator, foot: Floats, height: float, tones: Tones) -> None:
    _paint_trunk(canvas, foot, height, 0.025 * height)
    count = int(7 * height)
    level = np.sort(rng.uniform(0.16, 1, count))
    side = rng.uniform(-1, 1, count)
    spread = (1.02 - level) * (0.85 + 0.15 * np.sin(55 * level))
    roots = foot + height * np.column_stack([0.15 * side * spread, -level])
    reaches = height * (0.03 + 0.11 * spread[:, None]) * direction(np.pi / 2 - 1.25 * side)
    sun = 0.35 + 0.35 * side + rng.normal(0, 0.18, count)
    canvas.blades(roots, reaches, 0.02 * height, mix(*tones, sun))


def paint_leafy_tree(
    canvas: Canvas, rng: Generator, foot: Floats, height: float, tones: Tones
) -> None:
    fork = foot - (0, 0.25 * height)
    _paint_trunk(canvas, foot, 0.75 * height, 0.035 * height)
    clumps = foot + height * ((0, -0.62) + _in_disk(rng, 22) * (0.3, 0.28))
    canvas.blades(np.tile(fork, (len(clumps), 1)), clumps - fork, 0.012 * height, BARK)
    for clump in clumps:
        offsets = _in_disk(rng, int(height))
        bulk = (clump - fork) / height @ (0.5, -0.6)
        sun = 0.2 + bulk + offsets @ (0.2, -0.3) + rng.normal(0, 0.12, len(offsets))
        canvas.dots(clump + offsets * height * (0.13, 0.1), 0.4 + 0.008 * height, mix(*tones, sun))


def paint_grass(
    canvas: Canvas, rng: Generator, roots: Floats, heights: Floats, colors: Floats
) -> None:
    count = len(roots)
    lean = direction(rng.normal(0.12 - np.pi / 2, 0.26, count))
    reaches = lean * (heights * rng.uniform(0.5, 1.3, count))[:, None]
    canvas.blades(roots, reaches, 0.2 + 0.04 * heights, colors * rng.normal(1, 0.12, (count, 1)))


def paint_flowers(canvas: Canvas, rng: Generator, centers: Floats, radii: Floats) -> None:
    for center, radius, color in zip(centers, radii, rng.choice(PETALS, len(radii)), strict=True):
        petals = direction(np.linspace(0, 2 * np.pi, 5, endpoint=False) + rng.random())
        canvas.dots(center + radius * petals * (0.8, 0.55), 0.45 * radius, color)
        canvas.dots(center, 0.3 * radius, (232, 176, 48))


def _paint_trunk(canvas: Canvas, foot: Floats, height: float, half_width: float) -> None:
    canvas.polygons([foot + np.array([(-half_width, 0), (0, -height), (half_width, 0)])], BARK)


def _in_disk(rng: Generator, count: int) -> Floats:
    return direction(rng.uniform(0, 2 * np.pi, count)) * np.sqrt(rng.random((count, 1)))
