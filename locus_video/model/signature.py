"""What a class's objects have in common as wholes: the paper's class prior on features."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from locus_video.features.looks import Look
from locus_video.features.view import View
from locus_video.records import Floats, Mask

# Pictures of one individual, or a single picture, agree more than a class's next member will.
MOST_USUAL = 0.85
# Fixed bins stand in for the palette's components, which differ from photo to photo.
LIGHT_STEPS = 50, 100, 150, 200, 248
COLOUR_STEPS = tuple(128 + step for step in (-24, -10, -3, -0.5, 0.5, 3, 10, 24))
EDGE_STEPS = 0.15, 0.45
STEPS = LIGHT_STEPS, COLOUR_STEPS, COLOUR_STEPS, EDGE_STEPS
BINS = tuple(len(steps) + 1 for steps in STEPS)
PALETTES_DEPTH = 2 * math.prod(BINS)
RAREST = 1e-4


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

    def palette_likelihood(self, description: Floats) -> float:
        """For a `describe_palettes`: the log-likelihood of a pixel, averaged over the layers.

        Unlike a cosine, it does not hold against a class that its colours vary.
        """
        proportions = _unit(self.direction.reshape(2, -1)).ravel() ** 2
        return float(description**2 @ np.log(proportions + RAREST))


def describe_tokens(look: Look, shares: Floats) -> Floats:
    """The unit mean token of an object that has `shares` of the look's patches; 0 without one."""
    return _unit(np.tensordot(shares, look.tokens, 2))


def describe_palettes(view: View, mask: Mask) -> Floats:
    """Both layers' proportions of colour and edge strength. Roots make a cosine Bhattacharyya's."""
    planes = *view.lab.transpose(2, 0, 1), view.edges
    bins = np.ravel_multi_index(tuple(map(np.digitize, planes, STEPS)), BINS)
    counts = [np.bincount(bins[layer], minlength=math.prod(BINS)) for layer in (mask, ~mask)]
    roots = np.sqrt(np.add(counts, 1e-6))  # so that an empty layer is even, and unlikely
    return (_unit(roots).ravel() / 2**0.5).astype(np.float32)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))
