"""Keeps a few frames of the object seen longest, from which a class can be learned."""

from dataclasses import dataclass, field

from locus_video.features.view import crop
from locus_video.geometry import size_of, surround
from locus_video.learning.photos.records import Example, NothingFound
from locus_video.records import Frame, Result, label_of

MOST_EXAMPLES = 24
MOST_OBJECTS = 8
MARGIN = 0.5  # of the object's side, so that an example is framed like a photo


@dataclass
class _Album:
    """Evenly spaced examples: when it is full, every other one goes and the stride doubles."""

    examples: list[Example] = field(default_factory=list)
    frames: int = 0
    stride: int = 1


class Exemplars:
    def __init__(self, most: int = MOST_EXAMPLES) -> None:
        self._most = most
        self._albums: dict[int, _Album] = {}

    def note(self, frame: Frame, result: Result) -> None:
        present = {found.id for found in result.objects}
        gone = sorted(self._albums.keys() - present, key=lambda n: -self._albums[n].frames)
        for number in gone[MOST_OBJECTS:]:
            del self._albums[number]
        for found in result.objects:
            album = self._albums.setdefault(found.id, _Album())
            if album.frames % album.stride == 0:
                x, y, width, height = found.box
                box = surround((x, y, x + width, y + height), MARGIN, size_of(frame.image))
                mask = crop(result.labels, box) == label_of(found.id)
                album.examples.append(Example.of(crop(frame.image, box), mask))
                if len(album.examples) > self._most:
                    album.examples, album.stride = album.examples[::2], 2 * album.stride
            album.frames += 1

    @property
    def examples(self) -> list[Example]:
        """In order of time."""
        if not self._albums:
            raise NothingFound("No moving object was found, so there is no class to learn.")
        return max(self._albums.values(), key=lambda album: album.frames).examples
