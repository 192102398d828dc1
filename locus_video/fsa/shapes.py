"""The shape model: a softmax over parts and background, with logits linear in a latent vector."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from locus_video.kernels.factored import layer_shares
from locus_video.records import Floats, Size


@dataclass(frozen=True)
class Shapes:
    """`weights` (1 + dimensions, parts, rows, columns) holds the mean logits c, then the factors F.

    Only differences of logits matter, so the background's are 0.
    """

    weights: Floats

    @property
    def dimensions(self) -> int:
        return len(self.weights) - 1

    @property
    def parts(self) -> int:
        return int(self.weights.shape[1])

    @property
    def size(self) -> Size:
        return self.weights.shape[3], self.weights.shape[2]

    @cached_property
    def flat(self) -> Floats:
        """The weights as the kernels take them."""
        return np.ascontiguousarray(self.weights, np.float32).reshape(*self.weights.shape[:2], -1)

    def logits(self, latent: Floats) -> Floats:
        """(parts, rows, columns)"""
        return np.tensordot(np.append(1, latent).astype(np.float32), self.weights, 1)

    def shares(self, latent: Floats) -> Floats:
        """Each layer's probability (1 + parts, rows, columns), the background's first."""
        anything = np.ones((1 + self.parts, self.flat.shape[2]), np.float32)
        return layer_shares(self.flat, latent, anything).reshape(-1, *self.weights.shape[2:])

    def rebased(self, origin: Floats, axes: Floats) -> "Shapes":
        """The same shapes, where the latent vector u means what `origin + axes @ u` did."""
        factors = np.tensordot(axes.T, self.weights[1:], 1)
        return Shapes(np.concatenate([self.logits(origin)[None], factors], dtype=np.float32))
