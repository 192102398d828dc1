"""Looks: a grid of feature vectors over part of a picture, for the class's appearance."""

import warnings
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from locus_video.errors import LocusWarning
from locus_video.features.network import Network
from locus_video.features.network_cache import REPOSITORY, REVISION, WeightsUnavailable
from locus_video.features.network_shape import WIDTH
from locus_video.features.texture import colour_planes, texture_planes
from locus_video.features.view import View, crop, shrink
from locus_video.geometry import Box, fit_pixels, onto_box, size_of
from locus_video.records import Floats, Image, Mask
from locus_video.settings import Features

# Without the network, a token is a set of waves over a small patch's colour and edge strength.
WAVES = 128
FINER = 4  # such patches per patch of the network
BANDWIDTH = 12.0  # levels of Lab over which two tokens stay alike
LIGHTNESS, EDGE_LEVELS = 0.4, 100.0  # what L and edge strength count, beside a and b

# A saved model names its recipe. Raise the number whenever the tokens change their meaning.
RECIPES: dict[Features, str] = {
    "dino": f"{REPOSITORY}@{REVISION[:8]} 1",
    "color": "color 1",
    "texture": "texture 1",
}


def token_depth(features: Features) -> int:
    return WIDTH if features == "dino" else WAVES


KINSHIP = 0.15  # the fall in two tokens' cosine that makes them e times less alike


@dataclass(frozen=True)
class Look:
    """Unit-length `tokens` (rows, columns, depth) over `box`.

    `attention` (rows, columns) is how much each stands out as a subject; it averages 1.
    """

    tokens: Floats
    attention: Floats
    box: Box

    @property
    def placement(self) -> Floats:
        return onto_box(size_of(self.tokens), self.box)

    def _centred(self) -> Floats:
        tokens = self.tokens - self.tokens.mean(axis=(0, 1))
        return np.asarray(tokens / (np.linalg.norm(tokens, axis=2, keepdims=True) + 1e-6))

    def like(self, row: int | np.intp, column: int | np.intp) -> Floats:
        """Each patch's cosine with one of them."""
        tokens = self._centred()
        return np.asarray(tokens @ tokens[row, column])

    def typicality(self, shares: Floats) -> Floats:
        """How far each patch lies from the background's mean (0) towards the object's (1).

        `shares` says how much of each patch is object.
        """
        tokens, inside = self._centred().reshape(shares.size, -1), shares.ravel() + 1e-6
        own, other = inside / inside.sum(), (1 - inside) / (1 - inside).sum()
        along = tokens @ ((own - other) @ tokens)
        along -= other @ along
        return np.asarray(along / (own @ along + 0.02)).reshape(shares.shape)

    @cached_property
    def _kinship(self) -> Floats:
        tokens = self._centred().reshape(-1, self.tokens.shape[2])
        weights = np.exp((tokens @ tokens.T - 1) / KINSHIP)
        np.fill_diagonal(weights, 1e-9)
        return weights / weights.sum(axis=1, keepdims=True)

    def among_kin(self, values: Floats, steps: int) -> Floats:
        """One value per patch, averaged over a random walk of `steps` between like patches."""
        flat = values.ravel()
        for _ in range(steps):
            flat = self._kinship @ flat
        return flat.reshape(values.shape)

    def spread(self, values: Floats, view: View) -> Floats:
        """One value per patch, interpolated to the pixels of `view`."""
        to_patches = np.linalg.inv(self.placement) @ view.placement
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(values, to_patches[:2], view.size, None, flags, cv2.BORDER_REPLICATE)

    def pool(self, values: Floats, view: View) -> Floats:
        """The mean over each patch of `values` on `view`; 0 past the view."""
        columns, rows = size_of(self.tokens)
        fine = 4 * columns, 4 * rows
        to_view = np.linalg.inv(view.placement) @ onto_box(fine, self.box)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        samples = cv2.warpAffine(values, to_view[:2], fine, flags=flags)
        return cv2.resize(samples, (columns, rows), interpolation=cv2.INTER_AREA)


class Eye:
    """Measures pictures with one set of features. `auto` is resolved here."""

    def __init__(self, features: Features, threads: int = 1) -> None:
        self._network = None
        if features in ("auto", "dino"):
            try:
                self._network, features = Network(threads), "dino"
            except WeightsUnavailable as error:
                if features == "dino":
                    raise
                message = f"using colour alone, which gives less accurate masks; {error}"
                warnings.warn(message, LocusWarning, stacklevel=2)
                features = "color"
        self.features: Features = features

    def planes(self, view: View) -> Floats:
        """The measurements that the palette explains."""
        return (texture_planes if self.features == "texture" else colour_planes)(view.lab)

    def look(self, image: Image, box: Box, patches: int, focus: Mask | None = None) -> Look:
        """The network looks less closely away from `focus`, a mask that spans `box`."""
        if self._network:
            return Look(*self._network.describe(crop(image, box), patches, focus), box)
        view = View.of(image, box, 64 * patches)
        size = fit_pixels(view.size, FINER * patches)
        planes = self.planes(view)
        if self.features == "texture":
            planes = np.concatenate([planes[:3], np.abs(planes[9:])])
        planes = np.concatenate([planes, view.edges[None] * EDGE_LEVELS])
        measured = np.dstack([shrink(plane, size) for plane in planes])
        measured[..., 0] *= LIGHTNESS
        phases = measured @ (_frequencies(len(planes)) / BANDWIDTH)
        tokens = np.dstack([np.cos(phases), np.sin(phases)]) / np.float32((WAVES // 2) ** 0.5)
        return Look(tokens, np.ones(tokens.shape[:2], np.float32), box)


@cache
def _frequencies(depth: int) -> Floats:
    """Random Fourier features: a linear rule on them is a smooth function of the measurements.

    Saved models depend on these numbers, and only the legacy generator's stream is frozen.
    """
    return np.random.RandomState(0).standard_normal((depth, WAVES // 2)).astype(np.float32)
