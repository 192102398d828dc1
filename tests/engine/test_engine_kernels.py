"""Each compiled kernel of the engine beside a slow and obvious twin."""

from itertools import product

import cv2
import numpy as np
import pytest
from scipy import sparse
from scipy.ndimage import map_coordinates
from scipy.sparse import csgraph
from scipy.stats import multivariate_normal

from locus_video.kernels import carry, matching, outline, palette, still
from locus_video.kernels.barrier import barrier_distance
from locus_video.kernels.graph import add_neighbours_pull, band_graph
from locus_video.kernels.minimum_cut import minimum_cut


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def floats(rng, *shape, low=-1.0, high=1.0):
    return rng.uniform(low, high, shape).astype(np.float32)


def levels(rng, *shape, low=0, high=256):
    return rng.integers(low, high, shape, np.uint8)


def bilinear(values, x, y):
    planes = np.moveaxis(values.astype(float), 2, 0)
    return np.array([map_coordinates(p, [[y], [x]], order=1, mode="nearest")[0] for p in planes])


def close(found, wanted, tolerance=1e-4):
    np.testing.assert_allclose(found, wanted, rtol=tolerance, atol=tolerance)


def exact_barrier(values):
    """For each range of values, flood from the border through the pixels within it."""
    best = np.full(values.shape, np.inf)
    for low, high in product(np.unique(values), repeat=2):
        allowed = (low <= values) & (values <= high)
        reached = np.pad(np.zeros(values.shape, bool), 1, constant_values=True)
        for _ in range(values.size):
            beside = reached[:-2, 1:-1] | reached[2:, 1:-1] | reached[1:-1, :-2] | reached[1:-1, 2:]
            reached[1:-1, 1:-1] = allowed & beside
        best[reached[1:-1, 1:-1]] = np.minimum(best, high - low)[reached[1:-1, 1:-1]]
    return best


def test_barrier_scans_bound_the_exact_distance_closely(rng):
    values = rng.integers(0, 8, (11, 13)).astype(np.float32)
    excess = barrier_distance(values, 4) - exact_barrier(values)
    assert excess.min() == 0
    assert np.mean(excess == 0) > 0.85


def test_barrier_is_exact_for_a_moat_and_for_a_ridge_that_meets_the_border():
    values = np.zeros((12, 14), np.float32)
    values[2:9, 2:9], values[4:7, 4:7], values[5, 10:] = 3, 0, 5
    close(barrier_distance(values, 3), exact_barrier(values))


def ties_of(neighbours, weights):
    pixels, sides = np.nonzero(neighbours >= 0)
    places = pixels, neighbours[pixels, sides]
    return sparse.coo_array((weights[pixels, sides], places), (len(weights),) * 2)


def test_band_graph_and_neighbour_pull(rng):
    odds, colours, free = floats(rng, 6, 7), levels(rng, 6, 7, 3), rng.random((6, 7)) < 0.6
    gamma, beta = 3.0, 4e-5
    places = np.argwhere(np.ones_like(free))
    apart = np.linalg.norm(places[:, None] - places, axis=2)
    pixels = colours.reshape(-1, 3).astype(float)
    contrast = np.square(pixels[:, None] - pixels).sum(axis=2)
    ties = (apart > 0) * (apart < 2) * gamma * np.exp(-beta * contrast) / np.maximum(apart, 1)
    among_free, to_fixed = ties[free.ravel()][:, free.ravel()], ties[free.ravel()][:, ~free.ravel()]

    pulls, neighbours, weights = band_graph(odds, colours, free, gamma, beta)
    close(ties_of(neighbours, weights).toarray(), among_free)
    close(pulls, odds[free] + to_fixed @ np.sign(odds[~free]))
    inside = rng.random(len(pulls)) < 0.5
    wanted = pulls + among_free @ (2 * inside - 1)
    add_neighbours_pull(pulls, neighbours, weights, inside)
    close(pulls, wanted)


@pytest.mark.parametrize("gamma", [0.0, 0.5, 3.0, 20.0])
@pytest.mark.parametrize("size", [(1, 1), (1, 30), (9, 7), (60, 80)])
def test_the_minimum_cut_is_scipys(rng, size, gamma):
    for _ in range(5):
        odds = cv2.blur(floats(rng, *size), (5, 5)) * 8 + floats(rng, *size)
        free = rng.random(size) < 0.9
        pulls, neighbours, weights = band_graph(odds, levels(rng, *size, 3), free, gamma, 4e-5)
        pulls, weights = pulls.round(), weights.round()  # for SciPy, and so that some labels tie
        outside, inside = (np.maximum(sign * pulls, 0) for sign in (-1, 1))
        ties = ties_of(neighbours, weights)
        blocks = [[[[0]], [outside], [[0]]], [None, ties, inside[:, None]], [None, None, [[0]]]]
        network = sparse.block_array(blocks, format="csr").astype(np.int32)
        sink = len(pulls) + 1
        room = network - csgraph.maximum_flow(network, 0, sink).flow
        reach_sink = csgraph.breadth_first_order((room > 0).T, sink, return_predecessors=False)
        wanted = np.isin(np.arange(1, sink), reach_sink)
        np.testing.assert_array_equal(minimum_cut(pulls, neighbours, weights), wanted)


@pytest.mark.parametrize("stride", [1, 2])
def test_overlay_score(rng, stride):
    gains, observed = floats(rng, 9, 11, 4), floats(rng, 12, 10, 4)
    matrix = np.array([[-1.1, 0.1, 9.63], [0.2, 1.3, -1.27], [0, 0, 1]])
    wanted = 0.0
    for y, x in product(range(0, 9, stride), range(0, 11, stride)):
        u, v, _ = matrix @ (x, y, 1)
        if 0 <= u < 9 and 0 <= v < 11:
            wanted += gains[y, x] @ bilinear(observed, u, v)
    close(matching.overlay_score(gains, observed, matrix, stride), wanted)


def test_block_scores(rng):
    padded, observed = floats(rng, 14, 19, 4), floats(rng, 10, 15, 4)
    moves = np.array([(0, 0), (2, -2), (-2, 1), (1, 2)])
    scores = matching.block_scores(padded, observed, moves, 5)
    for m, (x, y) in enumerate(moves):
        products = observed * padded[2 + y : 12 + y, 2 + x : 17 + x]
        close(scores[..., m], products.reshape(2, 5, 3, 5, 4).sum(axis=(1, 3, 4)))


def test_improve_rows_chooses_each_row_as_enumeration_does(rng):
    scores, shifts, moves = 3 * floats(rng, 3, 4, 3), floats(rng, 3, 4, 2), floats(rng, 3, 2)

    def objective(chosen):
        field = shifts + moves[chosen]
        strain = sum(np.square(np.diff(field, axis=axis)).sum() for axis in (0, 1))
        return np.take_along_axis(scores, chosen[..., None], 2).sum() - 0.7 * strain

    chosen = rng.integers(0, 3, (3, 4))
    wanted = chosen.copy()
    for y in range(3):
        rows = product(range(3), repeat=4)
        wanted = max((np.vstack([wanted[:y], row, wanted[y + 1 :]]) for row in rows), key=objective)
    matching.improve_rows(scores, shifts, moves, chosen, 0.7)
    np.testing.assert_array_equal(chosen, wanted)


@pytest.mark.parametrize("depth", [3, 17])
def test_likeliest_component_is_that_of_the_gaussian_densities(rng, depth):
    planes, means = floats(rng, depth, 2 * palette.CHUNK + 9), floats(rng, 5, depth)
    roots = floats(rng, 5, depth, depth) / depth**0.5
    covariances = roots @ roots.swapaxes(1, 2) + 0.5 * np.eye(depth)
    whiten = np.tril(np.linalg.inv(np.linalg.cholesky(covariances))).astype(np.float32)
    offsets = np.linalg.slogdet(covariances)[1].astype(np.float32)
    densities = [
        multivariate_normal(*each).logpdf(planes.T) for each in zip(means, covariances, strict=True)
    ]
    found = palette.likeliest_component(planes, means, whiten, offsets)
    np.testing.assert_array_equal(found, np.argmax(densities, axis=0))


def test_component_moments(rng):
    planes, components = floats(rng, 3, 50), levels(rng, 50, high=4)
    z = np.vstack([np.ones(50), planes])
    wanted = [z[:, components == k] @ z[:, components == k].T for k in range(5)]
    close(palette.component_moments(planes, components, 5), wanted)


def test_count_in_cells_with_partial_cells_at_the_edges(rng):
    components, weights = levels(rng, 10, 13, high=5), floats(rng, 10, 13)
    rows, columns = np.indices((10, 13)) // 4
    wanted = np.zeros((3, 4, 5))
    np.add.at(wanted, (rows, columns, components), weights)
    close(palette.count_in_cells(components, weights, 4, 5), wanted)


def test_read_cells(rng):
    table, components = floats(rng, 3, 4, 5), levels(rng, 6, 7, high=5)
    places = floats(rng, 6, 7, 2, low=-4, high=20)
    found = palette.read_cells(table, components, places, 4)
    for pixel in np.ndindex(6, 7):
        close(found[pixel], bilinear(table, *((places[pixel] + 0.5) / 4 - 0.5))[components[pixel]])


def test_carry(rng):
    lab, their_lab = levels(rng, 7, 8, 3, high=30), levels(rng, 5, 6, 3, high=30)
    edges, gains = floats(rng, 7, 8, low=0), floats(rng, 5, 6, 4)
    places, picture = floats(rng, 7, 8, 2, low=-2, high=7), np.array([0, -9, 20, 9], np.float32)
    odds, trust = np.full((7, 8), carry.BEYOND), np.empty((7, 8))
    for pixel in np.ndindex(7, 8):
        if not (-1 < places[pixel][0] < 6 and -1 < places[pixel][1] < 5):
            trust[pixel] = carry.UNSEEN if places[pixel][0] < 0 else carry.UNSTUDIED
            continue
        x, y = np.clip(places[pixel], 0, (5, 4))
        difference = np.square(lab[pixel] - their_lab[round(y), round(x)].astype(float)) @ (1, 4, 4)
        trust[pixel] = 1 / (1 + difference / carry.TOLERANCE**2)
        odds[pixel] = np.polyval(bilinear(gains, x, y)[:0:-1], edges[pixel])
    close(carry.carry(lab, edges, places, gains, their_lab, picture), (odds, trust))


def test_follow_outline(rng):
    image, small = levels(rng, 18, 24, 3, high=90), levels(rng, 6, 8, 3, high=90)
    owners, band = levels(rng, 6, 8, high=3), rng.random((6, 8)) < 0.6
    probability = floats(rng, 6, 8, low=0)
    tolerance, spread = 40.0, 1.5
    rows, columns = np.indices((6, 8))
    wanted = np.kron(owners * ~band, np.ones((3, 3), np.uint8))
    for y, x in np.argwhere(np.kron(band, np.ones((3, 3)))):
        near = np.maximum(abs(rows - y // 3), abs(columns - x // 3)) <= outline.REACH
        distance = np.hypot(rows - (y - 1) / 3, columns - (x - 1) / 3)
        difference = np.linalg.norm(small - image[y, x].astype(float), axis=2)
        weights = near / ((1 + (difference / tolerance) ** 2) * (1 + (distance / spread) ** 2)) ** 2
        if np.sum(weights * (probability - 0.5)) > 0:
            wanted[y, x] = owners.flat[np.argmax(weights * (owners > 0))]
    out = np.zeros((18, 24), np.uint8)
    outline.follow_outline(out, image, small, owners, probability, band, tolerance, spread)
    np.testing.assert_array_equal(out, wanted)


def test_typical_colours(rng):
    samples, usable = levels(rng, 9, 4, 5, 3), rng.random((9, 4, 5)) < 0.7
    usable[:, 0, 0] = False
    wanted = np.zeros((4, 5, 5))
    for y, x in np.argwhere(usable.any(axis=0)):
        ranked = sorted(samples[usable[:, y, x], y, x].tolist(), key=sum)
        low, middle, high = (ranked[quarter * len(ranked) // 4] for quarter in (1, 2, 3))
        noise = min(sum(middle) - sum(low), sum(high) - sum(middle)) / 3
        wanted[y, x] = *middle, noise, len(ranked)
    close(still.typical_colours(samples, usable), wanted)


def test_departure(rng):
    plate, image = floats(rng, 6, 7, 5, low=20, high=250), levels(rng, 6, 7, 3)
    plate[..., 3] /= 50
    known = 1.1 * plate[..., :3].astype(float)
    shade = np.clip(np.sum(image * known, axis=2) / np.sum(known**2, axis=2), 0.6, 1)
    rest = image - (0.25 + 0.75 * shade[..., None]) * known
    wanted = np.sqrt(np.mean(rest**2, axis=2)) / (plate[..., 3] + 2.0)
    plate[2, 3, 4], wanted[2, 3] = 0, 3
    close(still.departure(plate, image, 1.1, 2.0, 0.6, 3.0), wanted, 1e-2)


def test_dimming(rng):
    plate, image = floats(rng, 6, 7, 5, low=90, high=110), levels(rng, 6, 7, 3, high=140)
    changed = rng.random((6, 7)) < 0.8
    shares = (image + 4.0) / (1.1 * plate[..., :3] + 4)
    wanted = np.where(changed & (np.ptp(shares, axis=2) < 0.5), shares.mean(axis=2).clip(0, 1), 1)
    close(still.dimming(plate, image, 1.1, changed, 0.5), wanted)


def test_absorb(rng):
    plate, image = floats(rng, 6, 7, 5, low=0, high=60), levels(rng, 6, 7, 3, high=60)
    plate[..., 3], plate[..., 4] = plate[..., 3] / 6, rng.integers(0, 6, (6, 7))
    covered, gain, memory = rng.random((6, 7)) < 0.3, 0.9, 5.0
    colours, noise, seen = gain * plate[..., :3], plate[..., 3], plate[..., 4]
    count = np.minimum(seen + 1, memory)
    distance = np.minimum(np.abs(image - colours).mean(axis=2), 3 * noise + 2)
    wanted = np.dstack(
        [
            colours + (image - colours) / count[..., None],
            noise + (seen > 0) * (distance - noise) / memory,
            count,
        ]
    )
    wanted[covered] = np.dstack([colours, noise, seen])[covered]
    still.absorb(plate, image, covered, gain, memory)
    close(plate, wanted)
