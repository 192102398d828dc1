"""Writes pictures as a folder of numbered PNGs."""

from pathlib import Path

from locus_video.media.collage import Collage
from locus_video.media.numbered_pngs import numbered_path, save_frame


class PngWriter:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def write(self, frame: Collage) -> None:
        save_frame(frame.image(), numbered_path(self._folder, frame.index))

    def finish(self) -> None:
        """Each file is complete once written."""

    def close(self) -> None:
        """No file stays open."""
