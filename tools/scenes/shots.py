"""The fox in its landscape: a clip, and a class of photos. Each picture comes with its truth."""

import math
from collections.abc import Iterator

import numpy as np

from locus_video.records import Floats, Image, Mask
from tools.encoding import FRAME_RATE
from tools.scenes.canvas import over
from tools.scenes.fox import COATS, RED, paint_fox
from tools.scenes.fur import Placement
from tools.scenes.landscape import SEASONS, SUMMER, Landscape
from tools.scenes.skeleton import STRIDE, Pose

CLIP_SIZE = (640, 360)
CLIP_SCALE = 118
STRIDES_PER_SECOND = 1.4
TAIL_REACH, NOSE_REACH, EAR_HEIGHT = 1.7, 1.25, 1.45  # from where the fox stands, in its units


def trotting_clip(seed: int, frames: int) -> Iterator[tuple[Image, Mask]]:
    """The camera follows unevenly, so the fox also crosses the frame."""
    strides = np.arange(frames) * STRIDES_PER_SECOND / FRAME_RATE
    progress = np.linspace(0, 1, frames)
    columns = 240 + 190 * progress + 14 * np.sin(2 * np.pi * progress)
    pans = strides * STRIDE * CLIP_SCALE - (columns - columns[0])
    rng = np.random.default_rng(seed)
    landscape = Landscape(rng, CLIP_SIZE, SUMMER, horizon=212, travel=math.ceil(pans.max()))
    for phase, share, x, pan in zip(strides, progress, columns, pans, strict=True):
        place = Placement(x, 308 + 14 * share, CLIP_SCALE * (0.95 + 0.1 * share))
        pose = Pose(phase, head=0.12 * math.sin(7 * share - 3), tail=0.1 * math.sin(5 * share))
        yield _compose(landscape.view(pan), paint_fox(CLIP_SIZE, place, pose, RED, seed), place)


def portraits(seed: int, count: int) -> Iterator[tuple[Image, Mask]]:
    rng = np.random.default_rng(seed)
    for number in range(count):
        width = int(rng.integers(280, 400))
        height = round(width * rng.uniform(0.62, 0.8))
        scale = width * rng.uniform(0.2, 0.29)
        x = rng.uniform(TAIL_REACH * scale, width - NOSE_REACH * scale)
        y = rng.uniform(max(0.72 * height, EAR_HEIGHT * scale), 0.94 * height)
        place = Placement(width - x, y, scale, -1) if number % 3 == 1 else Placement(x, y, scale)
        pose = Pose(rng.random(), head=rng.uniform(-0.35, 0.3), tail=rng.uniform(-0.3, 0.35))
        # The two lists' lengths share no factor, so no coat meets a season twice.
        coat, season = COATS[number % len(COATS)], SEASONS[number % len(SEASONS)]
        landscape = Landscape(rng, (width, height), season, y - height * rng.uniform(0.15, 0.4))
        fox = paint_fox((width, height), place, pose, coat, seed + number)
        yield _compose(landscape.view(), fox, place)


def _compose(background: Floats, fox: Floats, place: Placement) -> tuple[Image, Mask]:
    """The soft shadow under the fox belongs to the background."""
    rows, columns = np.indices(background.shape[:2])
    ahead = place.facing * (columns - place.x) / place.scale
    below = (rows - place.y) / place.scale
    shadow = np.exp(-(((ahead + 0.2) / 1.0) ** 4) - (below / 0.09) ** 2)
    picture = over(fox, background * (1 - 0.42 * shadow[..., None]))
    return np.clip(np.rint(picture[..., :3]), 0, 255).astype(np.uint8), fox[..., 3] > 0.5
