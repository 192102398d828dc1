"""Writes tracks as CSV, MOTChallenge text or COCO JSON, a frame at a time."""

import json
import shutil
from collections.abc import Callable
from tempfile import TemporaryFile
from typing import TextIO

from locus_video.media import coco
from locus_video.media.run_lengths import RunLengths
from locus_video.records import Result, label_of


class TrackWriter:
    """`frame_name` gives the name by which a labelling tool knows a frame."""

    def __init__(self, file: TextIO, frame_name: Callable[[int], str]) -> None:
        self._file, self._frame_name = file, frame_name
        self._begin()

    def _begin(self) -> None:
        """Write what precedes the frames."""

    def write(self, result: Result) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        self._file.flush()

    def close(self) -> None:
        """Let go of all but the file, which is the caller's."""


class CsvTracks(TrackWriter):
    def _begin(self) -> None:
        self._file.write("frame,time,id,x,y,width,height,center_x,center_y,area,confidence\n")

    def write(self, result: Result) -> None:
        for found in result.objects:
            x, y, width, height = found.box
            self._file.write(
                f"{result.index},{result.time:.6f},{found.id},{x},{y},{width},{height},"
                f"{found.center[0]:.2f},{found.center[1]:.2f},{found.area},{found.confidence:.3f}\n"
            )
        self._file.flush()  # another program may be reading along


class MotTracks(TrackWriter):
    """MOTChallenge counts frames and pixels from 1. Its last three fields are for 3D."""

    def write(self, result: Result) -> None:
        for found in result.objects:
            x, y, width, height = found.box
            self._file.write(
                f"{result.index + 1},{found.id},{x + 1},{y + 1},{width},{height},"
                f"{found.confidence:.3f},-1,-1,-1\n"
            )


class CocoTracks(TrackWriter):
    """The images' list waits in a file of its own while the annotations' is written."""

    def _begin(self) -> None:
        self._images = TemporaryFile("w+", encoding="ascii")  # noqa: SIM115 - see close
        self._image_count = self._annotation_count = 0
        self._file.write(json.dumps(coco.preamble("object"))[:-1] + ',\n"annotations": [')

    def write(self, result: Result) -> None:
        height, width = result.labels.shape
        name = self._frame_name(result.index)
        image = coco.image(result.index + 1, name, width, height)
        self._image_count += 1
        self._images.write(_element(image, self._image_count))
        for found in result.objects:
            self._annotation_count += 1
            mask = RunLengths.of(result.labels == label_of(found.id))
            annotation = coco.annotation(
                self._annotation_count, result.index + 1, mask, found.confidence
            )
            annotation["attributes"] = {"track_id": found.id}
            self._file.write(_element(annotation, self._annotation_count))

    def finish(self) -> None:
        self._file.write('\n],\n"images": [')
        self._images.seek(0)
        shutil.copyfileobj(self._images, self._file)
        self._file.write("\n]}\n")
        super().finish()

    def close(self) -> None:
        self._images.close()


def _element(value: object, place: int) -> str:
    return ("\n" if place == 1 else ",\n") + json.dumps(value)


TRACK_WRITERS: dict[str, type[TrackWriter]] = {
    ".csv": CsvTracks,
    ".txt": MotTracks,
    ".json": CocoTracks,
}
