"""The E-step for one picture: block Gibbs over its latent vector, layers and appearance classes."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from locus_video.fsa.histograms import Histograms
from locus_video.fsa.recipe import Recipe
from locus_video.fsa.shapes import Shapes
from locus_video.fsa.slice_sampler import slice_samples
from locus_video.kernels.factored import draw_counts, layer_shares, log_likelihood
from locus_video.kernels.logistic import sigmoid
from locus_video.records import Floats, Image

UNSEEN = 255  # the word of a place that lies outside its photo
SUREST = 12.0  # log-odds
WRONG_HINT = 0.1  # the likelihood of a hint under another part than its own


@dataclass(frozen=True)
class Picture:
    """Each place's `words`, and what is known of it from outside the model, as flat rows.

    `evidence` is the log-odds of object. `hints` are likely parts, from 1; 0 is no hint.
    """

    words: Image
    evidence: Floats
    hints: Image | None = None


def hint_likes(hints: Image, parts: int) -> Floats:
    """(parts, ...): the likelihood of the `hints` under each part."""
    table = np.where(np.eye(parts, parts + 1, 1), 1, WRONG_HINT).astype(np.float32)
    table[:, 0] = 1
    return table.take(hints, axis=1)


class Chain:
    """`shares` (layers, pixels) and `memberships` (layers, classes) are the last conditionals.

    `counts` (layers, words) are of the layers last drawn, and `palettes` (layers, words) are the
    layers' histograms in this picture.
    """

    memberships: Floats
    palettes: Floats

    def __init__(self, picture: Picture, shapes: Shapes, recipe: Recipe, seed: int) -> None:
        """Start from the layers that the mean shape and the evidence suggest."""
        self._words, self._recipe = picture.words, recipe
        self._random = np.random.default_rng(seed)
        odds = picture.evidence.clip(-SUREST, SUREST).astype(np.float32)
        self._told = np.repeat([sigmoid(-odds), sigmoid(odds)], (1, shapes.parts), axis=0)
        if picture.hints is not None:
            self._told[1:] *= hint_likes(picture.hints, shapes.parts)
        self.latent: Floats = np.zeros(shapes.dimensions)
        self.shares = layer_shares(shapes.flat, self.latent, self._told)
        self._draw_layers()

    def step(self, shapes: Shapes, histograms: Histograms, heat: float = 1.0) -> Floats:
        """Draw classes, then the latent vector, then layers. Returns the latent vectors visited.

        The layers are summed out of the latent vector's step, or they would hold it still.
        """
        self._draw_classes(histograms)
        likes, some = self._likes(), np.s_[..., :: self._recipe.thinning]
        weights, few = np.ascontiguousarray(shapes.flat[some]), np.ascontiguousarray(likes[some])
        worth = self._recipe.independent / few.shape[1] / heat
        samples = slice_samples(
            self.latent, lambda latent: worth * log_likelihood(weights, latent, few), self._random
        )
        visited = np.array(list(islice(samples, self._recipe.slices)))
        self.latent = visited[-1]
        self.shares = layer_shares(shapes.flat, self.latent, likes)
        self._draw_layers()
        return visited

    def _likes(self) -> Floats:
        """Each pixel's likelihood in each layer, evidence included."""
        table = np.ones((len(self.palettes), UNSEEN + 1), np.float32)
        table[:, : self.palettes.shape[1]] = self.palettes**self._recipe.colour
        return np.asarray(table.take(self._words, axis=1) * self._told)

    def _draw_classes(self, histograms: Histograms) -> None:
        recipe = self._recipe
        self.memberships = histograms.posterior(self.counts * recipe.class_worth / len(self._words))
        usual = histograms.drawn(self.memberships, self._random)
        own = (self.counts + usual) / (self.counts.sum(axis=1, keepdims=True) + 1)
        self.palettes = (1 - recipe.own_share) * usual + recipe.own_share * own

    def _draw_layers(self) -> None:
        draws = self._random.random(len(self._words), np.float32)
        self.counts = draw_counts(self.shares, draws, self._words, self._recipe.words)
