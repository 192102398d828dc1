"""Each FSA kernel against a plain twin."""

import numpy as np
import pytest

from locus_video.kernels import factored
from locus_video.records import Floats

SIZES = [(1, 1), (1, 7), (3, 64), (5, 1001)]  # parts, pixels


def problem(parts: int, pixels: int, spread: float = 2.0) -> tuple[Floats, Floats, Floats]:
    random = np.random.default_rng(pixels)
    weights = (spread * random.standard_normal((4, parts, pixels))).astype(np.float32)
    likes = np.exp(random.uniform(-25, 0, (1 + parts, pixels))).astype(np.float32)
    return weights, random.standard_normal(3), likes


def plain_odds(weights: Floats, latent: Floats) -> Floats:
    return np.exp(np.tensordot([1, *latent], weights, 1).clip(-factored.LIMIT, factored.LIMIT))


def plain_joint(weights: Floats, latent: Floats, likes: Floats) -> Floats:
    odds = np.vstack([np.ones(likes.shape[1]), plain_odds(weights, latent)])
    return odds / odds.sum(axis=0) * likes


def test_exponentiate() -> None:
    values = np.linspace(-30, 30, 6001, dtype=np.float32)
    expected = np.exp(values.clip(-factored.LIMIT, factored.LIMIT))
    factored.exponentiate(values)
    np.testing.assert_allclose(values, expected, rtol=1e-4)


@pytest.mark.parametrize(("parts", "pixels"), SIZES)
def test_part_odds(parts: int, pixels: int) -> None:
    weights, latent, _ = problem(parts, pixels)
    odds = np.empty(pixels, np.float32)
    factored.part_odds(weights, latent, parts - 1, odds)
    np.testing.assert_allclose(odds, plain_odds(weights, latent)[-1], rtol=1e-4)


@pytest.mark.parametrize("spread", [2.0, 1e6])
@pytest.mark.parametrize(("parts", "pixels"), SIZES)
def test_likelihood_and_shares(parts: int, pixels: int, spread: float) -> None:
    arguments = problem(parts, pixels, spread)
    joint = plain_joint(*arguments)
    total = joint.sum(axis=0)
    assert factored.log_likelihood(*arguments) == pytest.approx(np.log(total).sum(), rel=1e-4)
    np.testing.assert_allclose(factored.layer_shares(*arguments), joint / total, atol=1e-4)


@pytest.mark.parametrize(("parts", "pixels"), SIZES)
def test_draw_counts(parts: int, pixels: int) -> None:
    random = np.random.default_rng(0)
    shares = np.ascontiguousarray(random.dirichlet(np.ones(1 + parts), pixels).T, np.float32)
    draws, words = random.random(pixels, np.float32), random.integers(8, size=pixels, dtype="u1")
    expected = np.zeros((1 + parts, 8))
    np.add.at(expected, ((shares.cumsum(axis=0)[:-1] <= draws).sum(axis=0), words), 1)
    assert np.array_equal(factored.draw_counts(shares, draws, words, 6), expected[:, :6])
