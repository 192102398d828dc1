"""The samplers against exact posteriors, and the M-step against finite differences."""

from dataclasses import replace
from itertools import islice, pairwise, product

import numpy as np
import pytest

from locus_video.fsa.axes import by_cycle, standardised
from locus_video.fsa.chain import UNSEEN, Chain, Picture
from locus_video.fsa.histograms import Histograms
from locus_video.fsa.recipe import PLAIN
from locus_video.fsa.shape_fit import MEAN_FREEDOM, ShapeFit
from locus_video.fsa.shapes import Shapes
from locus_video.fsa.slice_sampler import slice_samples
from locus_video.records import Floats


def random_shapes(*size: int) -> Shapes:
    return Shapes(np.random.default_rng(0).standard_normal(size).astype(np.float32))


def test_slice_sampling_finds_a_gaussian_posterior() -> None:
    design, seen = np.array([[2.0, 1, 0], [0, 1, -1]]), np.array([3.0, -1])
    covariance = np.linalg.inv(np.eye(3) + design.T @ design)
    chain = slice_samples(
        np.zeros(3), lambda v: -0.5 * np.square(design @ v - seen).sum(), np.random.default_rng(0)
    )
    samples = np.array(list(islice(chain, 100, 20_000)))
    np.testing.assert_allclose(samples.mean(axis=0), covariance @ design.T @ seen, atol=0.04)
    np.testing.assert_allclose(np.cov(samples.T), covariance, atol=0.04)


def test_slice_sampling_ends_where_nothing_is_acceptable() -> None:
    chain = slice_samples(np.ones(2), lambda v: np.nan, np.random.default_rng(0))
    assert np.array_equal(next(chain), np.ones(2))


def test_block_gibbs_finds_the_enumerated_posterior() -> None:
    """Nothing is tempered or adapted here, so this is the slides' model."""
    random, pixels = np.random.default_rng(1), 100
    shapes = random_shapes(2, 1, 1, pixels)
    usual = np.array([[[5, 3, 1], [4, 4, 1]], [[1, 3, 5], [1, 4, 4]]]) / 9
    histograms = Histograms(np.array([[0.7, 0.3], [0.4, 0.6]]), usual)
    layers = random.random(pixels) < shapes.shares(np.ones(1))[1, 0]
    words = np.array([random.choice(3, p=usual[int(layer), 0]) for layer in layers], np.uint8)

    latents = np.linspace(-5, 5, 501)
    inside = 1 / (1 + np.exp(-shapes.flat[0, 0] - latents[:, None] * shapes.flat[1, 0]))
    exact = np.zeros((2, 2, len(latents)))
    for ground, part in product(range(2), repeat=2):
        likes = (1 - inside) * usual[0, ground, words] + inside * usual[1, part, words]
        prior = histograms.chances[0, ground] * histograms.chances[1, part]
        exact[ground, part] = prior * np.exp(-0.5 * latents**2) * likes.prod(axis=1)
    exact /= exact.sum()
    mean = exact.sum(axis=(0, 1)) @ latents
    variance = exact.sum(axis=(0, 1)) @ (latents - mean) ** 2

    recipe = replace(
        PLAIN, independent=pixels, class_worth=pixels, own_share=0, colour=1, words=3, slices=2
    )
    chain = Chain(Picture(words, np.zeros(pixels)), shapes, recipe, seed=0)
    draws = np.array(
        [[chain.step(shapes, histograms)[-1, 0], *chain.memberships[:, 0]] for _ in range(5000)]
    )
    assert draws.mean(axis=0) == pytest.approx([mean, exact[0].sum(), exact[:, 0].sum()], abs=0.03)
    assert draws[:, 0].var() == pytest.approx(variance, rel=0.1)


def test_unseen_places_leave_the_prior() -> None:
    shapes, recipe = random_shapes(3, 2, 4, 5), replace(PLAIN, words=3, slices=2000)
    histograms = Histograms(np.ones((3, 1)), np.random.default_rng(0).dirichlet([1] * 3, (3, 1)))
    chain = Chain(Picture(np.full(20, UNSEEN, np.uint8), np.zeros(20)), shapes, recipe, seed=0)
    np.testing.assert_allclose(np.cov(chain.step(shapes, histograms).T), np.eye(2), atol=0.15)
    assert not chain.counts.any()


@pytest.fixture
def fit() -> ShapeFit:
    random = np.random.default_rng(2)
    shares = random.dirichlet(np.ones(3), (6, 12)).swapaxes(1, 2)
    return ShapeFit(random.standard_normal((6, 2)), np.ascontiguousarray(shares, "f4"), 0.3, 0.7)


def objective(fit: ShapeFit, weights: Floats) -> float:
    logits = weights[0] + np.tensordot(fit.latents, weights[1:], 1)
    logits = np.pad(logits.reshape(len(logits), len(weights[0]), -1), ((0, 0), (1, 0), (0, 0)))
    expected = (fit.shares * (logits - np.log(np.exp(logits).sum(axis=1, keepdims=True)))).sum()
    held = np.concatenate([weights[:1] * MEAN_FREEDOM**0.5, weights[1:]])
    rough = sum(np.square(np.diff(held, axis=axis)).sum() for axis in (2, 3))
    return expected - 0.5 * (fit.ridge * np.square(held).sum() + fit.smoothness * rough)


def test_gradient_matches_finite_differences(fit: ShapeFit) -> None:
    shapes = random_shapes(3, 2, 3, 4)
    steps = 1e-5 * np.eye(shapes.weights.size).reshape(-1, *shapes.weights.shape)
    slopes = [
        objective(fit, shapes.weights + s) - objective(fit, shapes.weights - s) for s in steps
    ]
    np.testing.assert_allclose(fit.gradient(shapes).ravel(), np.divide(slopes, 2e-5), atol=1e-3)


def test_climbing_never_falls_and_reaches_the_top(fit: ShapeFit) -> None:
    visited = [random_shapes(3, 2, 3, 4)]
    for _ in range(15):
        visited.append(fit.climb(visited[-1], 1))
    assert all(objective(fit, a.weights) < objective(fit, b.weights) for a, b in pairwise(visited))
    assert np.abs(fit.gradient(fit.climb(visited[0], 200))).max() < 0.01


def test_standardising_keeps_every_shape() -> None:
    shapes, latents = random_shapes(3, 2, 3, 4), np.random.default_rng(0).normal(2, 3, (200, 2))
    moved, standard = standardised(shapes, latents)
    np.testing.assert_allclose(moved.logits(standard[0]), shapes.logits(latents[0]), atol=1e-4)
    np.testing.assert_allclose(np.cov(standard.T), np.eye(2), atol=0.02)


def test_a_loop_comes_before_a_larger_drift() -> None:
    shapes, time = random_shapes(4, 1, 20, 20), np.linspace(0, 1, 60)
    shapes.weights[1] *= 3
    path = np.column_stack([4 * time, np.cos(40 * time), np.sin(40 * time)])
    axes = by_cycle(shapes, path)
    np.testing.assert_allclose(axes.T @ axes, np.eye(3), atol=1e-9)
    assert abs(axes[0, 2]) > 0.95
