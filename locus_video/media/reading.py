"""Opens whatever footage a path names, or says why not."""

from fractions import Fraction
from pathlib import Path

from locus_video.errors import LocusError
from locus_video.media.frame_folder import FrameFolder
from locus_video.media.source import DEFAULT_RATE, WHOLE, Source, Span
from locus_video.media.video_file import VideoFile


def open_source(path: Path, span: Span = WHOLE, folder_rate: Fraction = DEFAULT_RATE) -> Source:
    try:
        status = path.stat()
    except FileNotFoundError:
        raise LocusError(f"{path} does not exist. Check the name.") from None
    except OSError as error:
        raise LocusError(f"Cannot read {path}: {error.strerror}.") from error
    if path.is_dir():
        return FrameFolder(path, span, folder_rate)
    if not path.is_file():
        raise LocusError(f"{path} is a pipe or device, but must be a file here. Save it first.")
    if not status.st_size:
        raise LocusError(f"{path} is empty. Copy or download it again.")
    return VideoFile(path, span)
