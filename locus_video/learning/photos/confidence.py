"""How sure we are that a photo holds the class, and that its mask is right."""

import numpy as np

from locus_video.learning.photos.records import Status
from locus_video.learning.photos.study import Study
from locus_video.model.signature import Signature

ABSENT, UNCERTAIN = 0.25, 0.5
UNRELATED = 0.4  # of the usual likeness; objects of any two kinds have about so much
SHAPE_SHARE = 0.2


def confidence_in(study: Study, signature: Signature) -> float:
    """From 0 to 1. Colours vary too much within a class; with those, only shape and edges count."""
    if study.is_told or not study.subject.any():
        return float(study.subject.any())
    if not study.balance.semantic:
        return float(study.agreement * np.cbrt(study.edge_agreement))
    likeness = signature.likeness(study.description()) / signature.usual
    alike = float(np.clip((likeness - UNRELATED) / (1 - UNRELATED), 0, 1))
    return alike * (1 - SHAPE_SHARE * (1 - study.agreement))


def status_of(study: Study, confidence: float) -> Status:
    """An odd shape alone is no proof that the object is of another kind."""
    if not study.subject.any() or (study.balance.semantic and confidence < ABSENT):
        return "absent"
    return "ok" if confidence >= UNCERTAIN else "uncertain"
