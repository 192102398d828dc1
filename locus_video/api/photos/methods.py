"""The one place that chooses between methods. All else about photos is the same for each."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from locus_video.errors import LocusError
from locus_video.features.looks import Eye
from locus_video.learning.photos.finder import ClassFinder
from locus_video.learning.photos.learner import learn_class
from locus_video.learning.photos.records import Example, Finder, Finding, Portrait
from locus_video.model.class_model import ClassModel
from locus_video.model.file import DamagedModel, ModelFile, damaged
from locus_video.model.shape import EDGE, INSIDE, SEEN, mean_of
from locus_video.settings import Method, Settings

Share = Callable[[float], None]


@dataclass(frozen=True)
class Learned:
    """A class of any method. The `finder` needs an eye with the file's features."""

    file: ModelFile
    portrait: Portrait
    finder: Callable[[Eye, Settings], Finder]


@dataclass(frozen=True)
class Way:
    """`learn` takes the number of parts, and reports the share of its work that is done.

    `open` raises DamagedModel.
    """

    learn: Callable[[Iterable[Example], Eye, Settings, int, Share], tuple[ModelFile, list[Finding]]]
    open: Callable[[ModelFile], Learned]


def load(path: Path) -> Learned:
    file = ModelFile.read(path)
    if file.method not in WAYS:
        raise LocusError(f"The model {path} was made by a newer locus-video. Upgrade to use it.")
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


WAYS: dict[Method, Way] = {"locus": Way(_learn_locus, _open_locus)}
