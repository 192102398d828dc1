"""Opens a file with FFmpeg."""

from pathlib import Path

import av
from av.container import InputContainer


def open_container(path: Path) -> InputContainer:
    # A relative name with a colon would be taken for a protocol.
    return av.open(str(path.resolve()))
