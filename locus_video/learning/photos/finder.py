"""Finds a fixed class in one photo."""

from locus_video.features.looks import Eye
from locus_video.learning.photos.balance import balance_for
from locus_video.learning.photos.records import Example, Finding
from locus_video.learning.photos.study import Study
from locus_video.model.class_model import ClassModel
from locus_video.model.shape import Template
from locus_video.settings import Settings


class ClassFinder:
    def __init__(self, model: ClassModel, eye: Eye, settings: Settings | None = None) -> None:
        self._model, self._eye = model, eye
        self._balance = balance_for(eye.features, settings or Settings())
        rules = self._balance.rules
        self._template = Template.of(model.sums, rules.shape, rules.edges)

    def find(self, example: Example) -> Finding:
        study = Study(example, self._eye, self._balance)
        study.segment(self._model.appearance)
        study.look_closer()
        for _ in range(2):
            study.segment(self._model.appearance, self._template)
        return Finding(study.piece, study.pose, 1.0, "ok")

    def score(self, example: Example) -> float:
        return 0.0
