"""Score a folder of masks against the truth of a clip or a photo class."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, TypeVar

import click
import cv2
import numpy as np

from locus_video.records import Image, Mask
from tools import datasets, metrics
from tools.datasets import Case

Scores = dict[str, float]
Subject = TypeVar("Subject")


class _ScoredFrame(NamedTuple):
    number: int
    grey: Image
    mask: Mask
    truth: Mask


def score_clip(clip: Case, masks: Path) -> Scores:
    """In percent: J and F averaged over frames, and F1 over all the clip's pixels at once."""
    overlaps, outlines, areas = [], [], []
    for path in datasets.scored_truths(clip).values():
        mask, truth = _read_pair(masks / path.name, path)
        overlaps.append(metrics.jaccard(mask, truth))
        outlines.append(metrics.boundary_f(mask, truth))
        areas.append(np.count_nonzero(mask | truth))
    pooled = fmean(overlaps, areas) if any(areas) else 1.0
    return {
        "J": 100 * fmean(overlaps),
        "F": 100 * fmean(outlines),
        "F1": 100 * metrics.f1_from_jaccard(pooled),
    }


def flicker(clip: Case, masks: Path) -> float:
    """Change from frame to frame that flow does not explain, the masks' over the truth's.

    1 is as steady as the truth. It is `nan` where no two adjacent frames have truth.
    """
    in_masks = in_truth = 0
    for before, after in pairwise(_scored_frames(clip, masks)):
        if after.number == before.number + 1:
            sources = metrics.flow_sources(before.grey, after.grey)
            in_masks += metrics.unexplained_change(before.mask, after.mask, sources)
            in_truth += metrics.unexplained_change(before.truth, after.truth, sources)
    return in_masks / in_truth if in_truth else math.nan


def score_photo_class(photos: Case, masks: Path) -> Scores:
    """In percent: pixel accuracy and J, averaged over photos."""
    accuracies, overlaps = [], []
    for name in map(datasets.photo_mask_name, datasets.list_photos(photos.source)):
        mask, truth = _read_pair(masks / name, photos.truth / name)
        accuracies.append(metrics.pixel_accuracy(mask, truth))
        overlaps.append(metrics.jaccard(mask, truth))
    return {"accuracy": 100 * fmean(accuracies), "J": 100 * fmean(overlaps)}


def mean_scores(rows: Iterable[Scores]) -> Scores:
    """Each measure's mean over the rows that have it."""
    columns: dict[str, list[float]] = {}
    for row in rows:
        for name, value in row.items():
            columns.setdefault(name, []).extend([] if math.isnan(value) else [value])
    return {name: fmean(values) if values else math.nan for name, values in columns.items()}


def print_scores(
    subjects: Mapping[str, Subject], score: Callable[[Subject], Scores], with_mean: bool = True
) -> None:
    """A row for each subject, as soon as it is scored."""
    width = max(map(len, ["mean", *subjects]))

    def print_row(name: str, row: Scores) -> None:
        cells = (f"{measure} {value:6.2f}" for measure, value in row.items())
        click.echo("   ".join([name.ljust(width), *cells]))

    rows = []
    for name, subject in subjects.items():
        rows.append(score(subject))
        print_row(name, rows[-1])
    if with_mean:
        print_row("mean", mean_scores(rows))


def _read_pair(mask_path: Path, truth_path: Path) -> tuple[Mask, Mask]:
    """A mask and its truth, both cleared where the truth has no label."""
    mask, _ = datasets.read_mask(mask_path)
    truth, labelled = datasets.read_mask(truth_path)
    if mask.shape != truth.shape:
        raise click.ClickException(f"{truth_path} is not the size of the mask made for it")
    return mask & labelled, truth


def _scored_frames(clip: Case, masks: Path) -> Iterator[_ScoredFrame]:
    truths = datasets.scored_truths(clip)
    for number, frame in enumerate(datasets.read_bgr(clip.source)):
        if path := truths.get(number):
            grey = np.asarray(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), np.uint8)
            yield _ScoredFrame(number, grey, *_read_pair(masks / path.name, path))
