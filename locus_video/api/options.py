"""Checks on the options of a call, before any file is touched."""

import os
from collections.abc import Callable, Collection

from locus_video.errors import LocusError
from locus_video.settings import Features, Settings, Term

PathName = str | os.PathLike[str]
Progress = Callable[[int, int | None], None]
DEFAULT_QUALITY = 60


class OptionError(LocusError, ValueError):
    """The call itself is wrong, whatever the files hold."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise OptionError(message)


def checked_settings(
    features: Features, without: Collection[Term] = (), live: bool = False
) -> Settings:
    try:
        return Settings(features, frozenset(without), live=live)
    except ValueError as error:
        raise OptionError(str(error)) from None
