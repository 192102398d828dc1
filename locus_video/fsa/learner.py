"""Learns an FSA class from photos or frames."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from locus_video.features.looks import Eye
from locus_video.fsa.chain import Picture
from locus_video.fsa.em import fit
from locus_video.fsa.finder import FactoredFinder
from locus_video.fsa.model import FactoredModel
from locus_video.fsa.placing import Placed
from locus_video.fsa.recipe import ALIGNED, Recipe, recipe_for
from locus_video.fsa.start import central_odds, central_presence, compact_parts, first_layers
from locus_video.fsa.vocabulary import Vocabulary
from locus_video.geometry import fit_pixels, size_of
from locus_video.learning.photos.finder import ClassFinder
from locus_video.learning.photos.learner import learn_class
from locus_video.learning.photos.records import Example, Finding, NothingFound
from locus_video.model.class_model import ClassModel
from locus_video.model.pose import BLOCK
from locus_video.records import Floats, Size
from locus_video.settings import Settings
from locus_video.stages import side_by_side

PICTURES_PER_DIMENSION = 3
MOST_ELONGATED = 8.0
GUIDING, FITTING = 0.8, 0.7  # the share of all the work, and that of the rest


def learn_factors(
    examples: Iterable[Example],
    eye: Eye,
    settings: Settings | None = None,
    parts: int = 0,
    progress: Callable[[float], None] = lambda share: None,
) -> tuple[FactoredModel, list[Finding]]:
    """The class that `examples` share, and what it finds in each. Raises NothingFound.

    With `parts` of 0, the recipe chooses. `progress` is told the share of the work that is done.
    """
    examples, settings = list(examples), settings or Settings()
    if settings.plain:
        return _learn(examples, [None] * len(examples), None, eye, parts, progress)
    guide, guesses = learn_class(
        examples, eye, settings, parts or ALIGNED.parts, lambda share: progress(GUIDING * share)
    )
    return _learn(
        examples, guesses, guide, eye, parts, lambda s: progress(GUIDING + (1 - GUIDING) * s)
    )


def learn_sequence(
    frames: Sequence[Example], studied: Sequence[Example], eye: Eye
) -> FactoredModel:
    """From `frames` with masks, in order. LOCUS learns from those `studied`, and poses them all."""
    guide, _ = learn_class(studied, eye, parts=ALIGNED.parts)
    guesses = list(side_by_side(ClassFinder.for_masks(guide).find, frames))
    return _learn(frames, guesses, guide, eye, 0, lambda share: None)[0].as_sequence()


def _learn(
    examples: Sequence[Example],
    guesses: Sequence[Finding | None],
    guide: ClassModel | None,
    eye: Eye,
    parts: int,
    progress: Callable[[float], None],
) -> tuple[FactoredModel, list[Finding]]:
    supervised = any(example.mask is not None for example in examples)
    recipe = recipe_for(guide is not None, supervised)
    size = _grid_size(examples, guide, recipe)
    placed = _teachers(examples, guesses, size)
    dimensions = min(recipe.dimensions, max(2, len(placed) // PICTURES_PER_DIMENSION))
    vocabulary = Vocabulary.fit([each.view for each in placed], eye.features, recipe.words)
    pictures = list(side_by_side(lambda p: p.picture(vocabulary.words(p.view), size), placed))
    known = [p for p, each in zip(pictures, placed, strict=True) if guide or each.is_told]
    if not known:
        pictures = [replace(picture, evidence=central_odds(size).ravel()) for picture in pictures]
    shapes, histograms = fit(
        pictures,
        _start(known, guide, parts or recipe.parts, size),
        replace(recipe, dimensions=dimensions),
        lambda share: progress(FITTING * share),
    )

    model = FactoredModel(shapes, histograms, vocabulary, guide, np.empty(0), supervised)
    finder = FactoredFinder(model, eye)
    pairs = zip(examples, guesses, strict=True)
    findings = list(side_by_side(lambda pair: finder.conclude(*pair), pairs))
    latents = [finding.latent for finding in findings if finding.latent is not None]
    if not latents:
        raise NothingFound
    progress(1.0)
    return replace(model, latents=np.array(latents, np.float32)), findings


def _grid_size(examples: Sequence[Example], guide: ClassModel | None, recipe: Recipe) -> Size:
    """Shaped like LOCUS's grid or, without one, like the usual photo."""
    sizes = [size_of(guide.sums)] if guide else [size_of(example.image) for example in examples]
    aspect = np.clip(np.median([w / h for w, h in sizes]), 1 / MOST_ELONGATED, MOST_ELONGATED)
    across, down = fit_pixels((float(aspect), 1), recipe.grid_pixels / BLOCK**2, np.inf)
    return BLOCK * across, BLOCK * down


def _teachers(
    examples: Sequence[Example], guesses: Sequence[Finding | None], size: Size
) -> list[Placed]:
    """The pictures to learn from. Those that LOCUS doubts would spoil the shapes."""
    placed = []
    least = "ok" if any(guess and guess.status == "ok" for guess in guesses) else "uncertain"
    for example, guess in zip(examples, guesses, strict=True):
        if guess is None:
            placed.append(Placed.stretched(example, size))
        elif guess.status == least and (found := Placed.guided(example, guess)):
            placed.append(found)
    if not placed:
        raise NothingFound
    return placed


def _start(known: Sequence[Picture], guide: ClassModel | None, parts: int, size: Size) -> Floats:
    """The mean of the `known` masks, or without any a blob in the middle, divided into parts."""
    presence = central_presence(size)
    if known:
        presence = np.mean([each.evidence > 0 for each in known], axis=0).reshape(presence.shape)
    if not presence.any():
        raise NothingFound
    if guide and guide.parts:
        return first_layers(presence, cv2.resize(guide.parts.index, size).transpose(2, 0, 1))
    return first_layers(presence, compact_parts(presence, parts))
