"""Divides a mask between the objects that were expected in it, and new ones."""

from collections.abc import Sequence

import cv2
import numpy as np

from locus_video.records import MOST_LABELS, Floats, Image, Mask

CLAIM = 0.3  # the presence from which an object claims a pixel
SOLID = 0.5  # and from which it hides those behind it
STRAY = 0.2  # the distance from a claim, in its sides, that lowers a bid by 1
PART = 0.25  # a loose part with more of its body's area may be another object
FEWEST_PIXELS, SPECK = 12, 8  # of an object, and of a loose part of one


def divide(mask: Mask, presences: Sequence[Floats], bids: Sequence[Floats], gap: float) -> Image:
    """Number the mask's pixels: from 1 for the `presences`, then on for new objects, largest first.

    Where objects overlap, the highest of their `bids` wins. A small loose part joins a body within
    `gap` times its mean side. Specks that belong to nothing get 0.
    """
    count, parts = cv2.connectedComponents(mask.view(np.uint8))
    owners = _claimed(mask, presences, bids) if presences else np.zeros(mask.shape, np.uint8)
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


def _claimed(mask: Mask, presences: Sequence[Floats], bids: Sequence[Floats]) -> Image:
    """Each pixel goes to the highest bid, which falls with distance from the bidder's claim."""
    claims = [mask & (presence > CLAIM) for presence in presences]
    if len(claims) == 1:
        return (mask & claims[0].any()).view(np.uint8)
    owners, best = np.zeros(mask.shape, np.uint8), np.full(mask.shape, -np.inf, np.float32)
    for owner, (claim, bid) in enumerate(zip(claims, bids, strict=True), 1):
        if count := np.count_nonzero(claim):
            distance = cv2.distanceTransform((~claim).view(np.uint8), cv2.DIST_L2, 3)
            offer = bid - distance / (STRAY * count**0.5)
            owners[offer > best] = owner
            np.maximum(best, offer, out=best)
    return owners * mask


def beside(body: Mask, gap: float) -> Mask:
    """True within `gap` times the mean side of `body`."""
    distance = cv2.distanceTransform((~body).view(np.uint8), cv2.DIST_L2, 3)
    return np.asarray(distance <= 1.5 + gap * np.count_nonzero(body) ** 0.5)


def _body(pixels: Mask, parts: np.ndarray, gap: float) -> Mask:
    """Of `pixels`, those in their largest part and in the small parts near it."""
    sizes = np.bincount(parts[pixels], minlength=1)
    if np.count_nonzero(sizes) < 2:
        return pixels.copy()
    near = np.zeros(parts.max() + 1, bool)
    near[parts[pixels & beside(pixels & (parts == sizes.argmax()), gap)]] = True
    near[: len(sizes)] &= (sizes >= SPECK) & (sizes < PART * sizes.max())
    near[sizes.argmax()] = True
    return np.asarray(pixels & near[parts])
