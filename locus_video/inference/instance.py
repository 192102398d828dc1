"""One object in one picture: a class's shape and edges, in a pose."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from locus_video.features.view import View
from locus_video.geometry import resample
from locus_video.inference.deformation import COLD_STEPS, WARM_STEPS, deform
from locus_video.inference.transform import climb, search
from locus_video.model.pose import Pose
from locus_video.model.shape import INSIDE, Template, gained_odds
from locus_video.records import Floats


@dataclass(frozen=True)
class Instance:
    """Of a `cold` instance's pose only the grid is known, so it has no say in the mask.

    Of a `rough` one's, T is known and D is not.
    """

    template: Template
    pose: Pose
    cold: bool = False
    rough: bool = False

    @cached_property
    def presence(self) -> Floats:
        """The class's mean shape on the upright grid."""
        return self.pose.bend(self.template.shape)

    @cached_property
    def _gains(self) -> Floats:
        return self.pose.bend(self.template.gains)

    def odds(self, view: View) -> Floats:
        """The log-odds of object that the class's shape and edges give."""
        gains = self.pose.lay(self._gains, view.placement, view.size)
        return self.template.floor + gained_odds(gains, view.edges)

    def fitted(self, view: View, observed: Floats, stiffness: float | None) -> "Instance":
        """With T, then D, fitted to what was `observed`. A `stiffness` of None leaves D."""
        if self.cold:
            areas = (observed[..., INSIDE].sum() + 1) / (self.template.shape.sum() + 1)
            matrix, _ = search(self.template.gains, observed, float(areas) ** 0.5)
            pose = Pose.rigid(view.placement @ matrix, self.pose.size)
        else:
            start = np.linalg.inv(view.placement) @ self.pose.transform
            matrix, _ = climb(self._gains, observed, start)
            pose = replace(self.pose, transform=view.placement @ matrix)
        if stiffness is not None:
            upright = resample(observed, matrix, pose.size, 0.0)
            steps = COLD_STEPS if self.cold or self.rough else WARM_STEPS
            pose = deform(self.template.gains, upright, pose, steps, stiffness)
        return Instance(self.template, pose)
