"""Checks on the options of a call, before any file is touched."""

import os
from collections.abc import Callable, Collection

from locus_video.errors import LocusError
from locus_video.render.style import VIEWS, VIEWS_WITH_BACKDROP, ViewName
from locus_video.settings import METHODS, Features, Method, Settings, Term

PathName = str | os.PathLike[str]
Progress = Callable[[int, int | None], None]
DEFAULT_QUALITY = 60
MOST_GROWTH = 500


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


def check_style(
    view: ViewName, background: PathName | None, quality: int, grow: int, grid: bool
) -> None:
    require(view in VIEWS, f"--view must be one of {', '.join(VIEWS)}, not {view!r}.")
    require(
        background is None or view in VIEWS_WITH_BACKDROP,
        f"--view {view} shows no --background. Use --view {' or '.join(VIEWS_WITH_BACKDROP)}.",
    )
    require(not grid or view == "overlay", "--grid is drawn by --view overlay. Add that.")
    require(1 <= quality <= 100, f"--quality must be from 1 to 100, not {quality}.")
    require(0 <= grow <= MOST_GROWTH, f"--grow must be from 0 to {MOST_GROWTH}, not {grow}.")


def check_learning(
    is_advised: bool,
    from_masks: PathName | None,
    grid: bool,
    save_model: PathName | None,
    method: Method,
) -> None:
    require(not (grid and from_masks), "--grid shows what was learned, so leave out --from-masks.")
    require(
        not (from_masks and (is_advised or save_model)),
        "--from-masks learns nothing, so leave out hints, --objects, --region and models.",
    )
    require(method in METHODS, f"--method must be {' or '.join(METHODS)}: {method}")
    require(method == "locus" or save_model, "--method is that of --save-model. Add that.")
