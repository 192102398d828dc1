"""Where EM starts."""

import cv2
import numpy as np

from locus_video.geometry import centred_grid, pixel_grid, size_of
from locus_video.learning.photos.division import clusters
from locus_video.records import Floats, Size

RAREST = 0.01
BLUR = 0.03  # of the grid's mean side
CENTRAL_SHARE, CENTRAL_FALL = 0.9, 3.6
PULL_FALL = 1.9  # log-odds


def central_presence(size: Size) -> Floats:
    """A first mean shape, where no mask is known: photographers keep a subject in the middle."""
    return CENTRAL_SHARE * np.exp(-CENTRAL_FALL * _off_centre(size))


def central_odds(size: Size) -> Floats:
    """Log-odds that keep the object there. To the model alone, any layer could be the object."""
    return -PULL_FALL * _off_centre(size)


def _off_centre(size: Size) -> Floats:
    """The squared distance from the middle, which is 1 half way along each side."""
    return np.square(centred_grid(size)).sum(axis=2)


def compact_parts(presence: Floats, parts: int) -> Floats:
    """(parts, rows, columns): how near each place is to each of some clusters in a mean shape."""
    places = pixel_grid(*size_of(presence))
    inside = places[presence >= 0.5 * presence.max()]
    labels = clusters(inside, parts)
    members = np.eye(parts)[labels]
    middles = members.T @ inside / (members.sum(axis=0)[:, None] + 1e-6)
    distances = np.square(places - middles[:, None, None]).sum(axis=3)
    return np.asarray((1 + distances * parts / len(inside)) ** -4)


def first_layers(presence: Floats, weights: Floats) -> Floats:
    """(1 + parts, rows, columns): a mean shape, divided among the parts by their `weights`."""
    presence = presence.clip(RAREST, 1 - RAREST)
    weights = weights + RAREST * weights.max(axis=0) + 1e-30
    return np.array([1 - presence, *(presence * weights / weights.sum(axis=0))], np.float32)


def first_latents(masks: Floats, dimensions: int) -> Floats:
    """The principal components of soft `masks` (n, rows, columns), each of unit variance."""
    sigma = BLUR * masks[0].size ** 0.5
    rows = np.array([cv2.GaussianBlur(mask, (0, 0), sigma).ravel() for mask in masks], float)
    rows -= rows.mean(axis=0)
    components = np.linalg.eigh(rows @ rows.T)[1][:, :0:-1][:, :dimensions]
    return np.pad(components, ((0, 0), (0, dimensions - components.shape[1]))) * len(rows) ** 0.5


def first_memberships(counts: Floats, classes: int) -> Floats:
    """(n, layers, classes): for each layer, the pictures clustered by its histogram."""
    roots = np.sqrt(counts / (counts.sum(axis=2, keepdims=True) + 1)).astype(np.float32)
    labels = [clusters(layer.copy(), classes) for layer in roots.swapaxes(0, 1)]
    return np.eye(classes)[np.transpose(labels)]
