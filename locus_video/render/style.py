"""What a caller can choose about the picture."""

from dataclasses import dataclass
from typing import Literal, get_args

ViewName = Literal["layers", "overlay", "object", "background", "mask", "blur"]
VIEWS: tuple[ViewName, ...] = get_args(ViewName)
VIEWS_WITH_BACKDROP: tuple[ViewName, ...] = ("layers", "object")
DEFAULT_BACKDROP = "gray"


@dataclass(frozen=True)
class Style:
    """`size` is that of one pane; `grow` is in the source's pixels.

    A `planar` style is for an encoder of 4:2:0, and has even sides.
    """

    view: ViewName
    size: tuple[int, int]
    grow: int = 0
    has_alpha: bool = False
    grid: bool = False
    live: bool = False
    planar: bool = False
