"""The page about a video: paths, speeds, learned shapes and the least certain moments."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from locus_video.geometry import apply
from locus_video.paths import LONGEST_BRIDGED_GAP, smoothed
from locus_video.records import Floats
from locus_video.render.overlay import colour_of
from locus_video.render.photos import shaded
from locus_video.render.report.journal import MOST_OBJECTS, Journal, Life
from locus_video.render.report.page import data_uri, render

CHART = 1000, 100  # the plot's size in the template's units
CHART_POINTS = 500


@dataclass(frozen=True)
class _Portrait:
    """One object as the template shows it. `path` and `speed` are SVG path data."""

    life: Life
    colour: str
    shape: str
    path: str
    start: tuple[float, float]
    speed: str
    top_speed: float


def video_page(journal: Journal, title: str, frames: int, objects: int) -> str:
    journal.close_shot()
    lives = sorted(journal.lives.values(), key=lambda life: -life.frames)[:MOST_OBJECTS]
    begin = min((life.first for life in lives), default=0.0)
    length = max((life.last - begin for life in lives), default=0.0) or 1.0
    maps = {shot.number: shot.from_ground for shot in journal.shots}
    portraits = [
        _portrait(life, maps.get(life.shot, np.eye(3)), begin, length)
        for life in sorted(lives, key=lambda life: (life.id, life.shot))
    ]
    step = _round_up(length / 10)
    ticks = step * np.arange(math.ceil(begin / step), (begin + length) // step + 1)
    return render(
        "video.html",
        title=title,
        frames=frames,
        objects=objects,
        shots=journal.shots,
        portraits=portraits,
        ticks=[(f"{time:g}", round(CHART[0] * (time - begin) / length)) for time in ticks],
        doubts=sorted(journal.doubts, key=lambda doubt: doubt.confidence),
    )


def _portrait(life: Life, from_ground: Floats, begin: float, length: float) -> _Portrait:
    samples = np.array(life.samples.items)
    steps = np.diff(samples[:, 0])
    longest = max(LONGEST_BRIDGED_GAP, 3 * float(np.median(steps))) if len(steps) else 0.0
    runs = np.split(samples, np.flatnonzero(steps > longest) + 1)
    paths = [(run[:, 0], smoothed(run[:, 0], run[:, 1:])) for run in runs]
    speeds = [_speeds(times, points, length) for times, points in paths if len(times) > 1]
    top = _round_up(max([1.0, *(line[:, 1].max() for line in speeds)]))
    x, y = apply(from_ground, samples[0, 1:]).tolist()
    return _Portrait(
        life,
        "#{:02x}{:02x}{:02x}".format(*colour_of(life.id)),
        "" if life.shape is None else data_uri(shaded(life.shape), lossless=True),
        _path_data(apply(from_ground, points) for _, points in paths),
        (x, y),
        _path_data((line - (begin, top)) / (length, -top) * CHART for line in speeds),
        top,
    )


def _speeds(times: Floats, points: Floats, length: float) -> Floats:
    """Rows of time and speed, averaged down to what the chart can show."""
    travelled = np.append(0, np.cumsum(np.hypot(*np.diff(points, axis=0).T)))
    count = min(len(times), 2 + round(CHART_POINTS * (times[-1] - times[0]) / length))
    edges = np.linspace(times[0], times[-1], count)
    return np.column_stack([edges, np.gradient(np.interp(edges, times, travelled), edges)])


def _round_up(value: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= value)


def _path_data(lines: Iterable[Floats]) -> str:
    return "".join("M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in line) for line in lines)
