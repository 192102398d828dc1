"""The follower sweeps every frame of one shot, around each object that it expects there."""

from dataclasses import replace
from functools import partial

import numpy as np

from locus_video.features.looks import Eye
from locus_video.features.view import View
from locus_video.geometry import Box, area, intersection, merged, size_of, surround
from locus_video.inference.outline import Piece
from locus_video.inference.owners import SOLID, divide
from locus_video.inference.sweep import observe_owner, sweep
from locus_video.kernels.logistic import sigmoid
from locus_video.learning.video.balance import Balance, for_fixed_camera
from locus_video.learning.video.company import (
    PROVEN,
    absorb_parts,
    bids_for,
    find_hosts,
    touching,
    untangled,
)
from locus_video.learning.video.cues import Cue
from locus_video.learning.video.guidance import hinted_regions
from locus_video.learning.video.identities import LAG, Followed, Held
from locus_video.learning.video.moments import Moment
from locus_video.learning.video.scenery import Scenery
from locus_video.learning.video.trace import Patch
from locus_video.learning.video.track import Track
from locus_video.model.palette import Palette
from locus_video.records import Floats, Image

PIXELS = 22_000  # for all of a frame's views together
MARGIN = 0.12
LEAST_SIDE, MOST_ENLARGED = 10, 3  # a smaller object is enlarged, or the cut would smooth it away
# A loose part joins a body within this share of its side. Among many movers it may be another.
GAPS = {"subject": 0.35, "hinted": 0.35, "every mover": 0.15}
MOST_VIEWS, MOST_TRACKS = 24, 100
KEYS_BESIDE_PLATE = 0.5  # what the key frames count where a plate has seen the background
LOWEST_BESIDE_PLATE = -1.5  # they may not know a newcomer's looks
HIGHEST_BESIDE_PLATE = 2.5  # nor do they outweigh a plate that is sure
UNSEEN_ODDS = -4.0  # where no key frame was looked at
LONGEST_HIDDEN = 4.0  # seconds for which a track coasts behind another


class Follower:
    def __init__(self, eye: Eye, balance: Balance, warm: bool) -> None:
        self._eye, self._balance, self._warm = eye, balance, warm
        self._details = balance.detail, for_fixed_camera(balance).detail
        self._scenery = Scenery(balance.rules.edges)
        self._tracks: list[Track] = []
        self._last: Moment | None = None
        self._answer: Followed | None = None

    def follow(self, cue: Cue) -> Followed:
        """A repeated frame gets the same answer. Only a plate sees smaller changes than flow."""
        moment = cue.moment
        if self._answer and not (moment.back or moment.hints or cue.plate):
            self._last = moment
            return replace(self._answer, moment=moment)
        self._answer = self._follow(cue)
        return self._answer

    def _follow(self, cue: Cue) -> Followed:
        moment, image = cue.moment, cue.moment.frame.image
        last, self._last = self._last or moment, moment
        self._tracks = [track for track in self._tracks if not track.heir]
        for track in self._tracks:
            track.advance(last, moment, self._warm)
        expected = {track: box for track in self._tracks if (box := track.expected_box)}
        self._scenery.advance(moment, cue.plate)
        boxes = [*expected.values(), *cue.boxes(), *self._scenery.changed_boxes()]
        windows = merged(
            intersection(surround(box, MARGIN, size_of(image)), moment.picture_box) for box in boxes
        )
        windows = sorted(filter(area, windows), key=area, reverse=True)[:MOST_VIEWS]

        self._tracks, pieces = [], []
        budget = PIXELS * self._details[bool(cue.plate)]
        for window in windows:
            pixels = budget * area(window) ** 0.5 / sum(area(other) ** 0.5 for other in windows)
            inside = {t: box for t, box in expected.items() if area(intersection(box, window))}
            sides = [track.trace.side for track in inside if track.number]
            enlarge = float(np.clip(LEAST_SIDE / max(sides, default=np.inf), 1, MOST_ENLARGED))
            pieces.append(self._sweep(cue, View.of(image, window, pixels, enlarge), inside))
        self._scenery.learn([_without_idlers(*pair) for pair in pieces])
        find_hosts([held.track for _, owners in pieces for held in owners.values()])
        for piece, owners in pieces:
            bodies = {held.track: piece.owners == owner for owner, held in owners.items()}
            seconds = moment.frame.time - last.frame.time
            absorb_parts(bodies, piece.view, moment, GAPS[cue.keep], seconds)
        self._tracks = [track for track in self._tracks if not track.heir][:MOST_TRACKS]
        return Followed(moment, pieces, self._tracks, cue.keep == "every mover")

    def _sweep(
        self, cue: Cue, view: View, expected: dict[Track, Box]
    ) -> tuple[Piece, dict[int, Held]]:
        planes = self._eye.planes(view)
        components = (cue.witnesses.palette or Palette.fit(planes)).assign(planes)
        named = hinted_regions(cue.moment.hints, view)  # these start afresh, under their numbers
        tracks = [t for t in expected if not named or t.number not in (None, *named)]
        rules = self._balance.rules
        instances = [track.instance for track in tracks]
        presences, bids = _claims(tracks, list(named.values()), view, cue.moment)
        keyed = cue.odds(view, components, rules)
        evidence = self._evidence(cue, view, keyed)
        share = partial(divide, presences=presences, bids=bids, gap=GAPS[cue.keep])
        swept = sweep(view, components, evidence, rules, instances, share)

        owners = {}
        count = max(len(tracks), int(swept.owners.max()))
        patches = [Patch.of(view, swept.owners == owner + 1) for owner in range(count)]
        tracks = untangled(tracks, patches)
        for index, patch in enumerate(patches):
            own = swept.owners == index + 1
            known = tracks[index] if index < len(tracks) else None
            if patch is None:
                if known and _coasts(known, swept.owners[presences[index] > SOLID]):
                    self._tracks.append(known)
                continue
            hinted = len(tracks) <= index < len(presences)
            # A few pixels' edges may agree with the plate's by chance.
            tiny = known and known.trace.side < LEAST_SIDE and known.trace.has_roamed
            vouched = cue.keep == "hinted" and keyed[own].mean() > 0  # it may never move
            if not (hinted or tiny or vouched) and self._scenery.claims(view, own):
                swept.owners[own] = 0
                continue
            met = [t for t, box in expected.items() if t is not known and touching(patch.box, box)]
            alone = not known or all(other.credit <= PROVEN for other in met)
            if known:
                track, sums = known, swept.sums[index]
                assert sums is not None
                track.learn(swept.instances[index].pose, sums, patch, alone)
            else:
                track = Track(rules, view, observe_owner(view, swept, index + 1), patch)
                if hinted:
                    track.number, track.credit = list(named)[index - len(tracks)], np.inf
            track.went_to = frozenset(other.number for other in met if other.number)
            if not known:
                track.came_from = track.went_to
            self._tracks.append(track)
            # Among others, the less of it shows, the less sure it is which object this is.
            shown = 1.0 if alone else min(1.0, patch.side / track.trace.side)
            owners[index + 1] = _hold(track, evidence[own], keyed[own], shown)
        return Piece(view, swept.owners, swept.posterior.probability), owners

    def _evidence(self, cue: Cue, view: View, keyed: Floats) -> Floats:
        if cue.plate and not any(hint.number for hint in cue.moment.hints):
            odds = np.clip(KEYS_BESIDE_PLATE * keyed, LOWEST_BESIDE_PLATE, HIGHEST_BESIDE_PLATE)
        else:
            odds = keyed + self._balance.motion * view.read(cue.moment.motion) + self._balance.bias
            if not cue.links:
                odds += UNSEEN_ODDS
        if cue.keep == "hinted" and cue.plate:  # what else moves is background
            odds += np.minimum(keyed, 0)
        return odds + self._scenery.odds(view) + cue.moment.barred(view)


def _claims(
    tracks: list[Track], hinted: list[Floats], view: View, moment: Moment
) -> tuple[list[Floats], list[Floats]]:
    """Where each track and then each hint is expected, and its bid for each pixel."""
    instances = (track.instance for track in tracks)
    presences = [each.pose.lay(each.presence, view.placement, view.size) for each in instances]
    bids = bids_for(tracks, presences, view, moment)
    # Hints outbid tracks, and a smaller one a larger.
    bids += [(region > SOLID) * (20 + 1 / (region.mean() + 0.01)) for region in hinted]
    return presences + hinted, bids


def _hold(track: Track, evidence: Floats, keyed: Floats, shown: float) -> Held:
    """Record the track as it is in this frame, given the log-odds on its own pixels."""
    favour = float(keyed.mean())
    track.favour += (favour - track.favour) / min(track.frames, LAG)
    return Held(track, track.instance, shown * float(np.mean(sigmoid(evidence))), favour)


def _coasts(track: Track, owners: Image) -> bool:
    """Whether a track that got no pixels is behind another. `owners` are those in its place."""
    hidden = np.count_nonzero(owners) > 0.5 * len(owners)
    return bool(hidden and track.credit > 0 and track.trace.unseen < LONGEST_HIDDEN)


def _without_idlers(piece: Piece, owners: dict[int, Held]) -> Piece:
    """What has long stayed in one place and earned no number is left for the plate to learn."""
    kept = piece.owners
    for owner, held in owners.items():
        track = held.track
        if not (track.number or track.frames < 2 * LAG or track.trace.has_roamed):
            kept = kept * (kept != owner)
    return replace(piece, owners=kept)
