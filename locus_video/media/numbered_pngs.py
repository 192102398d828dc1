"""Folders of PNGs named by frame number, each signed so that we know it again."""

import re
import zlib
from pathlib import Path

import cv2
import PIL.Image
from PIL.PngImagePlugin import PngImageFile, PngInfo

from locus_video.records import Image

NUMBERED_NAME = re.compile(r"[0-9]{5,}\.png", re.IGNORECASE)
KEYWORD, SIGNATURE = "Software", "locus-video"
HEADER_BYTES = 33


def numbered_path(folder: Path, index: int) -> Path:
    return folder / f"{index:05d}.png"


def numbered_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if NUMBERED_NAME.fullmatch(path.name))


def save_png(picture: PIL.Image.Image, path: Path) -> None:
    text = PngInfo()
    text.add_text(KEYWORD, SIGNATURE)
    picture.save(path, "PNG", pnginfo=text, compress_level=1)


def save_frame(image: Image, path: Path) -> None:
    """RGB or RGBA. OpenCV takes two thirds of Pillow's time, but cannot sign the file."""
    order = cv2.COLOR_RGB2BGR if image.shape[2] == 3 else cv2.COLOR_RGBA2BGRA
    encoded = cv2.imencode(".png", cv2.cvtColor(image, order))[1].tobytes()
    chunk = f"tEXt{KEYWORD}\0{SIGNATURE}".encode()
    signed = (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
    path.write_bytes(encoded[:HEADER_BYTES] + signed + encoded[HEADER_BYTES:])


def is_ours(path: Path) -> bool:
    return _signed_mode(path) is not None


def is_our_mask(path: Path) -> bool:
    return _signed_mode(path) in ("L", "P")


def _signed_mode(path: Path) -> str | None:
    try:
        with PngImageFile(path) as picture:  # reads only the header, whatever the size
            return picture.mode if picture.info.get(KEYWORD) == SIGNATURE else None
    except (OSError, SyntaxError, ValueError):
        return None
