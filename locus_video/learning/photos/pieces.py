"""Decides which connected pieces of a photo's mask are its object."""

import cv2
import numpy as np

from locus_video.records import Floats, Image, Mask

SUBJECT, OTHER = 1, 2
COMPARABLE = 0.4  # of the largest piece's area
EXPECTED = 0.1  # the class shape's mean over a piece
GAP = 5  # pixels that do not part two pieces


def owners_of(mask: Mask, expected: Floats | None, near: float) -> Image:
    """SUBJECT on the largest piece and what belongs to it, OTHER on a second object, else 0.

    A piece belongs to it where the class's shape is `expected`. Without a shape, it must be as
    `near` as this share of the largest piece's mean side.
    """
    if not mask.any():
        return mask.view(np.uint8)
    count, pieces = cv2.connectedComponents(cv2.dilate(mask.view(np.uint8), np.ones((GAP, GAP))))
    sizes = np.bincount(pieces[mask], minlength=count)
    owners = np.where(sizes >= COMPARABLE * sizes.max(), OTHER, 0).astype(np.uint8)
    if expected is None:
        away = cv2.distanceTransform((pieces != sizes.argmax()).view(np.uint8), cv2.DIST_L2, 3)
        owners[np.bincount(pieces[away < near * sizes.max() ** 0.5], None, count) > 0] = SUBJECT
    else:
        owners[np.bincount(pieces[mask], expected[mask], count) > EXPECTED * sizes] = SUBJECT
    owners[sizes.argmax()] = SUBJECT
    return np.asarray(owners[np.asarray(pieces, np.intp)] * mask)
