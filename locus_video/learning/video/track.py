"""One object that is being followed: its recent shape and edges, its pose and its trace."""

from dataclasses import replace

import numpy as np

from locus_video.features.view import View
from locus_video.geometry import Box, area, box_of, intersection
from locus_video.inference.deformation import predict
from locus_video.inference.instance import Instance
from locus_video.learning.video.moments import Moment
from locus_video.learning.video.trace import Patch, Trace
from locus_video.model.pose import Pose
from locus_video.model.rules import Rules
from locus_video.model.shape import INSIDE, SEEN, Template
from locus_video.records import Floats

CANONICAL_PIXELS = 80 * 80
FORGET = 0.25  # of the class's statistics, per frame that shows them
# The present pose becomes the neutral one past this shift in D, or below this overlap of grids.
LONGEST_SHIFT, LEAST_OVERLAP = 10, 0.7
IN_SIGHT = 0.7  # behind another object, a track coasts below this share of its side


class Track:
    """`number` is None until the track has proved itself; `heir` is the track that absorbed it.

    Meanwhile it may go by the number of a `host`, as it last did at the age of `hosted` frames.
    `credit` is the seconds for which it has shown itself to be a thing apart, and `favour` the key
    frames' recent log-odds on it. `nearness` orders overlapping tracks in depth. `certainty` is how
    sure its number is. `came_from` and `went_to` are the numbers that it touched first and last.
    """

    instance: Instance
    _sums: Floats

    def __init__(self, rules: Rules, view: View, observed: Floats, patch: Patch) -> None:
        self.trace, self.box = Trace(patch), patch.box
        self.number: int | None = None
        self.heir: Track | None = None
        self.host: Track | None = None
        self.came_from = self.went_to = frozenset[int]()
        self.frames, self.hosted, self.certainty = 1, 0, 1.0
        self.credit = self.favour = self.nearness = 0.0
        self._rules = rules
        pose = _neutral_pose(patch.box)
        self._adopt(pose.gather(observed, view.placement), pose)
        self._shown: Floats | None = self.instance.presence

    def advance(self, last: Moment, moment: Moment, warm: bool) -> None:
        """Start the pose in this `moment` from that in the `last` one."""
        before, known = self.trace.centre, self.instance
        self.trace.advance(moment.camera, moment.frame.time - last.frame.time)
        if self._shown is None:
            transform = known.pose.transform.copy()
            transform[:2, 2] += self.trace.centre - before
            self.instance = Instance(known.template, replace(known.pose, transform=transform))
        elif not warm:
            self.instance = replace(known, cold=True)
        elif last.forward:
            bends, to_flow = self._rules.stiffness is not None, np.linalg.inv(last.to_picture)
            pose = predict(known.pose, self._shown, last.forward.flow, to_flow, bends)
            self.instance = Instance(known.template, pose)
        self._shown = None

    @property
    def expected_box(self) -> Box | None:
        return box_of(self.instance.presence > 0.3, self.instance.pose.transform)

    def learn(self, pose: Pose, sums: Floats, patch: Patch, alone: bool) -> None:
        """Add one frame's `sums`, gathered under `pose`. What is hidden is not forgotten."""
        self.frames += 1
        self.box = patch.box
        if not alone and patch.side < IN_SIGHT * self.trace.side:
            self.trace.unseen = 0.0
            return
        self.trace.note(patch, alone)
        seen = 1.0 if alone else sums[..., SEEN, None]
        total = (1 - FORGET * seen) * self._sums + sums
        neutral = _neutral_pose(patch.box)
        overlap = area(intersection(neutral.box, pose.box)) / max(area(neutral.box), area(pose.box))
        if (
            overlap < LEAST_OVERLAP * (1 if alone else 0.6)
            or np.abs(pose.shifts).max() > LONGEST_SHIFT
        ):
            total, sums = (
                pose.lay(pose.bend(s), neutral.transform, neutral.size) for s in (total, sums)
            )
            pose = neutral
        self._adopt(total, pose)
        self._shown = pose.bend(np.ascontiguousarray(sums[..., INSIDE]))

    def trade_places(self, other: "Track") -> None:
        """Each has been following the other's object."""
        self.instance, other.instance = other.instance, self.instance
        self._sums, other._sums = other._sums, self._sums
        self.trace.trade_places(other.trace)

    def _adopt(self, sums: Floats, pose: Pose) -> None:
        self._sums = sums
        self.instance = Instance(Template.of(sums, self._rules.shape, self._rules.edges), pose)


def _neutral_pose(box: Box) -> Pose:
    """A small object gets a small grid, which is no finer than the picture."""
    return Pose.around(box, min(CANONICAL_PIXELS, 2 * area(box) + 400))
