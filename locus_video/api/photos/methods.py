"""The one place that chooses between methods. All else about photos is the same for each."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from locus_video.features.looks import Eye
from locus_video.fsa.finder import FactoredFinder
from locus_video.fsa.learner import learn_factors, learn_sequence
from locus_video.fsa.model import FactoredModel
from locus_video.fsa.space import ShapeSpace
from locus_video.learning.photos.finder import ClassFinder
from locus_video.learning.photos.learner import learn_class
from locus_video.learning.photos.records import Example, Finder, Finding, Portrait
from locus_video.model.class_model import ClassModel
from locus_video.model.file import DamagedModel, ModelFile, damaged
from locus_video.model.shape import EDGE, INSIDE, SEEN, mean_of
from locus_video.settings import Method, Settings
from locus_video.spacing import spread

Share = Callable[[float], None]

# Each costs two looks by the network, and the frames between are near copies to it. Weaker
# features are cheap, and need more frames to make the shape sure.
NETWORK_FRAMES, PLAIN_FRAMES = 8, 24


@dataclass(frozen=True)
class Learned:
    """A class of any method. The `finder` needs an eye with the file's features.

    Only FSA has a `space` of shapes, and can be `plain`.
    """

    file: ModelFile
    portrait: Portrait
    finder: Callable[[Eye, Settings], Finder]
    space: ShapeSpace | None = None
    plain: bool = False

    @property
    def method(self) -> str:
        return "plain " * self.plain + self.file.method


@dataclass(frozen=True)
class Way:
    """`learn` takes the number of parts, and reports the share of its work that is done.

    `open` raises DamagedModel. `learn_frames` wants up to so many `frames` of a video, in order.
    """

    learn: Callable[[Iterable[Example], Eye, Settings, int, Share], tuple[ModelFile, list[Finding]]]
    open: Callable[[ModelFile], Learned]
    learn_frames: Callable[[Sequence[Example], Eye], ModelFile]
    frames: int


def load(path: Path) -> Learned:
    file = ModelFile.read(path)
    try:
        return WAYS[file.method].open(file)
    except DamagedModel as error:
        raise damaged(path) from error


def _learn_locus(
    examples: Iterable[Example], eye: Eye, settings: Settings, parts: int, progress: Share
) -> tuple[ModelFile, list[Finding]]:
    model, findings = learn_class(examples, eye, settings, parts, progress)
    return model.to_file(), findings


def _open_locus(file: ModelFile) -> Learned:
    model = ClassModel.from_file(file)
    pictures = round(float(model.sums[..., SEEN].max()))
    shape, edges = mean_of(model.sums, INSIDE), mean_of(model.sums, EDGE)
    portrait = Portrait(pictures, shape, edges, model.parts.index if model.parts else None)
    return Learned(file, portrait, lambda eye, settings: ClassFinder(model, eye, settings))


def _locus_of_frames(frames: Sequence[Example], eye: Eye) -> ModelFile:
    return learn_class(_studied(frames, eye), eye)[0].to_file()


def _studied(frames: Sequence[Example], eye: Eye) -> list[Example]:
    return spread(frames, NETWORK_FRAMES if eye.features == "dino" else PLAIN_FRAMES)


def _learn_fsa(
    examples: Iterable[Example], eye: Eye, settings: Settings, parts: int, progress: Share
) -> tuple[ModelFile, list[Finding]]:
    model, findings = learn_factors(examples, eye, settings, parts, progress)
    return model.to_file(), findings


def _open_fsa(file: ModelFile) -> Learned:
    model = FactoredModel.from_file(file)
    space = ShapeSpace(model)
    layers = space.probabilities(np.zeros(space.dimensions))
    edges = mean_of(model.guide.sums, EDGE) if model.guide else None
    parts = layers[..., 1:] if space.parts > 1 else None
    portrait = Portrait(len(model.latents), 1 - layers[..., 0], edges, parts)
    return Learned(
        file,
        portrait,
        lambda eye, settings: FactoredFinder(model, eye, settings),
        space,
        plain=model.guide is None,
    )


def _fsa_of_frames(frames: Sequence[Example], eye: Eye) -> ModelFile:
    return learn_sequence(frames, _studied(frames, eye), eye).to_file()


WAYS: dict[Method, Way] = {
    "locus": Way(_learn_locus, _open_locus, _locus_of_frames, PLAIN_FRAMES),
    # A stride takes a dozen frames to show as a loop.
    "fsa": Way(_learn_fsa, _open_fsa, _fsa_of_frames, 96),
}
