"""One photo under study: its features, and the present belief in its mask and pose."""

import numpy as np

from locus_video.features.looks import Eye
from locus_video.features.view import View
from locus_video.geometry import Box, box_of, size_of, surround, whole_box
from locus_video.inference.instance import Instance
from locus_video.inference.outline import Piece
from locus_video.inference.sweep import sweep
from locus_video.learning.photos.balance import Balance
from locus_video.learning.photos.records import Example
from locus_video.model.appearance import Appearance
from locus_video.model.palette import Palette
from locus_video.model.pose import Pose
from locus_video.model.shape import Template
from locus_video.records import Floats

MARGIN = 0.12
KNOWN_ODDS = 100.0


class Study:
    def __init__(self, example: Example, eye: Eye, balance: Balance) -> None:
        self.example, self._eye, self._balance = example, eye, balance
        self.pose: Pose | None = None
        self.sums: Floats | None = None
        self._aim(whole_box(size_of(example.image)), balance.wide_patches)

    def _aim(self, box: Box, patches: int) -> None:
        self.look = self._eye.look(self.example.image, box, patches)
        self.view = View.of(self.example.image, box, self._balance.pixels, 2.0)
        planes = self._eye.planes(self.view)
        self._components = Palette.fit(planes).assign(planes)

    def look_closer(self) -> None:
        if self.box and self._balance.close_patches:
            self._aim(surround(self.box, MARGIN, self.view.whole), self._balance.close_patches)

    @property
    def box(self) -> Box | None:
        return box_of(self.posterior.mask, self.view.placement)

    @property
    def piece(self) -> Piece:
        return Piece(self.view, self.posterior.mask.view(np.uint8), self.posterior.probability)

    def segment(
        self, appearance: Appearance, template: Template | None = None, cold: bool = False
    ) -> None:
        evidence = appearance.odds(self.look, self.view, self._balance.appearance)
        if self.example.mask is not None:
            evidence = KNOWN_ODDS * (2 * self.view.read(self.example.mask.astype(np.float32)) - 1)
        instances = []
        if template:
            pose = self.pose or Pose.rigid(np.eye(3), size_of(template.shape))
            instances = [Instance(template, pose, cold or not self.pose)]
        swept = sweep(self.view, self._components, evidence, self._balance.rules, instances)
        self.posterior = swept.posterior
        if template:
            self.sums = swept.sums[0]
            self.pose = None if self.sums is None else swept.instances[0].pose
