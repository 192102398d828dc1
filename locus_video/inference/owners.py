"""Divides a mask between the objects that were expected in it, and new ones."""

from collections.abc import Sequence

import cv2
import numpy as np

from locus_video.features.view import View
from locus_video.inference.instance import Instance
from locus_video.records import MOST_LABELS, Image, Mask

CLAIM = 0.3  # the presence from which an instance claims a pixel
GAP = 0.35  # a part lies within this share of its body's mean side
FEWEST_PIXELS = 12


def divide(mask: Mask, view: View, instances: Sequence[Instance]) -> Image:
    """Number the mask's pixels: from 1 for `instances`, then on for new objects, largest first.

    Specks that belong to nothing get 0.
    """
    count, parts = cv2.connectedComponents(mask.view(np.uint8))
    owners = _claimed(mask, view, instances) if instances else np.zeros(mask.shape, np.uint8)
    if count == 2 and owners.any():
        return owners
    loose = mask.copy()
    for owner in range(1, len(instances) + 1):
        own = owners == owner
        body = _body(own, parts)
        owners[own & ~body] = 0
        loose &= ~body
    for owner in range(len(instances) + 1, MOST_LABELS + 1):
        body = _body(loose, parts)
        if np.count_nonzero(body) < FEWEST_PIXELS:
            break
        owners[body] = owner
        loose &= ~body
    return owners


def _claimed(mask: Mask, view: View, instances: Sequence[Instance]) -> Image:
    """Each pixel goes to the instance that is likeliest there, or to the nearest such claim."""
    presences = [each.pose.lay(each.presence, view.placement, view.size) for each in instances]
    claims = mask & (np.maximum.reduce(presences) > CLAIM)
    if len(instances) == 1 or not claims.any():
        return (mask & claims.any()).view(np.uint8)
    _, nearest = cv2.distanceTransformWithLabels(
        (~claims).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    claimants = np.zeros(nearest.max() + 1, np.uint8)
    claimants[nearest[claims]] = np.argmax([presence[claims] for presence in presences], axis=0) + 1
    return claimants[nearest] * mask


def _body(pixels: Mask, parts: np.ndarray) -> Mask:
    """Of `pixels`, those in their largest part and in the parts near it."""
    sizes = np.bincount(parts[pixels], minlength=1)
    if np.count_nonzero(sizes) < 2:
        return pixels.copy()
    largest = pixels & (parts == sizes.argmax())
    distance = cv2.distanceTransform((~largest).view(np.uint8), cv2.DIST_L2, 3)
    near = np.zeros(parts.max() + 1, bool)
    near[parts[pixels & (distance <= GAP * sizes.max() ** 0.5)]] = True
    return np.asarray(pixels & near[parts])
