"""A trotting fox's joints. It faces +x, y is up from the ground, and its back is 1 high."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from locus_video.records import Floats
from tools.scenes.canvas import direction, left_normals

STRIDE = 1.5  # ground covered in one cycle of the legs
STANCE = 0.46  # the share of a cycle that a paw is down


@dataclass(frozen=True)
class Pose:
    """`phase` counts strides; the head and tail are raised by angles in radians."""

    phase: float
    head: float = 0.0
    tail: float = 0.0

    @property
    def bounce(self) -> Floats:
        """The trunk is lowest in the middle of each diagonal pair's stance."""
        return np.array([0, -0.018 * math.cos(4 * math.pi * (self.phase - STANCE / 2))])


def trunk(pose: Pose) -> Floats:
    """From the rump to the top of the neck."""
    back = [(-0.68, 0.8), (-0.5, 0.77), (-0.17, 0.76), (0.16, 0.73), (0.42, 0.76), (0.6, 0.86)]
    return np.vstack([back + pose.bounce, on_head(pose, (0.04, 0))])


def on_head(pose: Pose, points: ArrayLike) -> Floats:
    """Place points given from the back of the skull, with x along the muzzle."""
    forward = direction(pose.head - 0.2 + 0.03 * math.sin(4 * math.pi * pose.phase))
    nape = np.array([0.73, 1.0 + 0.2 * pose.head]) + 0.5 * pose.bounce
    return nape + np.asarray(points) @ np.stack([forward, left_normals(forward)])


def tail(pose: Pose) -> Floats:
    """From the root to the tip, with a wave running down it."""
    links = np.arange(5)
    wave = 0.045 * (1 + links) * np.sin(2 * np.pi * pose.phase - 0.9 * links)
    droop = np.array([0.45, 0.5, 0.3, 0.08, -0.12]) - pose.tail + wave
    steps = np.vstack([(0, 0), 0.205 * direction(np.pi + droop)])
    return np.array([-0.56, 0.86]) + pose.bounce + np.cumsum(steps, axis=0)


def foreleg(pose: Pose, lag: float) -> Floats:
    """Shoulder blade, shoulder, elbow, wrist, paw and toe."""
    paw, reach, lift = _step(pose.phase + lag, 0.42)
    shoulder = np.array([0.41 + 0.07 * reach, 0.7]) + pose.bounce
    fold = 0.4 * reach - 1.45 * lift
    wrist = paw + 0.14 * direction(np.pi / 2 + fold)
    elbow = _hinge(shoulder, wrist, 0.24, 0.32, -1)
    toe = paw + 0.08 * direction(-0.12 - 1.7 * lift)
    return np.array([np.array([0.33, 0.86]) + pose.bounce, shoulder, elbow, wrist, paw, toe])


def hindleg(pose: Pose, lag: float) -> Floats:
    """Pelvis, hip, knee, hock, paw and toe."""
    paw, reach, lift = _step(pose.phase + lag, -0.53)
    hip = np.array([-0.48 + 0.03 * reach, 0.72]) + pose.bounce
    hock = paw + 0.22 * direction(np.pi / 2 + 0.12 + 0.55 * reach - 0.45 * lift)
    knee = _hinge(hip, hock, 0.27, 0.28, 1)
    toe = paw + 0.085 * direction(-0.12 - 1.2 * lift)
    return np.array([np.array([-0.47, 0.88]) + pose.bounce, hip, knee, hock, paw, toe])


def _step(phase: float, home: float) -> tuple[Floats, float, float]:
    """A paw's place, how far forward it is from -1 to 1, and how high from 0 to 1."""
    phase %= 1
    if phase < STANCE:
        reach, lift = 1 - 2 * phase / STANCE, 0.0  # backwards at the ground's own speed
    else:
        swing = math.pi * (phase - STANCE) / (1 - STANCE)
        reach, lift = -math.cos(swing) - 0.2 * math.sin(2 * swing), math.sin(swing)
    return np.array([home + reach * STANCE * STRIDE / 2, 0.04 + 0.16 * lift]), reach, lift


def _hinge(start: Floats, end: Floats, upper: float, lower: float, side: int) -> Floats:
    """The joint between two bones that link `start` to `end`; straight if they fall short."""
    span = end - start
    distance = float(np.linalg.norm(span))
    along = min(upper, (upper**2 - lower**2 + distance**2) / (2 * distance))
    return (
        start + span * along / distance + side * left_normals(span) * math.sqrt(upper**2 - along**2)
    )
