"""Each kernel against a slow and obvious twin."""

import itertools

import cv2
import numpy as np
import pytest
from conftest import texture

from locus_video.kernels import matte, plate

TO_DONOR = np.array([[1.02, 0.03, 5.3], [-0.02, 0.99, -2.6], [1e-5, 0, 1]])


def bilinear(image, u, v):
    i, j = int(u), int(v)
    weights = np.outer([1 - v + j, v - j], [1 - u + i, u - i])
    return np.tensordot(weights, image[j : j + 2, i : i + 2].astype(float))


def projected(x, y):
    u, v, w = TO_DONOR @ [x, y, 1]
    return u / w, v / w


def test_lay_over():
    random = np.random.default_rng(0)
    canvas, colour = (random.integers(0, 256, (n, n, 3), np.uint8) for n in (20, 8))
    alpha = random.choice(np.array([0, 1, 77, 254, 255], np.uint8), (8, 8))
    expected = canvas.astype(float)
    expected[3:11, 5:13] += alpha[..., None] / 255 * (colour - expected[3:11, 5:13])
    matte.lay_over(canvas, 5, 3, colour, alpha)
    np.testing.assert_array_equal(canvas, expected.round())


def test_tint_is_lay_over_with_a_flat_colour():
    alpha = np.random.default_rng(0).integers(0, 256, (8, 9), np.uint8)
    canvas, expected = (texture(1, (20, 20), (90, 90, 90)) for _ in range(2))
    matte.tint(canvas, 5, 3, (255, 40, 0), alpha)
    matte.lay_over(expected, 5, 3, np.full((8, 9, 3), (255, 40, 0), np.uint8), alpha)
    np.testing.assert_array_equal(canvas, expected)


def test_unmix_edges():
    inside = cv2.circle(np.zeros((30, 34), np.uint8), (14, 12), 11, 255, -1)
    layers = texture(1, (34, 30), (200, 90, 40)), texture(2, (34, 30), (30, 120, 160))
    colour = cv2.blur(np.where(inside[..., None], *layers), (3, 3))
    depth, guess = cv2.blur(inside, (5, 5)), cv2.blur(inside, (3, 3))

    def layer_at(x, y, level):
        offsets = np.array(list(itertools.product(range(-2, 3), repeat=2)))
        v, u = np.clip([y, x] + 3 * offsets, 0, [29, 33]).T
        weights = matte.TRUST[depth[v, u] if level else 255 - depth[v, u]] * (inside[v, u] == level)
        weights = weights / (1 + (offsets**2).sum(axis=1))
        mean = np.average(colour[v, u], 0, weights)
        return mean, np.average(((colour[v, u] - mean) ** 2).sum(axis=1), 0, weights)

    wanted_alpha, wanted_colour, cells = guess.astype(float), colour.astype(float), {}
    for y, x in np.argwhere((depth > 0) & (depth < 255)):
        cell = y // matte.CELL, x // matte.CELL
        layers = cells.setdefault(cell, (layer_at(x, y, 0), layer_at(x, y, 255)))
        (back, back_variance), (front, front_variance) = layers
        contrast = ((front - back) ** 2).sum()
        mixed = np.clip((colour[y, x] - back) @ (front - back), 0, contrast)
        doubt = matte.NOISE + matte.TEXTURE_DOUBT * (back_variance + front_variance)
        share = (mixed + doubt * guess[y, x] / 255) / (contrast + doubt)
        wanted_alpha[y, x] = np.interp(share, [matte.DEAD_ZONE, 1 - matte.DEAD_ZONE], [0, 255])
        wanted_colour[y, x] = front + share * (colour[y, x] - share * front - (1 - share) * back)

    pure = matte.unmix_edges(colour, inside, depth, guess, 3)
    assert np.abs(guess - wanted_alpha).max() < 0.6
    assert np.abs(pure - wanted_colour.clip(0, 255)).max() < 0.6


def test_borrow():
    patch, donor = texture(1, (43, 29), (200, 90, 40)), texture(2, (44, 40), (30, 120, 160))
    lack = np.random.default_rng(0).choice(np.array([0, 100, 255], np.uint8), (29, 43))
    cover = np.full((40, 44), 55, np.uint8)
    blocks = np.array([(x, y) for y in range(0, 29, 8) for x in range(0, 43, 8)])

    wanted, wanted_lack = patch.astype(float), lack.astype(int)
    sure = np.ones(lack.shape, bool)
    for y, x in np.argwhere(lack):
        u, v = projected(x, y)
        if 0 <= u < 43 and 0 <= v < 39:
            weight = min(wanted_lack[y, x], 200)
            wanted_lack[y, x] -= weight
            share = weight / (255 - wanted_lack[y, x])
            wanted[y, x] += share * (1.1 * bilinear(donor, u, v) - wanted[y, x])
        else:
            sure[y, x] = not (-1 < u < 44 and -1 < v < 40)  # the rim may go either way

    before = int(lack.sum())
    given, unfinished = plate.borrow(patch, lack, blocks, donor, cover, TO_DONOR, 1.1)
    assert np.abs(patch - wanted.clip(0, 255))[sure].max() < 1.5
    np.testing.assert_array_equal(lack[sure], wanted_lack[sure])
    assert given == before - lack.sum()
    lacking = {(x // 8 * 8, y // 8 * 8) for y, x in np.argwhere(lack)}
    assert lacking <= set(map(tuple, blocks[:unfinished]))


@pytest.mark.parametrize("corner", [(0, 8), (8, 8), (16, 8), (64, 8)])
def test_shows_any(corner):
    cover = np.zeros((40, 40), np.uint8)
    cover[:, 14:22] = 9
    u, v = np.round(projected(corner[0] + 4, corner[1] + 4)).astype(int)
    expected = u < 40 and cover[v, u] == 0
    assert plate.shows_any(np.array([corner]), cover, TO_DONOR) == expected


def test_alignment_sums():
    random = np.random.default_rng(0)
    grey = texture(1, (40, 40), (128, 128, 128))[..., 0].copy()
    cover = np.zeros_like(grey)
    cover[10:20] = 255
    samples = np.hstack([random.uniform(0, 40, (60, 2)), random.normal(120, 20, (60, 8))])
    expected, residuals = np.zeros((7, 8)), []
    for x, y, level, *slopes in samples:
        u, v = projected(x, y)
        if 0 <= u < 39 and 0 <= v < 39 and not cover[int(v), int(u)]:
            residuals.append(level - 0.9 * bilinear(grey, u, v))
            weight = 1 / (1 + (residuals[-1] / plate.OUTLIER) ** 2)
            expected += weight * np.outer(slopes, [*slopes, residuals[-1]])
    sums, seen, mismatch = plate.alignment_sums(samples, grey, cover, TO_DONOR, 0.9)
    np.testing.assert_allclose(sums, expected)
    assert (seen, mismatch) == pytest.approx((len(residuals), np.abs(residuals).mean()))
