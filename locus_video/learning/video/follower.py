"""The follower sweeps every frame of one shot, around each object that it expects there."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

from locus_video.features.looks import Eye
from locus_video.features.view import View
from locus_video.geometry import (
    Box,
    area,
    box_of,
    intersection,
    merged,
    size_of,
    surround,
)
from locus_video.inference.outline import Estimate, Piece
from locus_video.inference.owners import divide
from locus_video.inference.sweep import observe_owner, sweep
from locus_video.learning.video.balance import Balance
from locus_video.learning.video.cues import Cue
from locus_video.learning.video.identities import Identities
from locus_video.learning.video.moments import Moment
from locus_video.learning.video.scenery import Scenery
from locus_video.learning.video.track import Track
from locus_video.model.palette import Palette
from locus_video.records import Floats, Image, label_of

PIXELS = 40_000  # for all of a frame's views together
MARGIN = 0.12
MOST_VIEWS = 24
KEYS_BESIDE_PLATE = 0.5  # what the key frames count where a plate has seen the background


class Follower:
    def __init__(self, eye: Eye, balance: Balance, numbers: Iterator[int], warm: bool) -> None:
        self._eye, self._balance, self._warm = eye, balance, warm
        self._identities = Identities(numbers)
        self._scenery = Scenery(balance.rules.edges)
        self._tracks: list[Track] = []
        self._last: Moment | None = None
        self._confidences: dict[int, float] = {}

    def follow(self, cue: Cue) -> Estimate:
        moment, frame = cue.moment, cue.moment.frame
        size = size_of(frame.image)
        expected: list[tuple[Track, Box]] = []
        for track in self._tracks:
            assert self._last
            track.advance(self._last, self._warm)
            if box := track.expected_box:
                expected.append((track, box))
        self._scenery.advance(moment, cue.plate)
        boxes = [*(box for _, box in expected), *cue.boxes(), *self._scenery.changed_boxes()]
        windows = merged(
            intersection(surround(box, MARGIN, size), moment.picture_box) for box in boxes
        )
        windows = sorted(filter(area, windows), key=area, reverse=True)[:MOST_VIEWS]

        self._last, self._tracks, self._confidences = moment, [], {}
        pieces = []
        for window in windows:
            pixels = PIXELS * area(window) ** 0.5 / sum(area(other) ** 0.5 for other in windows)
            tracks = [track for track, box in expected if area(intersection(box, window))]
            pieces.append(self._sweep(cue, View.of(frame.image, window, pixels), tracks))
        self._scenery.learn(pieces)
        self._identities.note(frame.time, self._tracks)
        found = tuple(piece for piece in pieces if piece.owners.any())
        return Estimate(
            frame.index, frame.time, moment.shot, size, found, self._confidences, moment.camera
        )

    def _sweep(self, cue: Cue, view: View, tracks: list[Track]) -> Piece:
        planes = self._eye.planes(view)
        components = (cue.palette or Palette.fit(planes)).assign(planes)
        instances = [track.instance for track in tracks]
        evidence = self._evidence(cue, view, components)
        swept = sweep(
            view,
            components,
            evidence,
            self._balance.rules,
            instances,
            partial(divide, view=view, instances=instances),
        )
        labels = np.zeros(256, np.uint8)
        for owner in range(1, int(swept.owners.max()) + 1):
            own = swept.owners == owner
            box = box_of(own, view.placement)
            if box is None or self._scenery.lay_ghost(view, own):
                continue
            if owner <= len(tracks):
                track, sums = tracks[owner - 1], swept.sums[owner - 1]
                assert sums is not None
                track.learn(swept.instances[owner - 1].pose, sums, box)
            else:
                number = self._identities.number_for(
                    cue.moment.frame.time, box, [*tracks, *self._tracks]
                )
                track = Track(
                    number, self._balance.rules, view, observe_owner(view, swept, owner), box
                )
            track.box = box
            self._tracks.append(track)
            labels[owner] = label_of(track.number)
            self._confidences[track.number] = float(
                np.mean(0.5 + 0.5 * np.tanh(0.5 * evidence[own]))
            )
        owners = np.asarray(cv2.LUT(swept.owners, labels), np.uint8)
        return Piece(view, owners, swept.posterior.probability)

    def _evidence(self, cue: Cue, view: View, components: Image) -> Floats:
        odds = cue.odds(view, components)
        if cue.plate:
            odds *= KEYS_BESIDE_PLATE
        else:
            odds += self._balance.motion * view.read(cue.moment.motion) + self._balance.bias
            if not cue.links:
                odds -= 4
        return odds + self._scenery.odds(view)
