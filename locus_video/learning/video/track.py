"""One object that is being followed: its recent shape and edges, and its pose."""

from dataclasses import replace

import numpy as np

from locus_video.features.view import View
from locus_video.geometry import Box, area, box_of, intersection
from locus_video.inference.deformation import predict
from locus_video.inference.instance import Instance
from locus_video.learning.video.moments import Moment
from locus_video.model.pose import CANONICAL_PIXELS, Pose
from locus_video.model.rules import Rules
from locus_video.model.shape import Template
from locus_video.records import Floats

REMEMBER = 0.75  # of the class's statistics, per frame
# The present pose becomes the neutral one past this shift in D, or below this overlap of grids.
LONGEST_SHIFT, LEAST_OVERLAP = 10, 0.7


class Track:
    instance: Instance

    def __init__(self, number: int, rules: Rules, view: View, observed: Floats, box: Box) -> None:
        self.number, self.box, self._rules = number, box, rules
        pose = _neutral_pose(box)
        self._adopt(pose.gather(observed, view.placement), pose)

    def advance(self, last: Moment, warm: bool) -> None:
        """Start the next frame's pose from that in the `last` one."""
        if not warm:
            self.instance = replace(self.instance, cold=True)
        elif last.forward:
            bends, to_flow = self._rules.stiffness is not None, np.linalg.inv(last.to_picture)
            known = self.instance
            pose = predict(known.pose, known.presence, last.forward.flow, to_flow, bends)
            self.instance = Instance(known.template, pose)

    @property
    def expected_box(self) -> Box | None:
        return box_of(self.instance.presence > 0.3, self.instance.pose.transform)

    def learn(self, pose: Pose, sums: Floats, box: Box) -> None:
        """Add one frame's `sums`, gathered under `pose`. The object was found in `box`."""
        sums = REMEMBER * self._sums + sums
        neutral = _neutral_pose(box)
        overlap = area(intersection(neutral.box, pose.box)) / max(area(neutral.box), area(pose.box))
        if overlap < LEAST_OVERLAP or np.abs(pose.shifts).max() > LONGEST_SHIFT:
            sums, pose = pose.lay(pose.bend(sums), neutral.transform, neutral.size), neutral
        self._adopt(sums, pose)

    def _adopt(self, sums: Floats, pose: Pose) -> None:
        self._sums = sums
        self.instance = Instance(Template.of(sums, self._rules.shape, self._rules.edges), pose)


def _neutral_pose(box: Box) -> Pose:
    """A small object gets a small grid, which is no finer than the picture."""
    return Pose.around(box, min(CANONICAL_PIXELS, 2 * area(box) + 400))
