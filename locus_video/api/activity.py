"""Measures distance, speed and time in zones from track files."""

import math
import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from locus_video.api.options import PathName, require
from locus_video.errors import LocusWarning
from locus_video.media.track_table import Sightings, TrackTable, read_tracks
from locus_video.media.zones import Zone, read_zones
from locus_video.paths import LONGEST_BRIDGED_GAP, smoothed, strides
from locus_video.records import Floats

MOST_BINS = 100_000
MOST_BRIDGED_FRAMES = 1000
SLACK = 1e-5  # seconds; times are written rounded


@dataclass(frozen=True)
class Activity:
    """What one object did from `start` to `end`, in seconds.

    It was followed for `seconds` of that time, and found in the share `seen` of the frames.
    `distance` is in pixels, or in centimetres given a scale. `zones` holds seconds by name.
    """

    file: str
    id: int
    start: float
    end: float
    seconds: float
    seen: float
    distance: float
    zones: dict[str, float]

    @property
    def speed(self) -> float | None:
        """The mean while it was followed, per second."""
        return self.distance / self.seconds if self.seconds else None


def summarize(
    *tracks: PathName,
    zones: PathName | None = None,
    scale: float | None = None,
    bin: float | None = None,
) -> list[Activity]:
    """Return an `Activity` per CSV file of `tracks` and object, and per `bin` seconds if given.

    `scale` is in pixels per centimetre. Raises `LocusError`.
    """
    require(tracks, "Name at least one tracks file.")
    for name, value in (("scale", scale), ("bin", bin)):
        require(value is None or 0 < value < math.inf, f"--{name} must be above 0, not {value}.")
    regions = {} if zones is None else read_zones(Path(zones))
    activities: list[Activity] = []
    for file in (os.fspath(name) for name in tracks):
        table = read_tracks(Path(file))
        if not table.objects:
            warnings.warn(f"{file} holds no object.", LocusWarning, stacklevel=2)
            continue
        clock = _Clock(table)
        edges = _edges(file, clock, bin)
        for number, sightings in table.objects.items():
            activities += _measured(file, number, sightings, clock, edges, regions, scale or 1.0)
    return activities


class _Clock:
    """The times of all frames from a file's first row to its last, listed or not."""

    def __init__(self, table: TrackTable) -> None:
        frames, times = table.frames, table.times
        last = (times[-1] - times[-2]) / (frames[-1] - frames[-2]) if len(frames) > 1 else 0.0
        self._frames = np.append(frames, frames[-1] + 1)
        self._times = np.append(times, times[-1] + last)
        self.start, self.end = float(self._times[0]), float(self._times[-1])

    def time_of(self, frames: Floats) -> Floats:
        return np.interp(frames, self._frames, self._times)

    def first_from(self, times: Floats) -> Floats:
        return np.ceil(np.interp(times - SLACK, self._times, self._frames))


def _edges(file: str, clock: _Clock, bin: float | None) -> Floats:
    """Bins count from the video's start; the outer two are cut to the file's rows."""
    if bin is None:
        return np.array([clock.start, clock.end])
    require(
        max(abs(clock.start), clock.end) / bin < MOST_BINS,
        f"--bin {bin:g} cuts {file} into over {MOST_BINS} parts. Give a longer one.",
    )
    inner = np.arange((clock.start + SLACK) // bin + 1, (clock.end - SLACK) // bin + 1)
    return np.array([clock.start, *(bin * inner), clock.end])


def _measured(
    file: str,
    number: int,
    sightings: Sightings,
    clock: _Clock,
    edges: Floats,
    zones: dict[str, Zone],
    scale: float,
) -> Iterator[Activity]:
    frames, points, moved = map(np.concatenate, zip(*_runs(sightings, clock), strict=True))
    durations = clock.time_of(frames + 1) - clock.time_of(frames)
    firsts = clock.first_from(edges)

    def by_bin(frames: Floats, weights: Floats | None = None) -> Floats:
        return np.bincount(np.searchsorted(firsts[1:-1], frames, "right"), weights, len(edges) - 1)

    seen = by_bin(sightings.frames) / np.maximum(np.diff(firsts), 1)
    seconds, distance = by_bin(frames, durations), by_bin(frames, moved) / scale
    in_zones = {
        name: by_bin(frames, durations * np.any([shape.holds(points) for shape in zone], axis=0))
        for name, zone in zones.items()
    }
    first, last = np.flatnonzero(seen)[[0, -1]]
    for i in range(first, last + 1):
        figures = map(float, (edges[i], edges[i + 1], seconds[i], seen[i], distance[i]))
        start, end, followed, share, travelled = figures
        spent = {name: float(times[i]) for name, times in in_zones.items()}
        yield Activity(file, number, start, end, followed, share, travelled, spent)


def _runs(sightings: Sightings, clock: _Clock) -> Iterator[tuple[Floats, Floats, Floats]]:
    """Each stretch without a long gap: all its frames, the smooth path, and the strides on it."""
    missed = np.diff(sightings.frames) - 1
    gaps = sightings.times[1:] - clock.time_of(sightings.frames[:-1] + 1)
    breaks = (gaps > LONGEST_BRIDGED_GAP + SLACK) | (missed > MOST_BRIDGED_FRAMES)
    area = float(np.median(sightings.areas))
    for run in np.split(np.arange(len(sightings.frames)), np.flatnonzero(breaks) + 1):
        known = sightings.frames[run]
        frames = np.arange(known[0], known[-1] + 1)
        centers = np.column_stack([np.interp(frames, known, c) for c in sightings.centers[run].T])
        points = smoothed(clock.time_of(frames), centers)
        yield frames, points, strides(points, area)
