"""Reads a folder of pictures as the frames of a video."""

import re
import warnings
from collections.abc import Generator
from fractions import Fraction
from pathlib import Path

import PIL.Image

from locus_video.errors import LocusError
from locus_video.geometry import size_of
from locus_video.media.file_names import printable
from locus_video.media.pictures import is_picture, read_picture
from locus_video.media.scaling import resized
from locus_video.media.source import DEFAULT_RATE, LONGEST_SIDE, WHOLE, Source, Span, Timing
from locus_video.records import Frame, Size


class FrameFolder(Source):
    """Pictures are taken in natural order, so 2.png comes before 10.png."""

    def __init__(self, path: Path, span: Span = WHOLE, rate: Fraction = DEFAULT_RATE) -> None:
        self.path, self.name, self.span = path, str(path), span
        self.timing = Timing(rate, 1 / rate)
        try:
            self.files = sorted(filter(is_picture, path.iterdir()), key=_natural_order)
        except OSError as error:
            raise LocusError(f"Cannot read {path}: {error.strerror}.") from error
        self._check_headers()
        first = next((p for p in map(read_picture, self.files) if p is not None), None)
        if first is None:
            raise LocusError(f"{path} holds no pictures. Give a folder of PNG or JPEG frames.")
        self.size: Size = size_of(first)
        times = (float(index / rate) for index in range(len(self.files)))
        self._times = {
            index: time
            for index, time in enumerate(times)
            if not span.is_yet_to_start(time) and not span.is_over(time)
        }
        self.expected_frames: int | None = len(self._times)

    def frames(self, size: Size) -> Generator[Frame, None, None]:
        for index, time in self._times.items():
            image = read_picture(self.files[index])
            if image is None:
                self.is_damaged = True
            elif size_of(image) != self.size:
                raise _odd_one_out(self.files[index])
            else:
                yield Frame(index, time, resized(image, size))

    def frame_name(self, index: int) -> str:
        return printable(self.files[index].name)

    def _check_headers(self) -> None:
        """Refuse mixed sizes before any work. EXIF may yet swap a picture's sides."""
        expected = None
        for file in self.files:
            try:
                with warnings.catch_warnings(action="ignore"), PIL.Image.open(file) as picture:
                    sides = sorted(picture.size)
            except OSError:
                continue
            except PIL.Image.DecompressionBombError as error:
                raise LocusError(
                    f"{file} is over the limit of {LONGEST_SIDE} pixels a side. Scale it first."
                ) from error
            expected = expected or sides
            if sides != expected:
                raise _odd_one_out(file)


def _odd_one_out(file: Path) -> LocusError:
    return LocusError(f"{file} differs in size from the first frame. Frames must share one size.")


def _natural_order(path: Path) -> tuple[list[int | str], str]:
    parts = re.split(r"([0-9]+)", path.name.casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], path.name
