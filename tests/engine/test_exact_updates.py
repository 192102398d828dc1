"""Steps that claim an optimum reach it, and steps that claim to climb never descend."""

from itertools import pairwise, product

import cv2
import numpy as np
import pytest
from conftest import texture
from scipy.stats import multivariate_normal

from locus_video.inference import cut
from locus_video.inference.deformation import best_moves, strain
from locus_video.inference.transform import climb, fit
from locus_video.model import palette
from locus_video.model.palette import Palette

SEEDS = range(6)


def best_mask(odds, colours, gamma):
    """Equation 11, maximised over every labelling."""
    places = np.argwhere(np.ones(odds.shape))
    apart = np.linalg.norm(places[:, None] - places, axis=2)
    first, second = np.nonzero(np.triu((apart > 0) & (apart < 2)))
    pixels = colours.reshape(-1, 3).astype(float)
    contrast = np.square(pixels[first] - pixels[second]).sum(axis=1)
    costs = gamma * np.exp(-cut._beta(colours) * contrast) / apart[first, second]
    masks = np.array(list(product((False, True), repeat=odds.size)))
    scores = masks @ odds.ravel() - (masks[:, first] != masks[:, second]) @ costs
    return masks[scores.argmax()].reshape(odds.shape)


def test_the_cut_is_the_best_of_all_masks():
    smoothed = 0
    for rng in map(np.random.default_rng, range(20)):
        odds = (rng.normal(0, 2, (3, 4)) + np.linspace(-2, 2, 4)).astype(np.float32)
        colours = rng.integers(0, 256, (3, 4, 3), np.uint8)
        mask = cut.cut(odds, colours, 1.0).mask
        np.testing.assert_array_equal(mask, best_mask(odds, colours, 1.0))
        smoothed += 0 < mask.sum() < mask.size and (mask != (odds > 0)).any()
    assert smoothed >= 5  # or the signs of the odds would have passed


def test_the_cut_moves_a_weak_outline_onto_the_pictures_edge():
    colours = np.zeros((30, 60, 3), np.uint8)
    colours[:, 32:] = 200
    odds = np.tile(0.1 * (np.arange(60, dtype=np.float32) - 29.5), (30, 1))
    posterior = cut.cut(odds, colours, 7.0)
    np.testing.assert_array_equal(posterior.mask, colours[..., 0] > 0)
    np.testing.assert_array_equal(posterior.probability > 0.5, posterior.mask)


@pytest.mark.parametrize("seed", SEEDS)
def test_moving_blocks_never_lowers_equation_10(seed):
    rng = np.random.default_rng(seed)
    moves = np.array(list(product((0, -1, 1), repeat=2)), np.float32)
    scores, shifts = (rng.normal(size=(6, 7, depth)).astype(np.float32) for depth in (9, 2))
    moved = best_moves(scores, shifts, moves, 0.5)
    chosen = (moved[:, :, None] == moves).all(axis=3)
    before = scores[..., 0].sum() - 0.5 * strain(shifts)
    assert scores[chosen].sum() - 0.5 * strain(shifts + moved) > before


def test_blocks_without_evidence_stay_where_they_are():
    moves = np.array(list(product((0, -1, 1), repeat=2)), np.float32)
    scores, shifts = np.zeros((4, 5, 9), np.float32), np.ones((4, 5, 2), np.float32)
    assert not best_moves(scores, shifts, moves, 0.5).any()


@pytest.mark.parametrize("seed", SEEDS)
def test_climbing_never_lowers_the_fit_and_reports_it_truly(seed):
    rng = np.random.default_rng(seed)
    gains, observed = (
        cv2.GaussianBlur(rng.normal(size=(side, side, 4)).astype(np.float32), (0, 0), 2)
        for side in (30, 60)
    )
    start = np.array([[1.2, 0, 11], [0, 1.2, 9], [0, 0, 1]])
    matrix, score = climb(gains, observed, start)
    assert score >= fit(gains, observed, start)
    assert score == pytest.approx(fit(gains, observed, matrix))


def test_hard_em_never_lowers_the_palettes_likelihood():
    pixels = texture(3, (60, 50), (120, 110, 100)).reshape(-1, 3)
    points = np.ascontiguousarray(pixels.T, np.float32)

    def likelihood(fitted):
        """Of the pixels blurred by the noise floor, which is what the refit maximises."""
        components, total = fitted.assign(points), 0.0
        for k, (mean, whiten) in enumerate(zip(fitted.means, fitted.whiten, strict=True)):
            own, precision = pixels[components == k], whiten.T.astype(float) @ whiten
            total += multivariate_normal(mean, np.linalg.inv(precision)).logpdf(own).sum()
            total -= 0.5 * len(own) * palette.NOISE**2 * np.trace(precision)
        return total

    steps = [Palette._seed(points, 6)]
    for _ in range(5):
        steps.append(steps[-1]._refit(points))
    assert all(later >= earlier for earlier, later in pairwise(map(likelihood, steps)))
