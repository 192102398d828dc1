"""One photo under study: its features, and the present belief in its mask and pose."""

from functools import partial

import cv2
import numpy as np

from locus_video.features.looks import Eye, Look
from locus_video.features.view import View
from locus_video.geometry import box_of, resample, size_of, surround, whole_box
from locus_video.inference.cut import Posterior
from locus_video.inference.instance import Instance
from locus_video.inference.outline import Piece
from locus_video.inference.sweep import sweep
from locus_video.inference.transform import search
from locus_video.learning.photos.balance import Balance
from locus_video.learning.photos.glance import Glance
from locus_video.learning.photos.pieces import SUBJECT, owners_of
from locus_video.learning.photos.records import Example
from locus_video.model.appearance import Appearance
from locus_video.model.layout import Layout, measure
from locus_video.model.pose import Pose
from locus_video.model.shape import INSIDE, SEEN, Template, background_odds, observe
from locus_video.model.signature import describe_palettes, describe_tokens
from locus_video.records import Floats, Mask

MARGIN = 0.12  # around the object, in a close glance
KNOWN_ODDS = 100.0
KEPT_FRAMING = 0.5  # of that prior, once the class's shape has a say
BACKGROUND_SIDE = 32


class Study:
    """`sums` is what the photo adds to its class's statistics; None while it has no pose.

    `subject` is the mask without any second object. `agreement` is its overlap with the class's
    shape, and `edge_agreement` how much of the class's layout it shows; both run from 0 to 1.
    """

    posterior: Posterior
    subject: Mask

    def __init__(self, example: Example, eye: Eye, balance: Balance) -> None:
        self._example, self._eye, self.balance = example, eye, balance
        if eye not in example.glances:
            box = whole_box(size_of(example.image))
            example.glances[eye] = Glance.at(example.image, box, eye, *balance.wide)
        self.glance = self._wide = example.glances[eye]
        self.pose: Pose | None = None
        self.sums: Floats | None = None
        self.agreement = self.edge_agreement = 1.0
        self._rough = False

    @property
    def view(self) -> View:
        return self.glance.view

    @property
    def piece(self) -> Piece:
        return Piece(self.view, self.posterior.mask.view(np.uint8), self.posterior.probability)

    @property
    def is_told(self) -> bool:
        return self._example.mask is not None

    def truth(self) -> Floats | None:
        mask = self._example.mask
        return None if mask is None else self.view.read(mask.astype(np.float32))

    def look_closer(self, appearance: Appearance) -> None:
        """Spend a second glance on the object alone, and segment that."""
        box = box_of(self.posterior.mask, self.view.placement)
        if box and self.balance.close:
            box = surround(box, MARGIN, self.view.whole)
            image, probability = self._example.image, self.posterior.probability
            self.glance = Glance.at(image, box, self._eye, *self.balance.close, probability)
            self.segment(appearance)

    def segment(
        self,
        appearance: Appearance,
        template: Template | None = None,
        background: Floats | None = None,
    ) -> None:
        """One sweep. Without a pose, the `template` is searched for from cold."""
        view, instances, expected = self.view, [], None
        if template:
            pose = self.pose or Pose.rigid(np.eye(3), size_of(template.shape))
            instances = [Instance(template, pose, cold=not self.pose, rough=self._rough)]
            if self.pose and self.balance.rules.shape:
                expected = pose.lay(instances[0].presence, view.placement, view.size)
        divide = partial(owners_of, expected=expected, near=self.balance.near)
        swept = sweep(
            view,
            self.glance.components,
            self._evidence(appearance, expected is not None, background),
            self.balance.rules if template else self.balance.first_rules,
            instances,
            (lambda mask: mask.view(np.uint8)) if self.is_told else divide,
        )
        kept, found = swept.owners > 0, swept.posterior
        self.posterior = Posterior(kept, found.probability * (kept | ~found.mask))
        self.subject, self._rough = swept.owners == SUBJECT, False
        if template:
            self._keep(swept.instances[0].pose, swept.sums[0])
            self.agreement = _overlap(self.sums, template.shape)

    def _evidence(self, appearance: Appearance, posed: bool, background: Floats | None) -> Floats:
        if (truth := self.truth()) is not None:
            return KNOWN_ODDS * (2 * truth - 1)
        balance, view = self.balance, self.view
        odds = balance.appearance * appearance.odds(self.glance.look, view, balance.limit)
        if not balance.semantic:
            odds += (KEPT_FRAMING if posed else 1) * self.glance.framing
        if background is not None and balance.background:
            odds += background_odds(view.read(background), view.edges, balance.background)
        return odds + balance.bias

    def _keep(self, pose: Pose, sums: Floats | None) -> None:
        self.pose, self.sums = None if sums is None else pose, sums
        if sums is not None:
            # Past the view there is no object. A place left unseen would draw the search to it.
            sums[..., SEEN] = 1

    def adopt(self, pose: Pose, rough: bool) -> None:
        """Take `pose`, and gather the present mask under it. If `rough`, D is yet to be found."""
        observed = observe(self.posterior.probability, self.view.edges)
        self._keep(pose, pose.gather(observed, self.view.placement))
        self._rough = rough

    def place(self, layout: Layout) -> float:
        """Search for T by the `layout` of edges; return the log-ratio that it gains per pixel."""
        side = float(np.prod(self.view.size)) ** 0.5
        matrix, score = search(layout.gains, self._measured(), layout.scale * side)
        self.pose = Pose.rigid(self.view.placement @ matrix, size_of(layout.mean))
        self._rough, self.edge_agreement = True, layout.shown_by(self.layout(self.pose))
        return score / side**2

    def layout(self, pose: Pose) -> Layout:
        """This photo's own, as the T of `pose` alone brings it to the canonical grid."""
        rigid = Pose.rigid(pose.transform, pose.size)
        scale = rigid.transform[1, 1] / np.prod(self.view.whole) ** 0.5
        return Layout(rigid.gather(self._measured(), self.view.placement), float(scale))

    def _measured(self) -> Floats:
        return measure(self.posterior.probability, self.glance.grain)

    def background_sums(self) -> Floats:
        """What the photo adds to the background's edges, on a grid that spans it."""
        observed = observe(1 - self.posterior.probability, self.view.edges)
        fine = np.empty((4 * BACKGROUND_SIDE,) * 2)
        spread = resample(observed, np.linalg.inv(self.view.onto(fine)), size_of(fine), 0.0)
        return cv2.resize(spread, (BACKGROUND_SIDE,) * 2, interpolation=cv2.INTER_AREA)

    def targets(self) -> list[tuple[Look, Floats]]:
        """Each look, with each of its patches' share of object."""
        looks = [self._wide.look] + [self.glance.look] * (self.glance is not self._wide)
        return [(look, look.pool(self.posterior.probability, self.view)) for look in looks]

    def description(self) -> Floats:
        """Of the subject, from the wide glance, which is the same whatever the class."""
        if not self.balance.semantic:
            return describe_palettes(self.view, self.subject)
        look = self._wide.look
        shares = self.subject if self.subject.any() else self.posterior.probability
        return describe_tokens(look, look.pool(shares.astype(np.float32), self.view))


def _overlap(sums: Floats | None, shape: Floats) -> float:
    if sums is None:
        return 0.0
    own = sums[..., INSIDE]
    return float(np.minimum(own, shape).sum() / (np.maximum(own, shape).sum() + 1e-6))
