"""Learns a class from photos."""

from collections.abc import Callable, Iterable

import numpy as np

from locus_video.features.looks import Eye
from locus_video.learning.photos.balance import balance_for
from locus_video.learning.photos.records import Example, Finding
from locus_video.learning.photos.study import Study
from locus_video.model.appearance import Appearance
from locus_video.model.class_model import ClassModel
from locus_video.model.pose import Pose
from locus_video.model.shape import Template, observe
from locus_video.settings import Settings


def learn_class(
    examples: Iterable[Example],
    eye: Eye,
    settings: Settings | None = None,
    parts: int = 0,
    progress: Callable[[float], None] = lambda share: None,
) -> tuple[ClassModel, list[Finding]]:
    """The class that `examples` share, and what it finds in each."""
    balance = balance_for(eye.features, settings or Settings())
    studies = [Study(example, eye, balance) for example in examples]
    appearance = Appearance.first_guess(
        (s.look, s.look.attention**2, 1 / (1 + s.look.attention**4)) for s in studies
    )
    for turn in range(3):
        for study in studies:
            if turn == 2:
                study.look_closer()
            study.segment(appearance)
        lessons = [
            appearance.lesson(s.look, s.look.pool(s.posterior.probability, s.view)) for s in studies
        ]
        appearance = Appearance.taught(np.sum(lessons, axis=0), balance.ridge * len(studies))
    first = studies[0]
    observed = observe(first.posterior.probability, first.view.edges)
    sums = Pose.around(first.box or first.view.box).gather(observed, first.view.placement)
    for study in studies:
        study.segment(appearance, Template.of(sums, balance.rules.shape, balance.rules.edges))
        sums = sums if study.sums is None else sums + study.sums
    model = ClassModel(eye.features, appearance, sums, np.zeros((32, 32, 4), np.float32))
    return model, [Finding(s.piece, s.pose, 1.0, "ok") for s in studies]
