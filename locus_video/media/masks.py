"""Label maps as indexed PNGs, in the manner of DAVIS."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import PIL.Image

from locus_video.errors import LocusError
from locus_video.media.numbered_pngs import numbered_files, numbered_path, save_png
from locus_video.records import Image, Size

# A label's bits are dealt to red, green and blue in turn, from each channel's top bit down.
PALETTE = np.array(
    [
        [sum((label >> (3 * bit + c) & 1) << (7 - bit) for bit in range(3)) for c in range(3)]
        for label in range(256)
    ],
    np.uint8,
)


def write_mask(folder: Path, index: int, labels: Image) -> None:
    save_png(indexed(labels), numbered_path(folder, index))


def indexed(labels: Image) -> PIL.Image.Image:
    picture = PIL.Image.fromarray(labels)
    picture.putpalette(PALETTE.tobytes())
    return picture


class MaskFolder:
    """Reads our own masks, and what an image editor makes of them."""

    def __init__(self, path: Path, size: Size) -> None:
        self.path, self._size = path, size
        try:
            numbers = sorted(int(file.stem) for file in numbered_files(path))
        except OSError as error:
            raise LocusError(f"Cannot read the masks in {path}: {error.strerror}.") from error
        self._gaps = [a + 1 for a, b in pairwise(numbers) if b > a + 1]

    def check(self, first: int, count: int) -> None:
        """Refuse now what would stop a run of about `count` frames from `first`."""
        for index in (first, *(gap for gap in self._gaps if first < gap < first + count)):
            self.read(index)

    def read(self, index: int) -> Image:
        file = numbered_path(self.path, index)
        if not file.exists():
            raise LocusError(
                f"{file} is missing. Give a mask for every frame, or choose a range with "
                "--start and --end."
            )
        return read_mask(file, self._size)


def read_mask(file: Path, size: Size) -> Image:
    try:
        with PIL.Image.open(file) as picture:
            if picture.size != size:
                raise LocusError(
                    f"{file} is {picture.width}x{picture.height}, but the video is "
                    f"{size[0]}x{size[1]}. Give masks of the video's size."
                )
            return labels_of(picture)
    except FileNotFoundError:
        raise LocusError(f"{file} does not exist. Check the name.") from None
    except (OSError, SyntaxError, PIL.Image.DecompressionBombError) as error:
        raise LocusError(f"{file} is not a readable PNG. Save it again.") from error


def labels_of(picture: PIL.Image.Image) -> Image:
    if picture.mode == "P" and not any((picture.getpalette() or [])[:3]):
        return np.array(picture)
    if picture.mode.startswith("I"):  # 16-bit grey, which Pillow would clip
        deep = np.asarray(picture)
        return _labels_of_grey((deep >> 8 if deep.max() > 255 else deep).astype(np.uint8))
    if picture.mode in ("1", "L"):
        return _labels_of_grey(np.array(picture.convert("L")))
    rgba = np.asarray(picture.convert("RGBA"))
    if rgba[..., 3].min() < 255:
        return (rgba[..., 3] > 127).astype(np.uint8)
    if (rgba[..., :2] == rgba[..., 1:3]).all():
        return _labels_of_grey(rgba[..., 0].copy())
    colours, places = np.unique(rgba.view(np.uint32)[..., 0], return_inverse=True)
    rgb = colours.view(np.uint8).reshape(-1, 4)[:, :3].astype(int)
    matches = (rgb[:, None] == PALETTE).all(axis=2)
    labels = np.where(matches.any(axis=1), matches.argmax(axis=1), rgb.max(axis=1) > 63)
    return labels.astype(np.uint8)[places]


def _labels_of_grey(grey: Image) -> Image:
    """Small values are object numbers; otherwise the light half is the object."""
    return grey if grey.max() < 128 else (grey > 128).astype(np.uint8)
