from math import nan

import numpy as np
import pytest
from conftest import make_footage, write_pictures

from locus_video.cli.entry import SUBCOMMANDS
from locus_video.render.style import VIEWS
from tools import datasets, variants, workloads
from tools.benchmark_all import Timing, command_words, print_table
from tools.command import Cost
from tools.encoding import FRAME_RATE
from tools.identities import boxes_in, score_tracks
from tools.scenes.crowd import Scene


@pytest.fixture(scope="module")
def hiding():
    return list(Scene("hide", 2, identical=True, moving_camera=True).shots())


@pytest.fixture(scope="module")
def take():
    footage = make_footage(count=12, pan=1.0)
    return [(image, mask > 0) for image, mask in zip(footage.images, footage.masks, strict=True)]


def test_a_scene_is_seeded_and_hides_a_body_for_two_seconds(hiding):
    scene = Scene("hide", 2, identical=True, moving_camera=True)
    np.testing.assert_array_equal(next(scene.shots()).picture, hiding[0].picture)
    assert (next(scene.shots(seed=1)).picture != hiding[0].picture).any()
    assert sum(1 not in shot.labels for shot in hiding) >= 2 * FRAME_RATE
    assert min(hiding[0].shown + hiding[-1].shown) > 0.9


def test_idf1_is_full_for_the_truth_and_falls_with_a_swap(hiding):
    truth = [boxes_in(shot.labels) for shot in hiding]
    assert score_tracks(hiding, truth) == {"IDF1": 100, "MOTA": 100, "switches": 0, "numbers": 2}
    swapped = truth[:60] + [{3 - n: box for n, box in boxes.items()} for boxes in truth[60:]]
    scores = score_tracks(hiding, swapped)
    assert scores["switches"] == 2
    assert scores["IDF1"] < 60


@pytest.mark.parametrize("name", variants.VARIANTS)
def test_a_variants_truth_lies_on_its_object(take, name):
    scored = [(p, truth) for p, truth in variants.VARIANTS[name](take) if truth is not None]
    assert any(truth.any() for _, truth in scored) == (name != "camera-only")
    for picture, truth in scored if name != "camera-only" else ():
        is_orange = picture[..., 0] > 1.5 * picture[..., 2]
        is_orange &= picture[..., 0] > 0.9 * picture[..., 1]
        assert np.mean(is_orange != truth) < 0.02


def test_the_long_variant_lasts_a_minute_and_the_cut_leaves_its_lead_unscored(take):
    assert sum(1 for _ in variants.minute(take)) >= 60 * FRAME_RATE
    truths = [truth for _, truth in variants.cut(take, take[:5])]
    assert [truth is None for truth in truths[:6]] == [True] * 5 + [False]


def test_every_third_clip_is_held_out(tmp_path, take):
    for name in "abcdefg":
        (tmp_path / name / "truth").mkdir(parents=True)
        write_pictures(tmp_path / name / "frames", [take[0][0]])
    for split, names in (("held-out", "cf"), ("tuning", "abdeg")):
        assert "".join(clip.name for clip in datasets.find_clips(tmp_path, split=split)) == names


@pytest.mark.parametrize("quick", [True, False])
def test_the_benchmark_calls_every_command_and_view_correctly(quick):
    jobs = [job for job in workloads.jobs(quick) if job.function in SUBCOMMANDS]
    assert {job.function for job in jobs} == set(SUBCOMMANDS)
    assert {job.options.get("view", "layers") for job in jobs} == set(VIEWS)
    for job in jobs:
        words = list(command_words(list(job.arguments), job.options))
        SUBCOMMANDS[job.function].make_context("", words)  # raises on a wrong call


def test_the_benchmark_keeps_each_least_time_yardsticks_included():
    job = next(workloads.jobs(quick=True))
    first, second = Timing(job, Cost(6, 9, 3), 4, (12, 3)), Timing(job, Cost(8, 7, 2), 3, (16, 2))
    assert first.best_with(second) == second.best_with(first)
    assert first.best_with(second) == Timing(job, Cost(6, 9, 3), 3, (12, 2))


def test_the_benchmark_ranks_by_the_peer_and_gives_both_distances(capsys):
    jobs, cost = {job.name: job for job in workloads.jobs(quick=True)}, Cost(1, 2, 3)
    yardsticks = {workloads.MAIN_JOB: (2, 1 / 8), "--live": (4, 1 / 16), "apply": (0.5, nan)}
    print_table([Timing(jobs[name], cost, 1, each) for name, each in yardsticks.items()])
    rows = [line.split("|")[1:-1] for line in capsys.readouterr().out.splitlines()[2:]]
    assert [[cell.strip() for cell in (row[0], *row[-4:])] for row in rows] == [
        ["apply", "2.00", "4.00", "", ""],
        ["main job", "0.50", "1.00", "8.0", "1.00"],
        ["`--live`", "0.25", "0.50", "16.0", "2.00"],
    ]
