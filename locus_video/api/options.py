"""Checks on the options of a call, before any file is touched."""

import os

from locus_video.errors import LocusError

PathName = str | os.PathLike[str]
DEFAULT_QUALITY = 60


class OptionError(LocusError, ValueError):
    """The call itself is wrong, whatever the files hold."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise OptionError(message)
