"""Learning by Monte Carlo EM, and inference under a fixed model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from locus_video.fsa.axes import by_outline, standardised
from locus_video.fsa.chain import Chain, Picture
from locus_video.fsa.histograms import Histograms
from locus_video.fsa.recipe import Recipe
from locus_video.fsa.shape_fit import ShapeFit
from locus_video.fsa.shapes import Shapes
from locus_video.fsa.start import first_latents, first_memberships
from locus_video.records import Floats

FIRST_CLIMBS = 30
HOTTEST = 10.0


@dataclass(frozen=True)
class Explanation:
    """Posterior means: a picture's `latent` vector, and its layers' `palettes` (layers, words)."""

    latent: Floats
    palettes: Floats


def fit(
    pictures: Sequence[Picture],
    start: Floats,
    recipe: Recipe,
    progress: Callable[[float], None] = lambda share: None,
) -> tuple[Shapes, Histograms]:
    """`start` (1 + parts, rows, columns) is a first belief in where each layer lies."""
    weights = np.zeros((1 + recipe.dimensions, *start[1:].shape), np.float32)
    weights[0] = np.log(start[1:] / start[0])
    shapes = Shapes(weights)
    chains = [Chain(picture, shapes, recipe, seed) for seed, picture in enumerate(pictures)]
    counts = np.array([chain.counts for chain in chains])
    histograms = Histograms.fit(counts, first_memberships(counts, recipe.classes))
    for turn in range(recipe.rounds):
        for chain in chains:
            chain.step(shapes, histograms)
        shares = np.array([chain.shares for chain in chains])
        latents = np.array([chain.latent for chain in chains])
        if not turn:  # without factors, the chains have drawn only from the prior
            latents = first_latents(shares[:, 0].reshape(-1, *start.shape[1:]), recipe.dimensions)
        climbs = recipe.climbs if turn else FIRST_CLIMBS
        shapes = ShapeFit(latents, shares, recipe.ridge, recipe.smoothness).climb(shapes, climbs)
        shapes, latents = standardised(shapes, latents)
        for chain, latent in zip(chains, latents, strict=True):
            chain.latent = latent
        histograms = Histograms.fit(
            np.array([chain.counts for chain in chains]),
            np.array([chain.memberships for chain in chains]),
        )
        progress((turn + 1) / recipe.rounds)
    return shapes.rebased(np.zeros(shapes.dimensions), by_outline(shapes)), histograms


def explain(
    picture: Picture, shapes: Shapes, histograms: Histograms, recipe: Recipe
) -> Explanation:
    """Cool a chain from the mean shape for half of its steps, and average the other half."""
    chain = Chain(picture, shapes, recipe, seed=0)
    for heat in np.geomspace(HOTTEST, 1, recipe.steps // 2):
        chain.step(shapes, histograms, heat)
    latents, palettes = [], []
    for _ in range(recipe.steps // 2):
        latents.append(chain.step(shapes, histograms))
        palettes.append(chain.palettes)
    return Explanation(np.mean(latents, axis=(0, 1)), np.mean(palettes, axis=0))
