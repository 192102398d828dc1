"""Short plays for the learner: textured discs on given paths, with a label map for each frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from conftest import texture

from locus_video import segment
from locus_video.records import Image, Mask, Result
from tools.metrics import jaccard

SIZE = (224, 128)
GREEN, SAND = (60, 115, 110), (170, 150, 120)
ORANGE, BLUE, YELLOW = (220, 130, 50), (70, 80, 215), (225, 215, 90)


@dataclass(frozen=True)
class Actor:
    """It goes evenly between `stops`, which are (frame, x, y), and rests before and after."""

    colour: tuple[int, int, int]
    stops: Sequence[tuple[int, int, int]]
    radius: int = 17

    def place(self, frame: int) -> tuple[int, int]:
        frames, *coordinates = np.transpose(self.stops)
        x, y = (round(np.interp(frame, frames, values)) for values in coordinates)
        return x, y

    def box(self, frame: int) -> tuple[int, int, int, int]:
        x, y = self.place(frame)
        reach = self.radius + 2
        return x - reach, y - reach, 2 * reach, 2 * reach


@dataclass(frozen=True)
class Play:
    """`labels` numbers the actors from 1; later ones are nearer."""

    images: list[Image]
    labels: np.ndarray

    def results(self) -> list[Result]:
        return list(segment(self.images, features="color"))


def perform(actors: Sequence[Actor], frames: int, pan: int = 0, ground=GREEN) -> Play:
    """`pan` is the camera's, in pixels per frame. Paths are in the picture, not on the ground."""
    world = texture(sum(ground), (SIZE[0] + pan * frames, SIZE[1]), ground)
    coats = [texture(sum(actor.colour), SIZE, actor.colour) for actor in actors]
    rows, columns = np.indices(SIZE[::-1])
    images, labels = [], np.zeros((frames, *SIZE[::-1]), np.uint8)
    for frame in range(frames):
        images.append(world[:, pan * frame :][:, : SIZE[0]].copy())
        for number, (actor, coat) in enumerate(zip(actors, coats, strict=True), 1):
            x, y = actor.place(frame)
            disc = np.hypot(columns - x, rows - y) <= actor.radius
            images[-1][disc] = np.roll(coat, (y - 60, x - 60), axis=(0, 1))[disc]
            labels[frame][disc] = number
    return Play(images, labels)


def overlap(masks: Sequence[Mask], truths: Sequence[Mask]) -> float:
    """The mean J."""
    return float(np.mean([jaccard(*pair) for pair in zip(masks, truths, strict=True)]))
