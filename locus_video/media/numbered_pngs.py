"""Folders of PNGs named by frame number, each signed so that we know it again."""

import re
from pathlib import Path

import PIL.Image
from PIL.PngImagePlugin import PngImageFile, PngInfo

NUMBERED_NAME = re.compile(r"[0-9]{5,}\.png", re.IGNORECASE)
SIGNATURE = "locus-video"


def numbered_path(folder: Path, index: int) -> Path:
    return folder / f"{index:05d}.png"


def numbered_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if NUMBERED_NAME.fullmatch(path.name))


def save_png(picture: PIL.Image.Image, path: Path) -> None:
    text = PngInfo()
    text.add_text("Software", SIGNATURE)
    picture.save(path, "PNG", pnginfo=text, compress_level=1)


def is_ours(path: Path) -> bool:
    return _signed_mode(path) is not None


def is_our_mask(path: Path) -> bool:
    return _signed_mode(path) in ("L", "P")


def _signed_mode(path: Path) -> str | None:
    try:
        with PngImageFile(path) as picture:  # reads only the header, whatever the size
            return picture.mode if picture.info.get("Software") == SIGNATURE else None
    except (OSError, SyntaxError, ValueError):
        return None
