"""What a caller can choose about the picture."""

from dataclasses import dataclass
from typing import Literal, get_args

View = Literal["layers", "overlay", "object", "background", "mask", "blur"]
VIEWS: tuple[View, ...] = get_args(View)
VIEWS_WITH_BACKDROP: tuple[View, ...] = ("layers", "object")
DEFAULT_BACKDROP = "gray"


@dataclass(frozen=True)
class Look:
    """`size` is that of one pane; `grow` is in the source's pixels.

    A `planar` look is for an encoder of 4:2:0, and has even sides.
    """

    view: View
    size: tuple[int, int]
    grow: int = 0
    has_alpha: bool = False
    grid: bool = False
    live: bool = False
    planar: bool = False
