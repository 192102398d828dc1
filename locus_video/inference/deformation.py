"""Finds D (equation 10), and predicts a pose from the last frame's."""

from collections.abc import Iterable
from functools import cache

import cv2
import numpy as np

from locus_video.geometry import apply, pixel_grid, rescaling, sample, size_of
from locus_video.kernels.matching import block_scores, improve_rows
from locus_video.model.pose import BLOCK, Pose
from locus_video.records import Floats

WARM_STEPS, COLD_STEPS = (1,), (4, 4, 2, 2, 1)


def deform(
    gains: Floats, upright: Floats, pose: Pose, steps: Iterable[int], stiffness: float
) -> Pose:
    """Move each block of D by at most each of `steps` in turn, so that `gains` fit `upright`.

    Squared differences are no metric, so alpha-expansion would be inexact. Dynamic programming
    along rows, then columns, never lowers the objective.
    """
    for step in steps:
        moves = _moves() * step
        padded = cv2.copyMakeBorder(pose.bend(gains), step, step, step, step, cv2.BORDER_CONSTANT)
        scores = block_scores(padded, upright, moves, BLOCK)
        pose = Pose(
            pose.transform,
            pose.shifts + best_moves(scores, pose.shifts, moves.astype(np.float32), stiffness),
        )
    return pose


def best_moves(scores: Floats, shifts: Floats, moves: Floats, stiffness: float) -> Floats:
    """Each block's move. `moves[0]` must be no move, which wins ties."""
    chosen = np.zeros(scores.shape[:2], np.int64)
    for _ in range(2):
        improve_rows(scores, shifts, moves, chosen, stiffness)
        scores, shifts, chosen = (
            np.ascontiguousarray(a.swapaxes(0, 1)) for a in (scores, shifts, chosen)
        )
    return moves[chosen]


def strain(shifts: Floats) -> float:
    """The summed squared difference between neighbouring blocks (equation 2)."""
    return float(sum(np.square(np.diff(shifts, axis=axis)).sum() for axis in (0, 1)))


def predict(pose: Pose, presence: Floats, flow: Floats, to_flow: Floats, bends: bool) -> Pose:
    """Move `pose` along `flow`, trusting it where the upright `presence` says that the object is.

    `to_flow` takes the picture's pixels to the flow's grid. T takes the shift and scale that the
    flow shares, and D the rest.
    """
    blocks = size_of(pose.shifts)
    places = apply(rescaling(blocks, pose.size), pixel_grid(*blocks))
    matrix = to_flow @ pose.transform
    moved = sample(flow, apply(matrix, places)) @ np.linalg.inv(matrix[:2, :2]).T.astype(np.float32)
    weights = cv2.resize(presence, blocks, interpolation=cv2.INTER_AREA)[..., None] ** 2 + 1e-6
    shares = weights / weights.sum()
    middle, shift = (places * shares).sum(axis=(0, 1)), (moved * shares).sum(axis=(0, 1))
    arms = places - middle
    growth = float(
        np.clip((shares * arms * moved).sum() / ((shares * arms * arms).sum() + 1), -0.1, 0.1)
    )
    offset = shift - growth * middle
    transform = pose.transform @ np.array(
        [[1 + growth, 0, offset[0]], [0, 1 + growth, offset[1]], [0, 0, 1]]
    )
    if not bends:
        return Pose(transform, pose.shifts)
    rest = (moved - shift - growth * arms) * weights
    rest = cv2.GaussianBlur(rest, (0, 0), 1.0) / (
        cv2.GaussianBlur(weights, (0, 0), 1.0)[..., None] + 0.02
    )
    rest = rest.astype(np.float32)
    return Pose(transform, sample(pose.shifts, pixel_grid(*blocks) - rest / BLOCK) - rest)


@cache
def _moves() -> np.ndarray:
    return np.array([(x, y) for y in (0, -1, 1) for x in (0, -1, 1)])
