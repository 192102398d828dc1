"""Finds a fixed FSA class in one photo."""

from dataclasses import replace

import cv2
import numpy as np

from locus_video.features.looks import Eye
from locus_video.fsa.chain import hint_likes
from locus_video.fsa.em import explain
from locus_video.fsa.model import FactoredModel
from locus_video.fsa.placing import Placed
from locus_video.fsa.recipe import Recipe
from locus_video.inference.cut import cut
from locus_video.inference.outline import Piece
from locus_video.kernels.logistic import sigmoid
from locus_video.learning.photos.finder import ClassFinder
from locus_video.learning.photos.records import Example, Finding, Status
from locus_video.records import Floats, Image
from locus_video.settings import Settings

SAY, LIMIT = 0.6, 4.0  # the weight of FSA's log-odds beside LOCUS's, and their cap
SMOOTHNESS = 3.0
PART_BLUR = 1.5  # pixels; parts have no MRF, so their evidence is pooled instead
SURE = 0.75  # the mean probability within a plain mask that is not flagged


class FactoredFinder:
    def __init__(self, model: FactoredModel, eye: Eye, settings: Settings | None = None) -> None:
        self._model = model
        self._guide = ClassFinder(model.guide, eye, settings) if model.guide else None

    def find(self, example: Example) -> Finding:
        return self.conclude(example, self._guide.find(example) if self._guide else None)

    def score(self, example: Example) -> float:
        """LOCUS's score or, for the plain model, the log-likelihood of a mean pixel."""
        if self._guide:
            return self._guide.score(example)
        placed = Placed.stretched(Example(example.image), self._model.pose_size)
        # Histograms that adapt to the photo would explain it under any class.
        joint, _ = self._explained(placed, replace(self._model.recipe, own_share=0.0, colour=1.0))
        density = self._model.vocabulary.log_density(placed.view)
        return float(np.log(joint.sum(axis=0)).mean()) + density

    def conclude(self, example: Example, guess: Finding | None) -> Finding:
        """The finding, given LOCUS's `guess`, which the plain model does without."""
        if guess is None:
            return self._plainly(Placed.stretched(example, self._model.pose_size))
        if (placed := Placed.guided(example, guess)) is None:
            return guess
        joint, latent = self._explained(placed, self._model.recipe)
        odds = placed.evidence + SAY * _object_odds(joint).clip(-LIMIT, LIMIT)
        found = cut(odds, placed.view.lab, SMOOTHNESS)
        piece = Piece(placed.view, found.mask.view(np.uint8), found.probability)
        if placed.hints is not None:
            joint[1:] *= hint_likes(placed.hints, len(joint) - 1)
        return replace(guess, piece=piece, parts=_part_map(joint), latent=latent)

    def _plainly(self, placed: Placed) -> Finding:
        """Each pixel on its own, as in the slides."""
        joint, latent = self._explained(placed, self._model.recipe)
        probability = sigmoid(placed.evidence if placed.is_told else _object_odds(joint))
        mask = probability > 0.5
        piece = Piece(placed.view, mask.view(np.uint8), probability)
        if not mask.any():
            return Finding(piece, None, 0.0, "absent")
        sure = float(probability[mask].mean())
        status: Status = "ok" if sure >= SURE else "uncertain"
        return Finding(piece, placed.pose, 2 * sure - 1, status, _part_map(joint), latent)

    def _explained(self, placed: Placed, recipe: Recipe) -> tuple[Floats, Floats]:
        """p(layer, word) on the view (layers, rows, columns), and the latent vector."""
        model, words = self._model, self._model.vocabulary.words(placed.view)
        picture = placed.picture(words, model.shapes.size)
        found = explain(picture, model.shapes, model.histograms, recipe)
        likes = (found.palettes**recipe.colour).astype(np.float32).take(words, axis=1)
        return placed.lay(model.shapes.shares(found.latent)) * likes, found.latent


def _object_odds(joint: Floats) -> Floats:
    return np.asarray(np.log(joint[1:].sum(axis=0)) - np.log(joint[0]))


def _part_map(joint: Floats) -> Image | None:
    if len(joint) == 2:
        return None
    pooled = [cv2.GaussianBlur(np.log(part), (0, 0), PART_BLUR) for part in joint[1:]]
    return (np.argmax(pooled, axis=0) + 1).astype(np.uint8)
