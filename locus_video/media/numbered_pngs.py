"""Folders of PNGs named by frame number, each signed so that we know it again."""

import re
from pathlib import Path

import PIL.Image
from PIL.PngImagePlugin import PngInfo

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
    try:
        with PIL.Image.open(path) as picture:
            return picture.info.get("Software") == SIGNATURE
    except OSError:
        return False
