"""Finds the photos under a folder, and names their outputs."""

import os
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from locus_video.errors import LocusError, LocusWarning
from locus_video.media.file_names import distinct_stems, printable
from locus_video.media.numbered_pngs import is_our_mask
from locus_video.media.pictures import PICTURE_SUFFIXES

PHOTO_SUFFIXES = PICTURE_SUFFIXES | {".avif", ".gif", ".heic", ".heif", ".jfif"}


@dataclass(frozen=True)
class PhotoFile:
    """`name` is relative to the folder and safe to print. `png` is its outputs' relative path."""

    path: Path
    name: str
    png: Path


def list_photos(root: Path, without: Collection[Path] = ()) -> list[PhotoFile]:
    """The photo `root`, or those under it but outside the folders `without`, in order of name."""
    if root.is_dir():
        paths = sorted(_walk(root, {os.path.realpath(folder) for folder in without}))
        if not paths:
            raise LocusError(f"{root} holds no photos. Give a folder of JPEG, PNG or HEIC files.")
    elif root.is_file():
        root, paths = root.parent, [root]
    else:
        raise LocusError(f"{root} is not a photo or a folder. Check the name.")
    relative = [path.relative_to(root) for path in paths]
    return [
        PhotoFile(path, printable(name.as_posix()), Path(f"{stem}.png"))
        for path, name, stem in zip(paths, relative, distinct_stems(relative), strict=True)
    ]


def _walk(root: Path, without: Collection[str]) -> Iterator[Path]:
    def warn(error: OSError) -> None:
        message = f"Cannot read {error.filename}: {error.strerror}. Skipped it."
        warnings.warn(message, LocusWarning, stacklevel=2)

    for folder, subfolders, names in os.walk(root, onerror=warn):
        subfolders[:] = [
            name
            for name in subfolders
            if not name.startswith(".") and os.path.realpath(Path(folder, name)) not in without
        ]
        yield from filter(_is_photo, (Path(folder, name) for name in names))


def _is_photo(path: Path) -> bool:
    """A broken link counts, so that it is named. A pipe does not, as reading it would hang."""
    suffix = path.suffix.lower()
    if suffix not in PHOTO_SUFFIXES or path.name.startswith("."):
        return False
    if not path.is_file():
        return not path.exists()
    return not (suffix == ".png" and is_our_mask(path))
