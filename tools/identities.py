"""Score tracks against a generated scene's truth, by motmetrics."""

from collections.abc import Iterable, Mapping

import motmetrics
import numpy as np

from locus_video.geometry import Box, area, box_of, intersection
from locus_video.records import Image
from tools.scenes.crowd import Shot
from tools.scoring import Scores

Boxes = Mapping[int, Box]  # one frame's, by identity

LEAST_OVERLAP = 0.5  # intersection over union, as in MOTChallenge
LEAST_SHOWN = 0.25  # a body that shows less of itself is neither asked for nor counted against


def boxes_in(labels: Image) -> Boxes:
    boxes = {int(n): box_of(labels == n, np.eye(3)) for n in np.unique(labels[labels > 0])}
    return {number: box for number, box in boxes.items() if box}


def score_tracks(shots: Iterable[Shot], tracks: Iterable[Boxes]) -> Scores:
    """IDF1 and MOTA in percent, switches of identity, and how many numbers were given out."""
    events = motmetrics.MOTAccumulator(auto_id=True)
    numbers: set[int] = set()
    for shot, found in zip(shots, tracks, strict=True):
        bodies = boxes_in(shot.labels)
        wanted = {n: box for n, box in bodies.items() if shot.shown[n - 1] >= LEAST_SHOWN}
        scored = {n: box for n, box in found.items() if not _is_excused(box, bodies, wanted)}
        overlaps = np.array([_overlap(a, b) for a in wanted.values() for b in scored.values()])
        distances = np.where(overlaps >= LEAST_OVERLAP, 1 - overlaps, np.nan)
        events.update(list(wanted), list(scored), distances.reshape(len(wanted), len(scored)))
        numbers.update(found)
    row = motmetrics.metrics.create().compute(events, metrics=["idf1", "mota", "num_switches"])
    idf1, mota, switches = row.iloc[0].tolist()
    return {"IDF1": 100 * idf1, "MOTA": 100 * mota, "switches": switches, "numbers": len(numbers)}


def _is_excused(box: Box, bodies: Boxes, wanted: Boxes) -> bool:
    nearest = max(bodies, key=lambda number: _overlap(box, bodies[number]), default=None)
    if nearest is None or nearest in wanted:
        return False
    return _overlap(box, bodies[nearest]) >= LEAST_OVERLAP


def _overlap(a: Box, b: Box) -> float:
    shared = area(intersection(a, b))
    return shared / (area(a) + area(b) - shared)
