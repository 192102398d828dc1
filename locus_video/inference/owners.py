"""Divides a mask between the objects that were expected in it, and new ones."""

from collections.abc import Sequence

import cv2
import numpy as np

from locus_video.records import MOST_LABELS, Floats, Image, Mask

CLAIM = 0.3  # the presence from which an object claims a pixel
SOLID = 0.5  # and from which it hides those behind it
FEWEST_PIXELS, SPECK = 12, 8  # of an object, and of a loose part of one


def divide(mask: Mask, presences: Sequence[Floats], nearness: Sequence[float], gap: float) -> Image:
    """Number the mask's pixels: from 1 for the `presences`, then on for new objects, largest first.

    Where objects overlap, the greatest `nearness` wins. A loose part joins a body within `gap`
    times its mean side. Specks that belong to nothing get 0.
    """
    count, parts = cv2.connectedComponents(mask.view(np.uint8))
    owners = _claimed(mask, presences, nearness) if presences else np.zeros(mask.shape, np.uint8)
    if count == 2 and owners.any():
        return owners
    loose = mask.copy()
    for owner in range(1, len(presences) + 1):
        own = owners == owner
        body = _body(own, parts, gap)
        owners[own & ~body] = 0
        loose &= ~body
    # What lies in one part with an object's body is no new object.
    held, parts = np.zeros(count, np.uint8), np.asarray(parts, np.int32)
    held[parts[owners > 0]] = owners[owners > 0]
    owners[loose] = held[parts[loose]]
    loose &= owners == 0
    for owner in range(len(presences) + 1, MOST_LABELS + 1):
        body = _body(loose, parts, gap)
        if np.count_nonzero(body) < FEWEST_PIXELS:
            break
        owners[body] = owner
        loose &= ~body
    return owners


def _claimed(mask: Mask, presences: Sequence[Floats], nearness: Sequence[float]) -> Image:
    """Each pixel goes to the object that is likeliest seen there, or to the nearest such claim."""
    claims = mask & (np.maximum.reduce(presences) > CLAIM)
    if len(presences) == 1 or not claims.any():
        return (mask & claims.any()).view(np.uint8)
    _, nearest = cv2.distanceTransformWithLabels(
        (~claims).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    bids = np.array([presence[claims] for presence in presences])
    bids += (bids > SOLID) * np.argsort(np.argsort(nearness))[:, None]
    claimants = np.zeros(nearest.max() + 1, np.uint8)
    claimants[nearest[claims]] = bids.argmax(axis=0) + 1
    return claimants[nearest] * mask


def beside(body: Mask, gap: float) -> Mask:
    """True within `gap` times the mean side of `body`."""
    distance = cv2.distanceTransform((~body).view(np.uint8), cv2.DIST_L2, 3)
    return np.asarray(distance <= 1.5 + gap * np.count_nonzero(body) ** 0.5)


def _body(pixels: Mask, parts: np.ndarray, gap: float) -> Mask:
    """Of `pixels`, those in their largest part and in the parts near it."""
    sizes = np.bincount(parts[pixels], minlength=1)
    if np.count_nonzero(sizes) < 2:
        return pixels.copy()
    near = np.zeros(parts.max() + 1, bool)
    near[parts[pixels & beside(pixels & (parts == sizes.argmax()), gap)]] = True
    near[: len(sizes)] &= sizes >= min(SPECK, sizes.max())
    return np.asarray(pixels & near[parts])
