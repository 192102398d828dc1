"""Keeps a few frames of the object seen longest, from which a class can be learned."""

from functools import partial

from locus_video.features.view import crop
from locus_video.geometry import size_of, surround
from locus_video.learning.photos.records import Example, NothingFound
from locus_video.records import Frame, Result, TrackedObject, label_of
from locus_video.spacing import Thinned

MOST_OBJECTS = 8
MARGIN = 0.5  # of the object's side, so that an example is framed like a photo


class Exemplars:
    def __init__(self, most: int) -> None:
        self._most = most
        self._albums: dict[int, Thinned[Example]] = {}

    def note(self, frame: Frame, result: Result) -> None:
        present = {found.id for found in result.objects}
        gone = sorted(self._albums.keys() - present, key=lambda n: -self._albums[n].offered)
        for number in gone[MOST_OBJECTS:]:
            del self._albums[number]
        for found in result.objects:
            album = self._albums.setdefault(found.id, Thinned(self._most))
            album.offer(partial(_example, frame, result, found))

    @property
    def examples(self) -> list[Example]:
        """In order of time."""
        if not self._albums:
            raise NothingFound("No moving object was found, so there is no class to learn.")
        return max(self._albums.values(), key=lambda album: album.offered).items


def _example(frame: Frame, result: Result, found: TrackedObject) -> Example:
    x, y, width, height = found.box
    box = surround((x, y, x + width, y + height), MARGIN, size_of(frame.image))
    return Example.of(crop(frame.image, box), crop(result.labels, box) == label_of(found.id))
