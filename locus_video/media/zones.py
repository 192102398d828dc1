"""Reads named regions of the picture from a CSV table."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from locus_video.errors import LocusError
from locus_video.media.tables import Row, read_table
from locus_video.records import Floats, Mask


@dataclass(frozen=True)
class Circle:
    x: float
    y: float
    radius: float

    def holds(self, points: Floats) -> Mask:
        return np.hypot(*(points - (self.x, self.y)).T) <= self.radius


@dataclass(frozen=True)
class Rectangle:
    """Its right and bottom edges are outside, so that neighbours share no point."""

    x: float
    y: float
    width: float
    height: float

    def holds(self, points: Floats) -> Mask:
        offsets = points - (self.x, self.y)
        return np.all((offsets >= 0) & (offsets < (self.width, self.height)), axis=1)


@dataclass(frozen=True)
class Polygon:
    corners: Floats

    def holds(self, points: Floats) -> Mask:
        return np.array([cv2.pointPolygonTest(self.corners, p, False) >= 0 for p in points], bool)


Zone = list[Circle | Rectangle | Polygon]


def read_zones(path: Path) -> dict[str, Zone]:
    """A row is a circle, a rectangle, or the next corner of its zone's polygon."""
    zones: dict[str, Zone] = {}
    corners: dict[str, list[Row]] = {}
    for row in read_table(path, ("zone", "x", "y")):
        name = unicodedata.normalize("NFC", row.text("zone"))
        shapes = zones.setdefault(name, [])
        sizes = [column for column in ("radius", "width", "height") if column in row.cells]
        if any(row.number(column) <= 0 for column in sizes):
            raise row.error(f"{' and '.join(sizes)} must be above 0.")
        if not sizes:
            corners.setdefault(name, []).append(row)
        elif sizes == ["radius"]:
            shapes.append(Circle(*map(row.number, ("x", "y", *sizes))))
        elif sizes == ["width", "height"]:
            shapes.append(Rectangle(*map(row.number, ("x", "y", *sizes))))
        else:
            raise row.error("give either a radius, or a width and a height.")
    for name, rows in corners.items():
        if len(rows) < 3:
            raise rows[0].error(
                f"the zone {name!r} needs three corners, a radius, or a width and a height."
            )
        points = [(row.number("x"), row.number("y")) for row in rows]
        zones[name].append(Polygon(np.array(points, np.float32)))
    if not zones:
        raise LocusError(f"{path} has no zones below its header. Add a row for each.")
    return zones
