"""Checks what a caller says about the objects, and reads the files that say it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal

from locus_video.api.options import PathName, require
from locus_video.errors import LocusError
from locus_video.learning.video.guidance import Guidance, Hint
from locus_video.media.masks import read_mask
from locus_video.media.source import Source
from locus_video.model.class_model import ClassModel
from locus_video.records import MOST_LABELS, Mask, Size
from locus_video.settings import Settings

# Each is a frame's number, then the place, then perhaps an object's number.
BoxHint = tuple[int, float, float, float, float] | tuple[int, float, float, float, float, int]
PointHint = tuple[int, float, float] | tuple[int, float, float, int]
MaskHint = tuple[int, PathName] | tuple[int, PathName, int]
Objects = int | Literal["all"] | None

MOST_HINTED_FRAMES = 100


@dataclass(frozen=True)
class Advice:
    """The options that guide the learner, as the caller gave them."""

    objects: Objects = None
    region: PathName | None = None
    model: PathName | None = None
    box: Sequence[BoxHint] = ()
    point: Sequence[PointHint] = ()
    not_: Sequence[PointHint] = ()
    mask: Sequence[MaskHint] = ()

    def __post_init__(self) -> None:
        counted = isinstance(self.objects, int) and 1 <= self.objects <= MOST_LABELS
        require(
            counted or self.objects in (None, "all"),
            f"--objects must be all or from 1 to {MOST_LABELS}, not {self.objects}.",
        )
        require(
            self.objects is None or not (self.box or self.point or self.mask),
            "Hints choose the objects, so leave out --objects.",
        )
        for name, length in (("box", 5), ("point", 3), ("not_", 3), ("mask", 2)):
            for hint in getattr(self, name):
                _check_form(name.rstrip("_"), hint, length)
        require("" not in (self.region, self.model), "A file name is empty.")

    def __bool__(self) -> bool:
        return any(vars(self).values())

    @property
    def files(self) -> list[Path]:
        names = self.region, self.model, *(hint[1] for hint in self.mask)
        return [Path(name) for name in names if name]

    def read(self, settings: Settings, size: Size) -> tuple[Settings, Guidance]:
        """For a video of `size`. A model brings the features that it was learned with."""
        hints = [_box_hint(size, *hint) for hint in self.box]
        hints += [_point_hint("--point", size, *hint) for hint in self.point]
        hints += [_point_hint("--not", size, *hint[:3], 0) for hint in self.not_]
        require(
            len({*(hint.frame for hint in hints), *(h[0] for h in self.mask)})
            <= MOST_HINTED_FRAMES,
            f"Hints may be about {MOST_HINTED_FRAMES} frames at most. For masks of every frame, "
            "use --from-masks.",
        )
        hints += [Hint(h[0], (*h, 1)[2], mask=_marked(Path(h[1]), size)) for h in self.mask]
        region = None if self.region is None else _marked(Path(self.region), size)
        appearance = None
        if self.model is not None:
            model = ClassModel.load(Path(self.model))
            require(
                settings.features in ("auto", model.features),
                f"{self.model} was learned with --features {model.features}, not "
                f"{settings.features}. Leave out --features.",
            )
            settings, appearance = replace(settings, features=model.features), model.appearance
        return settings, Guidance(self.objects, region, appearance, hints)


def refuse_missing(frames: set[int], source: Source) -> None:
    require(
        not frames,
        f"A hint is about frame {min(frames, default=0)}, which is not among the frames of "
        f"{source.name} that are read. Frames count from 0 as in the source, also after --start.",
    )


def _check_form(name: str, hint: Any, length: int) -> None:
    require(
        isinstance(hint, tuple | list) and length <= len(hint) <= length + 1,
        f"Each {name} hint is a tuple of a frame and a place, not {hint!r}.",
    )
    require(
        name != "not" or len(hint) == length,
        "--not marks the background, so leave out the object's number.",
    )
    frame, number = hint[0], (*hint, 1)[length]
    require(isinstance(frame, Integral) and int(frame) >= 0, f"--{name}: {frame!r} is not a frame.")
    require(
        isinstance(number, Integral) and 1 <= int(number) <= MOST_LABELS,
        f"--{name}: objects are numbered from 1 to {MOST_LABELS}, not {number!r}.",
    )
    require(
        name == "mask" or all(isinstance(v, Real) and math.isfinite(v) for v in hint[1:length]),
        f"--{name}: {hint[1:length]!r} are not pixel coordinates.",
    )


def _box_hint(
    size: Size, frame: int, x: float, y: float, width: float, height: float, number: int = 1
) -> Hint:
    require(
        width >= 1
        and height >= 1
        and min(x, y) >= 0
        and x + width <= size[0]
        and y + height <= size[1],
        f"--box {frame}:{x:g},{y:g},{width:g},{height:g} is not a box inside the "
        f"{size[0]}x{size[1]} picture. Give left, top, width and height in pixels.",
    )
    box = x / size[0], y / size[1], (x + width) / size[0], (y + height) / size[1]
    return Hint(frame, number, box=box)


def _point_hint(option: str, size: Size, frame: int, x: float, y: float, number: int = 1) -> Hint:
    require(
        0 <= x < size[0] and 0 <= y < size[1],
        f"{option} {frame}:{x:g},{y:g} is outside the {size[0]}x{size[1]} picture.",
    )
    return Hint(frame, number, point=((x + 0.5) / size[0], (y + 0.5) / size[1]))


def _marked(path: Path, size: Size) -> Mask:
    mask = read_mask(path, size) > 0
    if not mask.any():
        raise LocusError(f"{path} marks nothing. Paint the place white on black.")
    return mask
