"""EM on pictures drawn from a known model: a body whose size varies, and a limb that slides."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from locus_video.fsa.chain import SUREST, Picture
from locus_video.fsa.em import explain, fit
from locus_video.fsa.histograms import Histograms
from locus_video.fsa.recipe import PLAIN
from locus_video.fsa.shapes import Shapes
from locus_video.fsa.start import central_presence, compact_parts, first_layers
from locus_video.records import Floats

SIDE, WORDS = 24, 12
# Nothing adapted or tempered, as in the slides.
RECIPE = replace(
    PLAIN,
    dimensions=2,
    classes=2,
    words=WORDS,
    independent=SIDE**2,
    class_worth=SIDE**2,
    own_share=0,
    colour=1,
    ridge=0.02,
    smoothness=0.05,
    rounds=40,
)


def planted_shapes() -> Shapes:
    y, x = np.mgrid[-1 : 1 : SIDE * 1j, -1 : 1 : SIDE * 1j]
    body, limb = 6 - 22 * (x**2 + 2 * (y + 0.3) ** 2), 6 - 30 * (2 * x**2 + (y - 0.4) ** 2)
    return Shapes(np.array([[body, limb], [0 * x + 2, 0 * x], [0 * x, 15 * x]], np.float32))


SHAPES = planted_shapes()
# Each class of each layer favours two words of its own.
HISTOGRAMS = Histograms(
    np.full((3, 2), 0.5), (0.45 * np.eye(6).repeat(2, 1) + 0.1 / WORDS).reshape(3, 2, -1)
)


@dataclass(frozen=True)
class Planted:
    latent: Floats
    layers: np.ndarray
    words: np.ndarray

    def picture(self, told: bool = False) -> Picture:
        return Picture(self.words, told * np.where(self.layers, SUREST, -SUREST))


def draw(seed: int) -> Planted:
    random = np.random.default_rng(seed)

    def choose(chances: Floats) -> np.ndarray:
        return (chances.cumsum(axis=0)[:-1] <= random.random(SIDE**2)).sum(axis=0)

    latent = random.standard_normal(2)
    layers = choose(SHAPES.shares(latent).reshape(3, -1))
    words = choose(HISTOGRAMS.drawn(HISTOGRAMS.chances, random)[layers].T)
    return Planted(latent, layers, words.astype(np.uint8))


def learn(told: int) -> tuple[Shapes, Histograms]:
    presence = central_presence((SIDE, SIDE))
    upright = presence * np.exp(-(np.linspace(-2, 2, SIDE) ** 2))
    start = first_layers(presence, compact_parts(upright, 2))
    return fit([draw(seed).picture(seed < told) for seed in range(60)], start, RECIPE)


@pytest.mark.parametrize("told", [0, 10, 60], ids=["unsupervised", "semi", "supervised"])
def test_factors_parts_and_classes_are_recovered(told: int) -> None:
    shapes, histograms = learn(told)
    new = [draw(seed) for seed in range(100, 130)]
    found = np.array([explain(each.picture(), shapes, histograms, RECIPE).latent for each in new])

    # The latent space is only defined up to a turn, and parts and classes up to their order.
    truth = np.array([each.latent for each in new])
    _, residuals, *_ = np.linalg.lstsq(np.column_stack([found, np.ones(len(new))]), truth)
    assert (residuals / len(new) / truth.var(axis=0)).max() < 0.1

    ours = np.array([shapes.shares(latent).argmax(axis=0) for latent in found])
    theirs = np.array([SHAPES.shares(latent).argmax(axis=0) for latent in truth])
    for part in (theirs == 1, theirs == 2):
        overlaps = [(part & (ours == n)).sum() / (part | (ours == n)).sum() for n in (1, 2)]
        assert max(overlaps) > 0.85

    distances = np.abs(HISTOGRAMS.words.reshape(6, 1, -1) - histograms.words.reshape(6, -1))
    assert distances.sum(axis=2).min(axis=1).max() < 0.15


def test_learning_is_seeded() -> None:
    assert np.array_equal(learn(0)[0].weights, learn(0)[0].weights)
