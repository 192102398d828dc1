"""Where footage and its truth lie, in our folder layout and in DAVIS's."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import cast

import av
import click
import cv2
import numpy as np
import PIL.Image

from locus_video.records import Image, Mask
from tools.encoding import FRAME_RATE, write_h264

SAMPLES = Path(__file__).resolve().parent.parent / "samples"
PHOTO_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".webp"}
GREY_UNLABELLED = 128
INDEXED_UNLABELLED = 255
DAVIS_EDITIONS = ("480p", "2017", "2016")  # the 2016 download keeps its lists under 480p


@dataclass(frozen=True)
class Case:
    """A clip or a photo class: what to segment, and the folder of its true masks."""

    name: str
    source: Path
    truth: Path


def find_clips(root: Path, only: Sequence[str] = (), split: str | None = None) -> list[Case]:
    """The clips in a DAVIS download, in a folder of clips, or the one clip that `root` is."""
    annotations = root / "Annotations" / "480p"
    if annotations.is_dir():
        clips = [
            Case(truth.name, root / "JPEGImages" / "480p" / truth.name, truth)
            for truth in sorted(annotations.iterdir())
            if truth.is_dir()
        ]
    else:
        clips = _cases(root, ("frames", "video.mp4"))
    if split in ("held-out", "tuning"):
        held_out = clips[2::3]
        clips = [clip for clip in clips if (clip in held_out) == (split == "held-out")]
    elif split:
        clips = _select(clips, _davis_split(root, split), root)
    return _select(clips, only, root)


def find_photo_classes(root: Path, only: Sequence[str] = ()) -> list[Case]:
    return _select(_cases(root, ("images",)), only, root)


def _cases(root: Path, source_names: Sequence[str]) -> list[Case]:
    folders = [root] if (root / "truth").is_dir() else sorted(root.iterdir())
    cases = []
    for folder in folders:
        sources = [folder / name for name in source_names if (folder / name).exists()]
        if sources and (folder / "truth").is_dir():
            cases.append(Case(folder.resolve().name, sources[0], folder / "truth"))
    return cases


def _select(cases: list[Case], names: Sequence[str], root: Path) -> list[Case]:
    if not cases:
        raise click.ClickException(f"{root} holds nothing with truth; --help gives the layouts")
    if missing := set(names) - {case.name for case in cases}:
        raise click.ClickException(f"{root} has no truth for {', '.join(sorted(missing))}")
    return [case for case in cases if not names or case.name in names]


def _davis_split(root: Path, split: str) -> list[str]:
    """`split` is `val` or, to choose between editions, `2016/val`."""
    for edition in ("", *DAVIS_EDITIONS):
        listing = root / "ImageSets" / edition / f"{split}.txt"
        if listing.is_file():
            # A word is a sequence's name (2017) or the path of one of its frames (2016).
            words = listing.read_text(encoding="utf-8").split()
            return [PurePosixPath(word).parent.name or word for word in words]
    raise click.ClickException(f"{root / 'ImageSets'} has no list named {split}")


def scored_truths(clip: Case) -> dict[int, Path]:
    """True masks by frame number, less the first and last, which DAVIS does not score."""
    numbered = sorted((int(path.stem), path) for path in clip.truth.glob("[0-9]*.png"))
    if len(numbered) < 3:
        raise click.ClickException(f"{clip.truth} needs three masks or more, 00000.png ...")
    return dict(numbered[1:-1])


def read_mask(path: Path) -> tuple[Mask, Mask]:
    """Which pixels are object (all objects as one), and which carry a label at all."""
    if not path.is_file():
        raise click.ClickException(f"the mask {path} is missing")
    with PIL.Image.open(path) as picture:
        indexed = picture.mode == "P"
        values = np.asarray(picture if indexed else picture.convert("L"))
    labelled = values != (INDEXED_UNLABELLED if indexed else GREY_UNLABELLED)
    return (values > 0) & labelled, labelled


def write_mask(path: Path, mask: Mask) -> None:
    PIL.Image.fromarray(mask).save(path)


def write_clip(
    folder: Path,
    frames: Iterable[tuple[Image, Mask | None]],
    rate: int = FRAME_RATE,
    preset: str = "veryfast",
    crf: int = 16,
) -> Case:
    """RGB pictures and whatever truth they have, in our layout."""
    clip = Case(folder.name, folder / "video.mp4", folder / "truth")
    clip.truth.mkdir(parents=True, exist_ok=True)

    def pictures() -> Iterator[av.VideoFrame]:
        for index, (picture, truth) in enumerate(frames):
            if truth is not None:
                write_mask(clip.truth / frame_mask_name(index), truth)
            yield av.VideoFrame.from_ndarray(picture)

    write_h264(clip.source, pictures(), preset, crf, rate)
    return clip


def frame_mask_name(index: int) -> str:
    return f"{index:05}.png"


def photo_mask_name(photo: Path) -> str:
    return f"{photo.stem}.png"


def list_photos(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix.lower() in PHOTO_SUFFIXES)


def copy_photos(photos: Iterable[Path], folder: Path) -> None:
    folder.mkdir(parents=True)
    for photo in photos:
        shutil.copy(photo, folder)


def read_bgr(source: Path) -> Iterator[Image]:
    """A video's frames or a folder's pictures, read by OpenCV and not by the code under test."""
    if source.is_dir():
        for path in list_photos(source):
            picture = cv2.imread(str(path))
            if picture is None:
                raise click.ClickException(f"{path} is not a readable picture")
            yield cast(Image, picture)
        return
    video = cv2.VideoCapture(str(source))
    try:
        if not video.isOpened():
            raise click.ClickException(f"{source} is not a readable video")
        while video.grab():
            yield cast(Image, video.retrieve()[1])
    finally:
        video.release()
