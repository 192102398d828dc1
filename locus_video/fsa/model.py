"""A class learned by FSA, and its arrays in the model file."""

from dataclasses import dataclass, replace

import numpy as np

from locus_video.fsa.axes import by_cycle
from locus_video.fsa.chain import UNSEEN
from locus_video.fsa.histograms import Histograms
from locus_video.fsa.recipe import Recipe, recipe_for
from locus_video.fsa.shapes import Shapes
from locus_video.fsa.vocabulary import Vocabulary, depth_of
from locus_video.model.class_model import LONGEST_SIDE, ClassModel
from locus_video.model.file import DamagedModel, ModelFile
from locus_video.model.palette import Palette
from locus_video.model.pose import BLOCK
from locus_video.records import Floats, Size
from locus_video.settings import MOST_PARTS

MOST_DIMENSIONS, MOST_CLASSES, MOST_PICTURES = 32, 64, 10_000
SHARES = 1e-9, 1.0


@dataclass(frozen=True)
class FactoredModel:
    """`guide` is the LOCUS class that finds T, a first mask and parts; the plain model has none.

    `latents` (n, dimensions) are of the pictures that it was learned from, which may be a video's
    frames, `in_sequence`. It is `supervised` if any had a true mask.
    """

    shapes: Shapes
    histograms: Histograms
    vocabulary: Vocabulary
    guide: ClassModel | None
    latents: Floats
    supervised: bool
    in_sequence: bool = False

    @property
    def recipe(self) -> Recipe:
        recipe = recipe_for(bool(self.guide), self.supervised)
        return replace(recipe, words=len(self.vocabulary.means))

    @property
    def pose_size(self) -> Size:
        """That of the canonical grid, over which the shapes' own grid is stretched."""
        return self.guide.sums.shape[1::-1] if self.guide else self.shapes.size

    def as_sequence(self) -> "FactoredModel":
        """For pictures that are frames in order: with their loop in the first two dimensions."""
        axes = by_cycle(self.shapes, self.latents).astype(np.float32)
        shapes = self.shapes.rebased(np.zeros(len(axes)), axes)
        return replace(self, shapes=shapes, latents=self.latents @ axes, in_sequence=True)

    def to_file(self) -> ModelFile:
        arrays = {
            "logits": self.shapes.weights,
            "class_chances": self.histograms.chances,
            "class_words": self.histograms.words,
            "word_means": self.vocabulary.means,
            "word_whitening": self.vocabulary.palette.whiten,
            "latents": self.latents,
            "supervised": np.array(self.supervised, np.float32),
            "in_sequence": np.array(self.in_sequence, np.float32),
        }
        guiding = self.guide.to_file().arrays if self.guide else {}
        return ModelFile("fsa", self.vocabulary.features, {**guiding, **arrays})

    @classmethod
    def from_file(cls, file: ModelFile) -> "FactoredModel":
        """Raises DamagedModel."""
        guide = ClassModel.from_file(file) if {"object", "part_index"} & {*file.arrays} else None
        shapes = _checked_shapes(file)
        if not guide and (file.features == "dino" or any(side % BLOCK for side in shapes.size)):
            raise DamagedModel("object")
        if guide and not (guide.parts and guide.parts.index.shape[2] == shapes.parts):
            raise DamagedModel("part_index")
        chances = file.array("class_chances", 1 + shapes.parts, None, within=SHARES)
        words = file.array("class_words", *chances.shape, None, within=SHARES)
        latents = file.array("latents", None, shapes.dimensions)
        (classes, count), depth = words.shape[1:], depth_of(file.features)
        palette = Palette(
            file.array("word_means", count, depth),
            file.array("word_whitening", count, depth, depth),
        )
        if not (
            1 <= classes <= MOST_CLASSES
            and 1 <= count <= UNSEEN
            and 1 <= len(latents) <= MOST_PICTURES
            and (palette.whiten.diagonal(0, 1, 2) > 0).all()
        ):
            raise DamagedModel("class_words")
        flags = (bool(file.array(name, within=(0, 1))) for name in ("supervised", "in_sequence"))
        vocabulary = Vocabulary(file.features, palette)
        return cls(shapes, Histograms(chances, words), vocabulary, guide, latents, *flags)


def _checked_shapes(file: ModelFile) -> Shapes:
    shapes = Shapes(file.array("logits", None, None, None, None))
    if not (
        2 <= shapes.dimensions <= MOST_DIMENSIONS
        and 1 <= shapes.parts <= MOST_PARTS
        and all(BLOCK <= side <= LONGEST_SIDE for side in shapes.size)
    ):
        raise DamagedModel("logits")
    return shapes
