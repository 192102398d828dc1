"""Finds a fixed class in one photo."""

from dataclasses import replace

import numpy as np

from locus_video.features.looks import Eye, token_depth
from locus_video.learning.photos.balance import Balance, balance_for
from locus_video.learning.photos.confidence import confidence_in, status_of
from locus_video.learning.photos.division import divide
from locus_video.learning.photos.records import Example, Finding
from locus_video.learning.photos.study import Study
from locus_video.model.class_model import ClassModel
from locus_video.model.parts import Parts
from locus_video.model.shape import SEEN, Template
from locus_video.records import Floats
from locus_video.settings import Settings

# Photos of one class differ more than the model allows, so more than these add no certainty.
MOST_PHOTOS = 20
PALETTE_WEIGHT = 0.15  # in recognition, beside the layout


class ClassFinder:
    def __init__(self, model: ClassModel, eye: Eye, settings: Settings | None = None) -> None:
        self._model, self._eye = model, eye
        self._balance = balance_for(eye.features, settings or Settings())
        self._template = template_of(model.sums, self._balance)
        self._last_template = template_of(model.sums, self._balance.last())

    @classmethod
    def for_masks(cls, model: ClassModel) -> "ClassFinder":
        """For examples with true masks, whose poses and parts need no look by the network."""
        parts = model.parts
        if parts:
            parts = Parts(parts.index, np.zeros((len(parts.tokens), token_depth("color")), "f4"))
        return cls(replace(model, layout=None, parts=parts), Eye("color"))

    def find(self, example: Example) -> Finding:
        study, model = self._started(example), self._model
        study.look_closer(model.appearance)
        for _ in range(2 if model.layout else 1):
            if model.layout:
                study.place(model.layout)
            study.segment(model.appearance, self._template, model.background)
        return self.conclude(study)

    def score(self, example: Example) -> float:
        study, model = self._started(example), self._model
        if not model.layout:
            return model.signature.likeness(study.description())
        gained = study.place(model.layout)
        study.segment(model.appearance, self._template, model.background)
        return gained + PALETTE_WEIGHT * model.signature.palette_likelihood(study.description())

    def conclude(self, study: Study) -> Finding:
        """Give `study` its last sweep, and say what it found."""
        study.balance = self._balance.last()
        study.segment(self._model.appearance, self._last_template, self._model.background)
        confidence = confidence_in(study, self._model.signature)
        status = status_of(study, confidence)
        if status == "absent":
            piece = replace(study.piece, owners=np.zeros_like(study.piece.owners))
            return Finding(piece, None, confidence, status)
        parts = None
        if self._model.parts and study.pose:
            shares = divide(study, self._model.parts, self._template, self._balance)
            parts = (shares.argmax(axis=0) + 1).astype(np.uint8)
        return Finding(study.piece, study.pose, confidence, status, parts)

    def _started(self, example: Example) -> Study:
        study = Study(example, self._eye, self._balance)
        study.segment(self._model.appearance)
        return study


def template_of(sums: Floats, balance: Balance) -> Template:
    return Template.of(capped(sums), balance.rules.shape, balance.rules.edges)


def capped(sums: Floats) -> Floats:
    return sums * np.float32(MOST_PHOTOS / max(MOST_PHOTOS, sums[..., SEEN].max()))
