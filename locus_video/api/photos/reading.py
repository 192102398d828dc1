"""Works through a list of photos on two threads, and skips those that cannot be read."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from threading import Lock
from typing import TypeVar

from locus_video.api.options import Progress
from locus_video.errors import LocusError, LocusWarning
from locus_video.media.photo_folder import PhotoFile
from locus_video.media.photos import UnreadablePhoto, is_large, read_photo
from locus_video.records import Image
from locus_video.stages import side_by_side

T = TypeVar("T")


def each_readable(
    photos: Sequence[PhotoFile],
    work: Callable[[PhotoFile, Image], T],
    progress: Progress | None = None,
) -> Iterator[tuple[PhotoFile, T]]:
    """In order. Raises if no photo can be read, and holds its warnings back until one has been."""

    def attempt(photo: PhotoFile) -> T | UnreadablePhoto:
        with ExitStack() as stack:
            try:
                if is_large(photo.path):
                    stack.enter_context(one_large_at_a_time)
                image = read_photo(photo.path)
            except UnreadablePhoto as error:
                return error
            return work(photo, image)

    one_large_at_a_time = Lock()  # to bound memory
    unsaid: list[str] = []
    any_read = False
    with closing(side_by_side(attempt, photos)) as outcomes:
        for done, (photo, outcome) in enumerate(zip(photos, outcomes, strict=True), 1):
            if isinstance(outcome, UnreadablePhoto):
                unsaid.append(str(outcome))
            else:
                any_read = True
                yield photo, outcome
            if any_read:
                if progress:
                    progress(done, len(photos))
                while unsaid:
                    warnings.warn(f"{unsaid.pop(0)} Skipped it.", LocusWarning, stacklevel=2)
    if unsaid:
        others = " Nor can the other photos be read." if len(unsaid) > 1 else ""
        raise LocusError(f"{unsaid[0]}{others}")
