"""Divides a class into parts, and a photo's object among them."""

from collections.abc import Sequence
from functools import reduce

import cv2
import numpy as np

from locus_video.geometry import apply, pixel_grid, resample, size_of
from locus_video.inference.deformation import deform
from locus_video.learning.photos.balance import Balance
from locus_video.learning.photos.study import Study
from locus_video.model.parts import Parts
from locus_video.model.shape import Template, observe
from locus_video.records import Floats
from locus_video.stages import side_by_side

SEED_STEP = 3  # canonical pixels between the places that are clustered
SEED_PLACE = 0.6  # what a place's position counts in that clustering, beside its mean token
BEND_WEIGHT, BEND_STEPS = 0.5, (2, 1)


def learn_parts(
    studies: Sequence[Study], template: Template, count: int, balance: Balance
) -> Parts:
    """EM on the index map, which also refines each D. All `studies` have poses."""
    parts = _first_parts(studies, template.shape, count)
    for _ in range(balance.part_rounds):
        parts = _refitted(parts, studies, template, balance)
    return parts


def _refitted(
    parts: Parts, studies: Sequence[Study], template: Template, balance: Balance
) -> Parts:
    each = side_by_side(lambda s: _sums(s, divide(s, parts, template, balance)), studies)
    index, tokens, weights = reduce(lambda a, b: tuple(map(np.add, a, b)), each)
    index = cv2.GaussianBlur(index, (0, 0), 0.7) + 0.01 * parts.index
    return Parts(index / index.sum(axis=2, keepdims=True), tokens / (weights + 1e-6))


def divide(study: Study, parts: Parts, template: Template, balance: Balance) -> Floats:
    """Each part's probability on the study's view. D is bent to fit the parts as well."""
    assert study.pose
    glance, view, probability = study.glance, study.view, study.posterior.probability
    shares = parts.posterior(
        study.pose, view, glance.components, probability, glance.look, balance.part_sharpness
    )
    if balance.rules.stiffness is not None:
        observed = cv2.merge([observe(probability, view.edges), *(shares * probability)])
        to_view = np.linalg.inv(view.placement) @ study.pose.transform
        upright = resample(observed, to_view, study.pose.size, 0.0)
        part_gains = BEND_WEIGHT * template.shape[..., None] * parts.gains
        gains = cv2.merge([template.gains, part_gains])
        pose = deform(gains, upright, study.pose, BEND_STEPS, balance.rules.stiffness)
        study.adopt(pose, rough=False)
    return shares


def _sums(study: Study, shares: Floats) -> tuple[Floats, ...]:
    """What one photo adds to the index map, to the parts' tokens, and to their weights."""
    assert study.pose
    look, view = study.glance.look, study.view
    inside = cv2.merge(list(shares * study.subject))
    patches = look.pool(inside, view).reshape(-1, len(shares))
    tokens = patches.T @ look.tokens.reshape(len(patches), -1)
    return study.pose.gather(inside, view.placement), tokens, patches.sum(axis=0)[:, None]


def _first_parts(studies: Sequence[Study], shape: Floats, count: int) -> Parts:
    """Cluster the places inside the class's `shape` by their position and their mean token."""
    places = pixel_grid(*size_of(shape))
    inside = shape >= 0.5 * shape.max()
    some = np.argwhere(inside)[:: SEED_STEP**2]
    tokens = sum(_tokens_at(study, some) for study in studies) / np.float32(len(studies))
    positions = some[:, ::-1].astype(np.float32)
    points = np.hstack([_standard(np.asarray(tokens)), SEED_PLACE * _standard(positions)])
    members = np.eye(count, dtype=np.float32)[clusters(points, count)]
    sizes = members.sum(axis=0)[:, None] + np.float32(1e-6)
    distances = np.square(places[:, :, None] - members.T @ positions / sizes).sum(axis=3)
    index = 1 / (1 + distances * (3 * count / inside.sum())) ** 2
    index = (index / index.sum(axis=2, keepdims=True)).astype(np.float32)
    return Parts(index, members.T @ tokens / sizes)


def _tokens_at(study: Study, places: np.ndarray) -> Floats:
    """The token that lies over each canonical (row, column)."""
    pose = study.pose
    assert pose
    look = study.glance.look
    upright = pose.to_upright[places[:, 0], places[:, 1]]
    patches = apply(np.linalg.inv(look.placement) @ pose.transform, upright).round().astype(int)
    x, y = patches.clip(0, np.subtract(size_of(look.tokens), 1)).T
    return np.asarray(look.tokens[y, x])


def _standard(points: Floats) -> Floats:
    centred = points - points.mean(axis=0)
    return np.asarray(centred / (np.linalg.norm(centred) / len(points) ** 0.5 + np.float32(1e-6)))


def clusters(points: Floats, count: int) -> np.ndarray:
    """k-means, from a fixed seed. With too few points, some clusters stay empty."""
    cv2.setRNGSeed(0)
    stop = cv2.TERM_CRITERIA_MAX_ITER, 30, 0.0
    labels = np.empty((0, 1), np.int32)
    found = cv2.kmeans(points, min(count, len(points)), labels, stop, 5, cv2.KMEANS_PP_CENTERS)
    return np.asarray(found[1]).ravel()
