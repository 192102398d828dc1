"""The page about a class and its photos."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from locus_video.fsa.space import ShapeSpace
from locus_video.learning.photos.records import Portrait, Status
from locus_video.model.pose import Pose
from locus_video.render.photos import part_map, shaded
from locus_video.render.report.page import data_uri, render
from locus_video.render.report.shape_space import Mark, section


@dataclass(frozen=True)
class Card:
    """One photo. `picture` is a data URI; an unreadable photo has none."""

    name: str
    status: Status
    confidence: float
    picture: str = ""
    note: str = ""
    mark: Mark | None = None


def pose_note(pose: Pose, portrait: Portrait) -> str:
    """Where the middle of the class's shape lies in the photo, and how large it is there."""
    rows, columns = np.nonzero(portrait.shape >= 0.5 * portrait.shape.max())
    x, y, _ = pose.transform @ (columns.mean(), rows.mean(), 1)
    across = pose.transform[0, 0] * (np.ptp(columns) + 1)
    return f"at {x:.0f}, {y:.0f} · {abs(across):.0f} px wide" + " · mirrored" * bool(across < 0)


def class_page(
    label: str,
    method: str,
    features: str,
    portrait: Portrait,
    cards: Sequence[Card] = (),
    space: ShapeSpace | None = None,
) -> str:
    maps = [("Shape", "how often each place is object", shaded(portrait.shape))]
    if portrait.edges is not None:
        maps.append(("Edges", "their mean strength", shaded(portrait.edges)))
    if portrait.parts is not None:
        note = f"the likeliest of {portrait.parts.shape[2]}"
        maps.append(("Parts", note, part_map(portrait.shape, portrait.parts)))
    return render(
        "photos.html",
        title=label,
        method=method,
        features=features,
        pictures=portrait.pictures,
        maps=[(name, note, data_uri(image, lossless=True)) for name, note, image in maps],
        cards=sorted(cards, key=lambda card: card.confidence),
        space=space and section(space, [card.mark for card in cards if card.mark]),
    )
