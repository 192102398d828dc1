"""What a class's objects have in common as wholes: the paper's class prior on features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from locus_video.features.looks import Look
from locus_video.records import Floats

# Pictures of one individual, or a single picture, agree more than a class's next member will.
MOST_USUAL = 0.8


@dataclass(frozen=True)
class Signature:
    """`direction` is the unit mean of the objects' descriptions; `usual` their median likeness."""

    direction: Floats
    usual: float

    @classmethod
    def of(cls, descriptions: Sequence[Floats]) -> "Signature":
        """From the more typical half, so that photos of something else do not count."""
        rows = np.array(descriptions)
        chosen = np.ones(len(rows), bool)
        for _ in range(3):
            others = _unit(rows[chosen].sum(axis=0) - rows * chosen[:, None])
            likenesses = (rows * others).sum(axis=1)
            chosen = likenesses >= 0.75 * np.median(likenesses.clip(0)) - 1e-6
            chosen[likenesses.argmax()] = True
        usual = np.median(likenesses) if len(rows) > 1 else MOST_USUAL
        return cls(_unit(rows[chosen].sum(axis=0)), float(np.clip(usual, 0.05, MOST_USUAL)))

    def likeness(self, description: Floats) -> float:
        """A cosine: up to a scale, the log-likelihood of a von Mises-Fisher distribution."""
        return float(self.direction @ description)


def describe(look: Look, shares: Floats) -> Floats:
    """The unit mean token of an object that has `shares` of the look's patches; 0 without one."""
    return _unit(np.tensordot(shares, look.tokens, 2))


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))
