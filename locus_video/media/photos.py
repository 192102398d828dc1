"""Reads photos as people have them, into upright 8-bit RGB."""

import struct
import warnings
from contextlib import suppress
from pathlib import Path
from threading import Lock

import numpy as np
import PIL.Image
import PIL.ImageOps
from pillow_heif import register_heif_opener

from locus_video.errors import LocusError
from locus_video.records import Image

# Only these decoders ever see a file, whatever its name says.
FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "TIFF", "WEBP", "BMP", "GIF", "PPM")
MOST_PIXELS, LARGE_PIXELS = 110_000_000, 20_000_000
STRIP = 256  # rows
SHORTEST_SIDE, MOST_ELONGATED = 16, 20
# A photo whose EXIF is broken is still a photo.
EXIF_ERRORS = (OSError, SyntaxError, TypeError, ValueError, struct.error)

register_heif_opener(thumbnails=False)
_filtering = Lock()  # warning filters belong to the whole process


class UnreadablePhoto(LocusError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"Cannot read {path}: {cause}.")


def read_photo(path: Path) -> Image:
    with open_picture(path) as picture:
        if min(picture.size) < max(SHORTEST_SIDE, max(picture.size) / MOST_ELONGATED):
            raise UnreadablePhoto(path, f"{picture.width}x{picture.height} is too small or thin")
        make_upright(picture, path)
        return _rgb_of(picture)


def is_large(path: Path) -> bool:
    with open_picture(path) as picture:
        return picture.width * picture.height > LARGE_PIXELS


def open_picture(path: Path) -> PIL.Image.Image:
    """Reads only the header, and refuses a picture that is too large to decode."""
    too_large = f"it has over {MOST_PIXELS // 10**6} megapixels, so scale it down"
    try:
        with _filtering, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="PIL")
            picture = PIL.Image.open(path, formats=FORMATS)
    except PIL.Image.DecompressionBombError:
        raise UnreadablePhoto(path, too_large) from None
    except Exception as error:
        raise UnreadablePhoto(path, _cause(error)) from error
    if picture.width * picture.height > MOST_PIXELS:
        picture.close()
        raise UnreadablePhoto(path, too_large)
    return picture


def make_upright(picture: PIL.Image.Image, path: Path) -> None:
    """Decode `picture`, and turn it as its EXIF says."""
    try:
        picture.load()
    except MemoryError:
        raise
    except Exception as error:  # each decoder has its own family of errors
        raise UnreadablePhoto(path, _cause(error)) from error
    with _filtering, warnings.catch_warnings(), suppress(*EXIF_ERRORS):
        warnings.filterwarnings("ignore", module="PIL")
        PIL.ImageOps.exif_transpose(picture, in_place=True)


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or "it is damaged, or not a photo"


def _rgb_of(picture: PIL.Image.Image) -> Image:
    if picture.mode[0] in "IF":  # deep grey, which Pillow would clip
        deep = np.nan_to_num(np.asarray(picture, np.float32), posinf=0, neginf=0).clip(0)
        # Instruments leave the top bits unused, and floats may end at 1.
        white = 2.0 ** np.ceil(np.log2(max(float(deep.max()), 1.0)))
        picture = PIL.Image.fromarray((deep * np.float32(255.99 / white)).astype(np.uint8))
    elif picture.has_transparency_data:
        # What lies under transparent pixels is arbitrary, and nobody sees it.
        layer, picture = picture.convert("RGBA"), PIL.Image.new("RGB", picture.size, "white")
        picture.paste(layer, mask=layer)
    rgb = np.empty((picture.height, picture.width, 3), np.uint8)
    for top in range(0, picture.height, STRIP):  # at once, Pillow would make three whole copies
        strip = picture.crop((0, top, picture.width, min(top + STRIP, picture.height)))
        rgb[top : top + STRIP] = np.asarray(strip.convert("RGB"))
    return rgb
