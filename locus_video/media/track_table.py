"""Reads a tracks CSV back, also after a spreadsheet has sorted or saved it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from locus_video.errors import LocusError
from locus_video.media.tables import read_table
from locus_video.records import Floats

COLUMNS = "id", "frame", "time", "center_x", "center_y", "area"


@dataclass(frozen=True)
class Sightings:
    """One object's rows, in order of frame."""

    frames: Floats
    times: Floats
    centers: Floats
    areas: Floats


@dataclass(frozen=True)
class TrackTable:
    """`frames` are those with any object, in order, and `times` are theirs."""

    frames: Floats
    times: Floats
    objects: dict[int, Sightings]


def read_tracks(path: Path) -> TrackTable:
    rows = np.fromiter(_numbers(path), np.dtype((float, len(COLUMNS))))
    rows = rows[np.lexsort((rows[:, 1], rows[:, 0]))]
    if (repeats := (rows[1:, :2] == rows[:-1, :2]).all(axis=1)).any():
        number, frame = rows[repeats.argmax(), :2]
        raise LocusError(
            f"{path} has object {number:.0f} twice in frame {frame:.0f}. Give one file per video."
        )
    frames, firsts, places = np.unique(rows[:, 1], return_index=True, return_inverse=True)
    times = rows[firsts, 2]
    if (stalls := np.diff(times) <= 0).any():
        raise LocusError(
            f"In {path}, time does not advance after frame {frames[stalls.argmax()]:.0f}. "
            "Save the column with all its decimals."
        )
    rows[:, 2] = times[places]
    numbers, starts = np.unique(rows[:, 0], return_index=True)
    objects = {
        int(number): Sightings(own[:, 1], own[:, 2], own[:, 3:5], own[:, 5])
        for number, own in zip(numbers, np.split(rows, starts)[1:], strict=True)
    }
    return TrackTable(frames, times, objects)


def _numbers(path: Path) -> Iterator[list[float]]:
    for row in read_table(path, COLUMNS):
        values = list(map(row.number, COLUMNS))
        number, frame, *_, area = values
        if number % 1 or frame % 1 or area < 0:
            raise row.error("id and frame must be whole numbers, and area not below 0.")
        yield values
