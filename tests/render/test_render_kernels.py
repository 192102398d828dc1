"""Each kernel against a slow and obvious twin."""

import itertools

import cv2
import numpy as np
import pytest
from conftest import texture

from locus_video.kernels import alignment, matte, plate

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
        cell = y // 2, x // 2
        layers = cells.setdefault(cell, (layer_at(x, y, 0), layer_at(x, y, 255)))
        (back, back_variance), (front, front_variance) = layers
        contrast = ((front - back) ** 2).sum()
        mixed = np.clip((colour[y, x] - back) @ (front - back), 0, contrast)
        doubt = matte.NOISE + matte.TEXTURE_DOUBT * (back_variance + front_variance)
        share = (mixed + doubt * guess[y, x] / 255) / (contrast + doubt)
        wanted_alpha[y, x] = np.interp(share, [matte.DEAD_ZONE, 1 - matte.DEAD_ZONE], [0, 255])
        wanted_colour[y, x] = front + share * (colour[y, x] - share * front - (1 - share) * back)

    pure, means = colour.copy(), np.full((18, 2, 6), -1, np.float32)
    whole = np.pad(colour, ((2, 0), (7, 0), (0, 0)))
    matte.unmix_edges(whole, 7, 2, inside, depth, 3, 1, means, pure, guess)
    assert np.abs(guess - wanted_alpha).max() < 0.6
    assert np.abs(pure - wanted_colour.clip(0, 255)).max() < 0.6


def planes_with(seed, cells):
    luma = texture(seed, (2 * cells[0], 2 * cells[1]), (90, 90, 90))[..., 0].copy()
    return luma, *cv2.split(texture(seed + 1, cells, (100, 150, 0)))[:2]


def doubled(cells):
    return np.kron(cells, np.ones((2, 2), cells.dtype))


def test_borrow():
    planes, donor = planes_with(1, (44, 40)), planes_with(3, (44, 40))
    lack = np.random.default_rng(0).choice(np.array([0, 100, 255], np.uint8), (40, 44))
    cover = np.full((40, 44), 55, np.uint8)
    blocks = np.array([(x, y) for y in range(0, 40, 8) for x in range(0, 44, 8)])

    wanted, wanted_lack = [plane.astype(float) for plane in planes], lack.astype(int)
    sure = np.ones(lack.shape, bool)
    for y, x in np.argwhere(lack):
        u, v = projected(x, y)
        if 0 <= u < 43 and 0 <= v < 39:
            weight = min(wanted_lack[y, x], 200)
            wanted_lack[y, x] -= weight
            share = weight / (255 - wanted_lack[y, x])
            for target, source, zero, n in zip(
                wanted, donor, (16, 128, 128), (2, 1, 1), strict=True
            ):
                for j, i in np.ndindex(n, n):
                    level = zero + 1.1 * (bilinear(source, n * u + i, n * v + j) - zero)
                    target[n * y + j, n * x + i] += share * (level - target[n * y + j, n * x + i])
        else:
            sure[y, x] = not (-1 < u < 44 and -1 < v < 40)  # the rim may go either way

    before = int(lack.sum())
    given, unfinished = plate.borrow(planes, lack, blocks, 8, donor, cover, TO_DONOR, 1.1)
    for plane, expected, where in zip(planes, wanted, (doubled(sure), sure, sure), strict=True):
        assert np.abs(plane - expected.clip(0, 255))[where].max() < 1.5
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
    assert plate.shows_any(np.array([corner]), 8, cover, TO_DONOR) == expected


def test_make_up():
    planes, colours = planes_with(1, (20, 16)), texture(5, (9, 7), (60, 140, 200))
    lack = np.random.default_rng(0).choice(np.array([0, 100, 255], np.uint8), (16, 20))
    share, over = np.zeros((16, 20)), np.zeros((3, 16, 20))
    share[3:10, 5:14], over[:, 3:10, 5:14] = lack[3:10, 5:14] / 255, colours.transpose(2, 0, 1)
    wanted = [planes[0] + doubled(share) * (doubled(over[0]) - planes[0])]
    wanted += [planes[c] + share * (over[c] - planes[c]) for c in (1, 2)]
    plate.make_up(planes, lack, 5, 3, colours)
    for plane, expected in zip(planes, wanted, strict=True):
        np.testing.assert_array_equal(plane, expected.round())


TO_UNIT = np.array([[0.05, 0, -1], [0, 0.05, -1.1], [0, 0, 1]])


def ring_samples(grey, ring, step):
    samples = np.empty((ring.size, 10))
    return samples[: alignment.sample_ring(grey, ring, 3, 2, step, TO_UNIT, samples)]


def test_sample_ring():
    grey = texture(1, (40, 40), (128, 128, 128))[..., 0].copy()
    ring = np.random.default_rng(0).integers(0, 2, (30, 33), np.uint8)
    y, x = 2 * np.argwhere(ring[1:-1:2, 1:-1:2]).T + [[3], [4]]
    dy, dx = (slopes[y, x] for slopes in np.gradient(grey.astype(float)))
    p, q, _ = TO_UNIT @ [x, y, np.ones(len(x))]
    expected = [x, y, grey[y, x], dx, dy, dx * p, dx * q, dy * p, dy * q, grey[y, x]]
    np.testing.assert_allclose(ring_samples(grey, ring, 2), np.transpose(expected), atol=1e-9)


def test_align():
    grey = cv2.GaussianBlur(texture(1, (48, 48), (128, 128, 128))[..., 0], (0, 0), 1.5)
    donor = np.roll(grey, (-2, 6), (0, 1))
    cover = np.zeros_like(grey)
    cover[10:20] = 255
    samples = ring_samples(grey, np.ones((40, 40), np.uint8), 2)
    wanted, gain = TO_DONOR, 0.9
    for _ in range(alignment.MOST_STEPS):
        sums, residuals = np.diag([*alignment.DAMPING, 0])[:7], []
        for x, y, level, *slopes in samples:
            u, v, w = wanted @ [x, y, 1]
            if 0 <= u / w < 47 and 0 <= v / w < 47 and not cover[int(v / w), int(u / w)]:
                residuals.append(level - gain * bilinear(donor, u / w, v / w))
                weight = 1 / (1 + (residuals[-1] / alignment.OUTLIER) ** 2)
                sums += weight * np.outer(slopes, [*slopes, residuals[-1]])
        step, change = np.linalg.solve(sums[:, :7], sums[:, 7]), np.eye(3)
        change[:2] += np.column_stack([step[2:6].reshape(2, 2), step[:2]]) @ TO_UNIT
        wanted, gain = wanted @ change, gain * (1 + step[6])
        if np.abs(step[:6]).max() < alignment.SETTLED:
            break

    matrix, scratch = TO_DONOR.copy(), np.empty((7, 8))
    found = alignment.align(samples, TO_UNIT, donor, cover, matrix, 0.9, scratch)
    assert found == pytest.approx((gain, np.abs(residuals).mean()))
    np.testing.assert_allclose(matrix, wanted, atol=1e-9)
    assert alignment.align(samples, TO_UNIT, donor, cover | 1, matrix, 1.0, scratch)[1] < 0
