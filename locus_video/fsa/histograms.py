"""The appearance model: in each picture, each layer draws a class, then its pixels' words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from locus_video.records import Floats

SHARED = 0.1  # pictures' worth of its layer's histogram in each class's
ANY_WORD = 0.02  # the share of a histogram that is spread over all words


@dataclass(frozen=True)
class Histograms:
    """The slides' pi, `chances` (layers, classes), and phi, `words` (layers, classes, words)."""

    chances: Floats
    words: Floats

    @cached_property
    def _logs(self) -> Floats:
        return np.log(self.words)

    def posterior(self, counts: Floats) -> Floats:
        """p(class | a layer's pixels), from each layer's `counts` (layers, words)."""
        logs = np.log(self.chances) + np.einsum("lkw,lw->lk", self._logs, counts)
        return _normalised(np.exp(logs - logs.max(axis=1, keepdims=True)))

    def drawn(self, chances: Floats, random: np.random.Generator) -> Floats:
        """(layers, words): for each layer, the histogram of a class drawn by `chances`."""
        classes = (chances.cumsum(axis=1)[:, :-1] <= random.random((len(chances), 1))).sum(axis=1)
        return np.asarray(self.words[np.arange(len(classes)), classes])

    @classmethod
    def fit(cls, counts: Floats, memberships: Floats) -> "Histograms":
        """The M-step, from `counts` (n, layers, words) and `memberships` (n, layers, classes)."""
        words = np.einsum("nlk,nlw->lkw", memberships, counts)
        words += SHARED * counts.mean(axis=0)[:, None] + 1e-6
        words = (1 - ANY_WORD) * _normalised(words) + ANY_WORD / words.shape[2]
        chances = _normalised(memberships.sum(axis=0) + 1)
        return cls(chances.astype(np.float32), words.astype(np.float32))


def _normalised(values: Floats) -> Floats:
    return np.asarray(values / values.sum(axis=-1, keepdims=True))
