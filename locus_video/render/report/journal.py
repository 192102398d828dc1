"""Keeps what the page about a video needs, in memory that does not grow with the video."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from locus_video.geometry import apply, fit_pixels, size_of
from locus_video.records import Floats, Frame, Result, Size, TrackedObject
from locus_video.render.overlay import draw_objects
from locus_video.render.panorama import Panorama
from locus_video.render.report.page import data_uri
from locus_video.render.scene import make_scene
from locus_video.spacing import Thinned

MOST_OBJECTS, MOST_SHOTS, MOST_DOUBTS = 24, 6, 8
MOST_SAMPLES = 4000  # of one object's path
DOUBTS_APART = 0.5  # seconds
THUMBNAIL_PIXELS = 420 * 236


@dataclass
class Life:
    """One object in one shot. A sample is a time and a place on its shot's ground."""

    id: int
    shot: int
    first: float
    last: float = 0.0
    confidence_sum: float = 0.0
    shape: Floats | None = None
    samples: Thinned[Floats] = field(default_factory=lambda: Thinned(MOST_SAMPLES))

    @property
    def frames(self) -> int:
        return self.samples.offered


@dataclass(frozen=True)
class Shot:
    number: int
    start: float
    end: float
    picture: str
    size: Size
    from_ground: Floats


@dataclass(frozen=True)
class Doubt:
    confidence: float
    index: int
    time: float
    id: int
    picture: str


class Journal:
    """Where there are too many, it keeps the longest lives and shots and the deepest doubts."""

    def __init__(self) -> None:
        self.lives: dict[tuple[int, int], Life] = {}  # a hinted number can be in several shots
        self.shots: list[Shot] = []
        self.doubts: list[Doubt] = []
        self._panorama: Panorama | None = None
        self._shot, self._shot_start, self._time = -1, 0.0, 0.0

    def note(self, frame: Frame, result: Result) -> None:
        if self._panorama is None or result.shot != self._shot:
            self.close_shot()
            self._panorama, self._shot, self._shot_start = Panorama(), result.shot, result.time
        self._time = result.time
        self._panorama.add(frame.image, result.labels, result.camera)
        self._note_lives(result, self._panorama.to_ground)
        self._note_doubt(frame, result)

    def close_shot(self) -> None:
        if self._panorama is None:
            return
        picture, from_ground = self._panorama.picture()
        times = self._shot_start, self._time
        self.shots.append(
            Shot(self._shot, *times, data_uri(picture), size_of(picture), from_ground)
        )
        if len(self.shots) > MOST_SHOTS:
            self.shots.remove(min(self.shots, key=lambda shot: shot.end - shot.start))
        self._panorama = None

    def _note_lives(self, result: Result, to_ground: Floats) -> None:
        for found in result.objects:
            new = Life(found.id, result.shot, result.time)
            life = self.lives.setdefault((new.id, new.shot), new)
            life.samples.offer(partial(_sample, result.time, found, to_ground))
            life.last, life.shape = result.time, found.shape
            life.confidence_sum += found.confidence
        absent = [life for life in self.lives.values() if life.last < result.time]
        for life in sorted(absent, key=lambda life: -life.frames)[MOST_OBJECTS:]:
            del self.lives[life.id, life.shot]

    def _note_doubt(self, frame: Frame, result: Result) -> None:
        found = min(result.objects, key=lambda found: found.confidence, default=None)
        if found is None or found.confidence >= 1:
            return
        rivals = [doubt for doubt in self.doubts if result.time - doubt.time < DOUBTS_APART]
        if not rivals and len(self.doubts) == MOST_DOUBTS:
            rivals = [max(self.doubts, key=lambda doubt: doubt.confidence)]
        if any(rival.confidence <= found.confidence for rival in rivals):
            return
        scene = make_scene(frame, result, fit_pixels(size_of(frame.image), THUMBNAIL_PIXELS), 0)
        canvas = scene.image.copy()
        draw_objects(canvas, scene)
        doubt = Doubt(found.confidence, result.index, result.time, found.id, data_uri(canvas))
        self.doubts = [*(other for other in self.doubts if other not in rivals), doubt]


def _sample(time: float, found: TrackedObject, to_ground: Floats) -> Floats:
    return np.append(time, apply(to_ground, np.array(found.center)))
