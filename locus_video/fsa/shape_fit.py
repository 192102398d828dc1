"""The M-step for the shapes: gradient ascent on the expected log-probability of the layers."""

from dataclasses import dataclass

import numpy as np

from locus_video.fsa.shapes import Shapes
from locus_video.kernels.factored import layer_shares
from locus_video.records import Floats

MEAN_FREEDOM = 0.1  # the prior's hold on the mean logits, beside that on the factors


@dataclass(frozen=True)
class ShapeFit:
    """Each picture's `latents` (n, dimensions), and the `shares` (n, 1 + parts, pixels) of layers.

    A Gaussian prior holds the weights: `ridge` near 0, and `smoothness` near their neighbours.
    """

    latents: Floats
    shares: Floats
    ridge: float
    smoothness: float

    def gradient(self, shapes: Shapes) -> Floats:
        """Of the sum of shares x log softmax, plus the log prior."""
        anything = np.ones_like(self.shares[0])
        surprises = np.empty_like(self.shares[:, 1:], order="C")
        for latent, shares, out in zip(self.latents, self.shares, surprises, strict=True):
            np.subtract(shares[1:], layer_shares(shapes.flat, latent, anything)[1:], out=out)
        gradient = np.tensordot(self._inputs().T, surprises, 1).reshape(shapes.weights.shape)
        pull = self.ridge * shapes.weights + self.smoothness * _roughness(shapes.weights)
        pull[0] *= MEAN_FREEDOM
        return np.asarray(gradient - pull)

    def climb(self, start: Shapes, steps: int) -> Shapes:
        """Nesterov's method. A softmax's curvature is at most 1/2, which gives a safe step."""
        inputs = self._inputs()
        curvature = np.linalg.norm(inputs.T @ inputs, 2) / 2 + self.ridge + 8 * self.smoothness
        weights = ahead = start.weights
        for step in range(steps):
            before, weights = weights, ahead + self.gradient(Shapes(ahead)) / np.float32(curvature)
            ahead = weights + step / (step + 3) * (weights - before)
        return Shapes(weights)

    def _inputs(self) -> Floats:
        return np.column_stack([np.ones(len(self.latents)), self.latents]).astype(np.float32)


def _roughness(weights: Floats) -> Floats:
    """The gradient of half the summed squares of the differences between neighbours."""
    down, across = np.diff(weights, axis=2), np.diff(weights, axis=3)
    gradient = np.zeros_like(weights)
    gradient[:, :, 1:] += down
    gradient[:, :, :-1] -= down
    gradient[..., 1:] += across
    gradient[..., :-1] -= across
    return gradient
