"""A learned class: all that is shared between its pictures."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from locus_video.errors import LocusError
from locus_video.features.looks import token_depth
from locus_video.model.appearance import Appearance
from locus_video.model.file import DamagedModel, ModelFile, damaged
from locus_video.model.layout import SCALES, Layout
from locus_video.model.parts import Parts
from locus_video.model.pose import BLOCK
from locus_video.model.shape import INSIDE, SEEN
from locus_video.model.signature import PALETTES_DEPTH, Signature
from locus_video.records import Floats
from locus_video.settings import MOST_PARTS, Features

LONGEST_SIDE = 512  # of a grid


@dataclass(frozen=True)
class ClassModel:
    """`sums` (rows, columns, 4) are the object's shape and edges on the canonical grid.

    `background` is the same for the other layer, on a grid that spans any picture. Only weak
    features need a `layout`.
    """

    features: Features
    appearance: Appearance
    sums: Floats
    background: Floats
    signature: Signature
    layout: Layout | None = None
    parts: Parts | None = None

    def to_file(self) -> ModelFile:
        arrays = {
            "appearance": self.appearance.weights,
            "object": self.sums,
            "background": self.background,
            "signature": self.signature.direction,
            "usual_likeness": np.array(self.signature.usual),
        }
        if self.layout:
            arrays |= {"layout": self.layout.mean, "usual_scale": np.array(self.layout.scale)}
        if self.parts:
            arrays |= {"part_index": self.parts.index, "part_tokens": self.parts.tokens}
        return ModelFile("locus", self.features, {n: a.astype("<f4") for n, a in arrays.items()})

    @classmethod
    def from_file(cls, file: ModelFile) -> "ClassModel":
        """Raises DamagedModel."""
        sums = _checked_sums(file, "object")
        (rows, columns), depth = sums.shape[:2], token_depth(file.features)
        if rows % BLOCK or columns % BLOCK or not sums[..., INSIDE].any():
            raise DamagedModel("object")
        layout = parts = None
        if file.features != "dino":
            scale = float(file.array("usual_scale", within=SCALES))
            layout = Layout(file.array("layout", rows, columns, 4), scale)
        if "part_index" in file.arrays:
            index = file.array("part_index", rows, columns, None, within=(0, 1))
            if not 2 <= index.shape[2] <= MOST_PARTS:
                raise DamagedModel("part_index")
            parts = Parts(index, file.array("part_tokens", index.shape[2], depth))
        usual = float(file.array("usual_likeness", within=(0.01, 1)))
        return cls(
            file.features,
            Appearance(file.array("appearance", depth + 1)),
            sums,
            _checked_sums(file, "background"),
            Signature(file.array("signature", PALETTES_DEPTH if layout else depth), usual),
            layout,
            parts,
        )

    @classmethod
    def load(cls, path: Path) -> "ClassModel":
        file = ModelFile.read(path)
        if file.method == "fsa" and "object" not in file.arrays:  # else it holds a class too
            raise LocusError(
                f"The model {path} is for photos only. Learn it again without --plain."
            )
        try:
            return cls.from_file(file)
        except DamagedModel as error:
            raise damaged(path) from error


def _checked_sums(file: ModelFile, name: str) -> Floats:
    """Each channel is the one before times a share, and their squares obey Cauchy-Schwarz."""
    sums = file.array(name, None, None, 4)
    if not all(2 * BLOCK <= side <= LONGEST_SIDE for side in sums.shape[:2]):
        raise DamagedModel(name)
    slack = 1e-3 * (1 + sums[..., SEEN])
    inside, edges, squares = sums[..., INSIDE:].transpose(2, 0, 1)
    if (
        sums.min() < 0
        or (np.diff(sums, axis=2) > slack[..., None]).any()
        or (edges * edges > (inside + slack) * (squares + slack)).any()
    ):
        raise DamagedModel(name)
    return sums
