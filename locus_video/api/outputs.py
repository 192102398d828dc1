"""The files that one run writes."""

import os
import sys
import warnings
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from locus_video.api.exemplars import Exemplars
from locus_video.api.options import PathName, Progress, require
from locus_video.errors import LocusWarning
from locus_video.features.looks import Eye
from locus_video.learning.photos.records import NothingFound
from locus_video.media.file_names import printable
from locus_video.media.formats import FORMATS
from locus_video.media.gif_writer import GifWriter
from locus_video.media.masks import write_mask
from locus_video.media.png_writer import PngWriter
from locus_video.media.source import Source
from locus_video.media.staging import Draft, Staging, writing
from locus_video.media.tracks import TRACK_WRITERS, TrackWriter
from locus_video.media.video_writer import VideoWriter
from locus_video.records import Frame, Result, Size
from locus_video.render.views import Painter
from locus_video.settings import Method
from locus_video.stages import ahead, single_threaded_libraries

if TYPE_CHECKING:  # imported where they are used, since they would slow every run's start
    from locus_video.api.photos.methods import Way
    from locus_video.render.report.journal import Journal

PNG_FOLDER, GIF = "/", ".gif"
STANDARD_OUTPUT = "-"
PICTURES_QUEUED = 2


def kind_of(output: PathName) -> str:
    """The output's extension, or PNG_FOLDER."""
    name = os.fspath(output)
    suffix = Path(name).suffix.lower()
    if name.endswith(("/", os.sep)):
        return PNG_FOLDER
    if suffix in (*FORMATS, GIF):
        return suffix
    require(
        os.path.isdir(name),  # noqa: PTH112 - Path("") would be the current folder
        f"Cannot tell the format of {name}. End it in {', '.join(FORMATS)} or {GIF}, "
        "or in / for a folder of PNGs.",
    )
    return PNG_FOLDER


def check_data_names(tracks: PathName | None, report: PathName | None) -> None:
    require(
        tracks in (None, STANDARD_OUTPUT) or Path(tracks or "").suffix.lower() in TRACK_WRITERS,
        f"Cannot tell the format of {tracks}. End it in .csv, .txt (MOTChallenge) or .json (COCO).",
    )
    require(
        report is None or Path(report).suffix.lower() in (".html", ".htm"),
        f"The report is a web page, so end {report} in .html.",
    )


def holds_alpha(kind: str) -> bool:
    return kind == PNG_FOLDER or (kind in FORMATS and FORMATS[kind].alpha_pixels is not None)


def takes_planes(kind: str, size: Size) -> bool:
    return kind in FORMATS and FORMATS[kind].pixels == "yuv420p" and not (size[0] | size[1]) % 2


class Outputs:
    """Add the outputs that are wanted, then `write` all results and `finish`."""

    def __init__(self, source: Source, staging: Staging, open_files: ExitStack) -> None:
        self._source, self._staging, self._open_files = source, staging, open_files
        self._video: tuple[Draft, Painter, VideoWriter | GifWriter | PngWriter] | None = None
        self._masks: Draft | None = None
        self._tracks: tuple[Path, TrackWriter] | None = None
        self._report: tuple[Draft, Journal] | None = None
        self._model: tuple[Draft, Exemplars, Way] | None = None
        self._text_files = ExitStack()
        open_files.callback(self._abandon_text_files)
        self.frames = 0
        self.frames_with_object = 0
        self.object_ids: set[int] = set()

    @property
    def inpainted_share(self) -> float:
        return self._video[1].inpainted_share if self._video else 0.0

    def add_video(self, name: Path, kind: str, painter: Painter, quality: int) -> None:
        writer: VideoWriter | GifWriter | PngWriter
        if kind == PNG_FOLDER:
            draft = self._staging.folder(name)
            writer = PngWriter(draft.path)
        else:
            draft = self._staging.file(name)
            if kind == GIF:
                writer = GifWriter(draft.path, quality, self._source.timing.rate)
            else:
                writer = VideoWriter(draft.path, FORMATS[kind], quality, self._source)
        self._video = draft, painter, self._open_files.enter_context(closing(writer))

    def add_masks(self, name: Path) -> None:
        self._masks = self._staging.folder(name)

    def add_tracks(self, name: Path) -> None:
        if str(name) == STANDARD_OUTPUT:
            name, file, kind = Path("standard output"), sys.stdout, ".csv"
        else:
            draft, kind = self._staging.file(name), name.suffix.lower()
            with writing(name):
                file = self._text_files.enter_context(
                    draft.path.open("w", encoding="ascii", newline="")
                )
        with writing(name):
            writer = TRACK_WRITERS[kind](file, self._source.frame_name)
        self._tracks = name, self._text_files.enter_context(closing(writer))

    def add_report(self, name: Path) -> None:
        from locus_video.render.report.journal import Journal

        self._report = self._staging.file(name), Journal()

    def add_model(self, name: Path, method: Method) -> None:
        from locus_video.api.photos.methods import WAYS

        way = WAYS[method]
        self._model = self._staging.file(name), Exemplars(way.frames), way

    def write(
        self, results: Iterable[tuple[Frame, Result]], progress: Progress | None
    ) -> Generator[None, None, None]:
        """Yields after each frame, where it can be stopped."""
        recorded = self._recorded(results, progress)
        if self._video is None:
            yield from (None for _ in recorded)
            return
        draft, painter, writer = self._video
        with closing(ahead(painter.paint(recorded), PICTURES_QUEUED)) as pictures:
            for picture in pictures:
                with writing(draft.name):
                    writer.write(picture)
                yield

    def finish(self) -> None:
        if self._video:
            draft, _, writer = self._video
            with writing(draft.name):
                writer.finish()
        if self._tracks:
            name, tracks = self._tracks
            with writing(name):
                tracks.finish()
                self._text_files.close()
        if self._report:
            from locus_video.render.report.video import video_page

            draft, journal = self._report
            title = printable(Path(self._source.name).name or self._source.name)
            page = video_page(journal, title, self.frames, len(self.object_ids))
            with writing(draft.name):
                draft.path.write_text(page, "utf-8")

    def finish_model(self, eye: Eye) -> None:
        """Without an object there is no class, but the other outputs still stand."""
        if self._model is None:
            return
        draft, exemplars, way = self._model
        try:
            with single_threaded_libraries():
                file = way.learn_frames(exemplars.examples, eye)
        except NothingFound:
            self._staging.discard(draft)
            message = f"no object was found, so {draft.name} was not written."
            warnings.warn(message, LocusWarning, stacklevel=2)
        else:
            with writing(draft.name):
                file.write(draft.path)

    def _recorded(
        self, results: Iterable[tuple[Frame, Result]], progress: Progress | None
    ) -> Iterator[tuple[Frame, Result]]:
        for frame, result in results:
            if self._masks:
                with writing(self._masks.name):
                    write_mask(self._masks.path, result.index, result.labels)
            if self._tracks:
                name, tracks = self._tracks
                with writing(name):
                    tracks.write(result)
            if self._report:
                self._report[1].note(frame, result)
            if self._model:
                self._model[1].note(frame, result)
            self.frames += 1
            self.frames_with_object += bool(result.objects)
            self.object_ids.update(found.id for found in result.objects)
            if progress:
                progress(self.frames, self._source.expected_frames)
            yield frame, result

    def _abandon_text_files(self) -> None:
        with suppress(OSError):  # a full disk has been reported already
            self._text_files.close()
