"""Chooses the latent space's axes. Its prior is round, so turning them changes no probability."""

import numpy as np

from locus_video.fsa.shapes import Shapes
from locus_video.records import Floats


def standardised(shapes: Shapes, latents: Floats) -> tuple[Shapes, Floats]:
    """Move the pictures' mean and spread into the weights, which EM alone does very slowly.

    One imagined picture from the prior keeps the spread regular when there are few.
    """
    mean = latents.mean(axis=0)
    centred = latents - mean
    root = _root((centred.T @ centred + np.eye(len(mean))) / (len(latents) + 1))
    return shapes.rebased(mean, root), centred @ np.linalg.inv(root)


def by_outline(shapes: Shapes) -> Floats:
    """Axes, as columns, of which the first change the outline most."""
    return np.linalg.eigh(_outline_metric(shapes))[1][:, ::-1]


def by_cycle(shapes: Shapes, path: Floats) -> Floats:
    """Axes of which the first two span the plane in which `path` (n, dimensions) circles most.

    A stride would otherwise share the first plane with slow drifts, such as a sinking head. Area is
    measured by change of outline, which prefers the stride to its harmonics.
    """
    root = _root(_outline_metric(shapes))
    points = (path - path.mean(axis=0)) @ root
    swept = points[:-1].T @ points[1:]
    plane = root @ np.linalg.svd(swept - swept.T)[0][:, :2]
    return np.asarray(np.linalg.qr(np.hstack([plane, by_outline(shapes)]))[0])


def _outline_metric(shapes: Shapes) -> Floats:
    steps = np.eye(shapes.dimensions)
    changes = np.array([(shapes.shares(v)[0] - shapes.shares(-v)[0]).ravel() for v in steps], float)
    return changes @ changes.T


def _root(matrix: Floats) -> Floats:
    values, directions = np.linalg.eigh(matrix)
    return np.asarray(directions * np.sqrt(values.clip(0)) @ directions.T)
