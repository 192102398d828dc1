"""A known shape is put in a known pose, which T and D must find."""

import cv2
import numpy as np
import pytest

from locus_video.features.view import View
from locus_video.geometry import apply, pixel_grid, resample, sample, whole_box
from locus_video.inference import transform
from locus_video.inference.deformation import predict
from locus_video.inference.instance import Instance
from locus_video.inference.sweep import sweep
from locus_video.model.pose import Pose
from locus_video.model.rules import Rules
from locus_video.model.shape import Template, observe
from tools.metrics import jaccard

GRID, PICTURE = (80, 80), (240, 180)
CORNERS = np.array([(20, 16), (38, 16), (38, 44), (64, 44), (64, 62), (20, 62)])
BOOT = cv2.fillPoly(np.zeros(GRID, np.float32), [CORNERS], 1)
STIFFNESS = 0.5


def placed(x, y, scale=1.0, mirrored=False):
    return np.array([[-scale if mirrored else scale, 0, x], [0, scale, y], [0, 0, 1]], float)


def view_of(shape):
    grey = (60 + 140 * shape).astype(np.uint8)
    size = shape.shape[::-1]
    return View(np.dstack([grey] * 3), whole_box(size), size)


def laid(matrix, shape=BOOT):
    return resample(shape, np.linalg.inv(matrix), PICTURE, 0.0)


def instance_at(matrix, **state):
    template = Template.of(5 * observe(BOOT, view_of(BOOT).edges), 1.0, 0.2)
    return Instance(template, Pose.rigid(matrix, GRID), **state)


def fitted(instance, shape, stiffness=None):
    view = view_of(shape)
    return instance.fitted(view, observe(shape, view.edges), stiffness)


def corner_error(pose, matrix):
    return np.linalg.norm(apply(pose.transform, CORNERS) - apply(matrix, CORNERS), axis=1).max()


def silhouette(instance):
    return instance.pose.lay(instance.presence, np.eye(3), PICTURE) > 0.5


@pytest.mark.parametrize(
    "truth",
    [placed(60, 40), placed(64, 37), placed(66, 42, 0.9)],
    ids=["at rest", "shifted", "shrunk"],
)
def test_a_warm_start_recovers_shift_and_scale(truth):
    assert corner_error(fitted(instance_at(placed(60, 40)), laid(truth)).pose, truth) < 3


@pytest.mark.parametrize(
    "truth",
    [placed(150, 90), placed(5, 10, 1.7), placed(200, 30, 1.3, True), placed(70, 110, 0.7, True)],
    ids=["far", "large", "mirrored", "small and mirrored"],
)
def test_a_cold_search_finds_place_scale_and_mirroring(truth):
    pose = fitted(instance_at(np.eye(3), cold=True), laid(truth)).pose
    assert np.sign(pose.transform[0, 0]) == np.sign(truth[0, 0])
    assert corner_error(pose, truth) < 3


def test_a_warm_start_tries_far_fewer_poses_for_the_same_answer(monkeypatch):
    tried = []
    fit, correlate = transform.fit, cv2.matchTemplate

    def counted_fit(*arguments):
        tried.append(1)
        return fit(*arguments)

    def counted_correlation(*arguments):
        scores = correlate(*arguments)
        tried.append(scores.size)
        return scores

    monkeypatch.setattr(transform, "fit", counted_fit)
    monkeypatch.setattr(cv2, "matchTemplate", counted_correlation)
    truth, fits, poses = placed(62, 41), {}, {}
    for cold in (False, True):
        tried.clear()
        pose = fitted(instance_at(placed(60, 40), cold=cold), laid(truth)).pose
        assert corner_error(pose, truth) < 2
        fits[cold], poses[cold] = tried.count(1), sum(tried)
    assert 0 < fits[False] < fits[True]
    assert 50 * poses[False] < poses[True]


def test_the_field_recovers_a_bend_that_no_transform_explains():
    places = pixel_grid(*GRID).copy()
    places[..., 1] += 9 * np.clip((places[..., 0] - 38) / 26, 0, 1)  # lifts the toe
    shape, start = laid(placed(60, 40), sample(BOOT, places, 0.0)), placed(60, 40)
    rigid = fitted(instance_at(start, rough=True), shape)
    bent = fitted(instance_at(start, rough=True), shape, STIFFNESS)
    overlap = jaccard(silhouette(bent), shape > 0.5)
    assert overlap > max(0.92, jaccard(silhouette(rigid), shape > 0.5) + 0.05)
    in_picture = apply(bent.pose.transform, bent.pose.to_upright)
    toe, heel = in_picture[53, 60], in_picture[53, 24]
    assert 0.5 < (heel[1] - toe[1]) / (9 * 22 / 26) < 1.2  # the prior holds the field back


def test_the_field_stays_flat_on_an_unbent_shape():
    pose = fitted(instance_at(placed(60, 40), rough=True), laid(placed(60, 40)), STIFFNESS).pose
    assert np.abs(pose.shifts).max() <= 1


def test_the_flow_predicts_the_next_shift_and_scale():
    start, motion = placed(60, 40), placed(-1, -6, 1.05)
    flow = apply(motion, pixel_grid(*PICTURE)) - pixel_grid(*PICTURE)
    pose = predict(Pose.rigid(start, GRID), BOOT, flow, np.eye(3), True)
    assert corner_error(pose, motion @ start) < 0.5
    assert np.abs(pose.shifts).max() < 0.5


def test_the_class_shape_completes_a_part_that_the_evidence_misses():
    truth = laid(placed(60, 40))
    evidence = 4 * truth - 2
    evidence[80:, 104:] = -0.5  # the toe is camouflaged, and so has no edge either
    view, components = view_of((evidence > 0).astype(np.float32)), np.zeros_like(truth, np.uint8)
    rules = Rules(shape=1.0, edges=0.2, palette=0.0, smoothness=2.0)
    alone = sweep(view, components, evidence, rules)
    helped = sweep(view, components, evidence, rules, [instance_at(placed(60, 40))])
    assert jaccard(alone.posterior.mask, truth > 0.5) < 0.8
    assert jaccard(helped.posterior.mask, truth > 0.5) > 0.93
