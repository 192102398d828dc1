"""File names as text."""

import os


def printable(name: str) -> str:
    """Bytes of a file's name that are not UTF-8 become escapes."""
    return os.fsencode(name).decode(errors="backslashreplace")
