"""Tells a camera, a pipe or a network stream from a file."""

import os
import re
import stat
from dataclasses import dataclass
from pathlib import Path

CAMERA_FORMATS = {"v4l2", "avfoundation", "dshow"}  # FFmpeg's for Linux, macOS and Windows
BROADCAST_SCHEMES = {"rtp", "rtsp", "rtsps", "srt", "udp"}
SCHEMES = BROADCAST_SCHEMES | {"http", "https", "rtmp", "rtmps", "tcp"}


@dataclass(frozen=True)
class Address:
    """FFmpeg opens `target`. `name` is for messages, and `path` is what no output may replace."""

    name: str
    target: str | Path
    path: Path | None = None
    camera: str | None = None
    is_network: bool = False
    is_real_time: bool = False


def address_of(input: str | os.PathLike[str]) -> Address | None:
    """None for a file or a folder, which can be read again."""
    text = os.fspath(input)
    if input in ("-", "pipe:", "pipe:0"):
        return Address("standard input", "pipe:0", Path("/dev/stdin"))
    try:
        mode = Path(text).stat().st_mode
    except OSError:
        return _named_address(text)
    if stat.S_ISCHR(mode) and os.path.realpath(text).startswith("/dev/video"):
        return Address(text, text, camera="v4l2", is_real_time=True)
    return (
        None if stat.S_ISREG(mode) or stat.S_ISDIR(mode) else Address(text, Path(text), Path(text))
    )


def _named_address(text: str) -> Address | None:
    scheme, _, rest = text.partition(":")
    if scheme in CAMERA_FORMATS:
        return Address(text, rest, camera=scheme, is_real_time=True)
    if scheme in SCHEMES and rest.startswith("//"):
        # Messages and reports get passed on, so passwords and tokens stay out of them.
        name = re.sub(r"//[^/]*@", "//", text, count=1).partition("?")[0]
        return Address(name, text, is_network=True, is_real_time=scheme in BROADCAST_SCHEMES)
    return None
