"""The last stage of a video: numbers for tracks, given a few frames late so that they can prove
themselves, and given back to objects that return."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from locus_video.features.view import View, brightened
from locus_video.geometry import size_of
from locus_video.inference.instance import Instance
from locus_video.inference.outline import Estimate, Figure, Piece
from locus_video.learning.video.guidance import Guidance, hinted_regions
from locus_video.learning.video.moments import Moment
from locus_video.learning.video.trace import colours_of
from locus_video.learning.video.track import Track
from locus_video.records import Floats, label_of

LAG = 12  # frames
FEWEST_FRAMES = 4  # a track that ends sooner was noise
MOST_LOST = 32
VETO = -1.5  # with hints, key frames whose log-odds are below this strike an object out
COMPARABLE = 0.35  # of the subject's side; a moving camera's lesser movers are bystanders
# A return costs 1 for each of these, and is believed up to a total of MOST_COST.
UNLIKE, OFF_COURSE, RESIZED, MOST_COST = 0.12, 1.0, 1.0, 3.0
EMERGING = 0.3  # how far off course it is to come out of the object that one went into


@dataclass(frozen=True)
class Held:
    """What a track was in one frame. `keyed` is the key frames' mean log-odds on it."""

    track: Track
    instance: Instance
    confidence: float
    keyed: float


@dataclass(frozen=True)
class Followed:
    """One frame's pieces. In each, owner i is entry i of its list, or nothing.

    `tracks` are those still followed after this frame, hidden ones too.
    """

    moment: Moment
    pieces: Sequence[tuple[Piece, dict[int, Held]]]
    tracks: Sequence[Track]
    every_mover: bool


class Identities:
    """One shot's numbers, drawn from `numbers`. Hinted objects have their own."""

    def __init__(
        self, numbers: Iterator[int], guidance: Guidance, hinted: Sequence[Moment], lag: int
    ) -> None:
        self._colours = _hinted_colours(hinted)
        self._numbers, self._guidance, self._lag = numbers, guidance, lag
        self._most = None if guidance.objects == "all" else guidance.objects
        self._present: Sequence[Track] = ()
        self._lost: deque[Track] = deque(maxlen=MOST_LOST)

    def run(self, shot: Iterable[Followed]) -> Iterator[Estimate]:
        waiting: deque[Followed] = deque()
        time = 0.0
        for followed in shot:
            for track in self._lost:
                track.trace.advance(followed.moment.camera, followed.moment.frame.time - time)
            self._lost += [t for t in self._present if t.number and t not in followed.tracks]
            self._present, time = followed.tracks, followed.moment.frame.time
            if followed.moment.hints:
                self._colours |= _hinted_colours([followed.moment])
            waiting.append(followed)
            if len(waiting) > self._lag:
                yield self._numbered(waiting.popleft())
        yield from map(self._numbered, waiting)

    def _numbered(self, followed: Followed) -> Estimate:
        every = [held for _, owners in followed.pieces for held in owners.values()]
        every.sort(key=lambda held: -held.track.trace.side)
        numbers: dict[Track, int] = {}
        figures: dict[int, Figure] = {}
        for held in every:
            if number := self._number(held, numbers, followed.every_mover):
                numbers[held.track] = number
                figures.setdefault(
                    number, Figure(held.confidence * held.track.certainty, held.instance)
                )
        pieces = []
        for piece, owners in followed.pieces:
            labels = np.zeros(256, np.uint8)
            for owner, held in owners.items():
                labels[owner] = label_of(numbers[held.track]) if held.track in numbers else 0
            if labels.any():
                rgb = brightened(piece.view.rgb, 1 / followed.moment.gain)
                view, numbered = replace(piece.view, rgb=rgb), cv2.LUT(piece.owners, labels)
                pieces.append(Piece(view, np.asarray(numbered), piece.probability))
        moment, frame = followed.moment, followed.moment.frame
        size = size_of(frame.image)
        return Estimate(frame.index, frame.time, moment.shot, size, pieces, figures, moment.camera)

    def _number(self, held: Held, larger: Mapping[Track, int], every_mover: bool) -> int | None:
        track = held.track
        while track.number is None and track.heir:
            track = track.heir
        if self._guidance.hints and held.keyed < (VETO if track.number else 0):
            return None
        if track.number:
            return track.number
        if self._guidance.chooses:
            return self._hinted_number(track, list(larger))
        return self._earned_number(track, held.keyed, larger, every_mover)

    def _earned_number(
        self, track: Track, keyed: float, larger: Mapping[Track, int], every_mover: bool
    ) -> int | None:
        """Its host's, a lost object's, a lesser object's or a new one; None if it earns none."""
        present = {t.number for t in self._present if t.number}
        lost = [t for t in self._lost if t.number not in present]
        full = self._most is not None and len(present | {t.number for t in lost}) >= self._most
        asked_for = self._guidance.objects and not full and track.frames >= LAG
        if track.host and not asked_for:
            return larger.get(track.host, track.host.number)
        frames = track.frames - (0 if asked_for else track.hosted)
        subject = next(iter(larger), None)
        minor = subject and not every_mover and track.trace.side < COMPARABLE * subject.trace.side
        if minor and (keyed < 0 or frames < LAG):
            return None
        lost += [t for t in self._present if t.number and t.trace.unseen]
        # Under a moving camera a lone subject comes back wherever the camera finds it.
        anywhere = full or not (every_mover or present)
        costs = sorted((_cost(t, track, anywhere), i) for i, t in enumerate(lost))
        # With no look-ahead, only the first object is taken at its word.
        proven = frames >= (FEWEST_FRAMES if self._lag or present else 1)
        if every_mover and (track.favour <= 0 or (track.hosted and not asked_for)):
            proven &= track.trace.has_roamed  # it may be flicker, or a thing beside a passer-by
        if costs and (costs[0][0] < MOST_COST * (1 + anywhere) or (full and proven)):
            lead = costs[1][0] - costs[0][0] if len(costs) > 1 else np.inf
            self._give_back(lost[costs[0][1]], track, lead)
        elif proven and full:
            least = min((t for t in self._present if t.number), key=lambda t: t.trace.side)
            if least.trace.side < COMPARABLE * track.trace.side and least not in larger:
                track.number, least.number = least.number, None
        elif proven:
            taken = {label_of(number) for number in present}
            track.number = next(n for n in self._numbers if label_of(n) not in taken)
        if track.number and track not in self._present:
            self._lost.append(track)
        return track.number

    def _give_back(self, earlier: Track, track: Track, lead: float) -> None:
        """`lead` is how much less the `earlier` track costs than the next likeliest."""
        track.number, track.credit = earlier.number, track.credit + max(earlier.credit, 0)
        track.certainty = float(1 / (1 + np.exp(-lead)))
        if earlier in self._lost:
            self._lost.remove(earlier)
        else:  # it was coasting in the wrong place
            earlier.heir, earlier.number = track, None

    def _hinted_number(self, track: Track, larger: Sequence[Track]) -> int | None:
        """The free hinted number whose object has most of this one's colours."""
        free = self._colours.keys() - {t.number for t in larger}
        if not free:
            return larger[0].number if larger and len(self._colours) == 1 else None
        track.number = max(sorted(free), key=lambda n: track.trace.likeness(self._colours[n]))
        return track.number


def _hinted_colours(hinted: Sequence[Moment]) -> dict[int, Floats]:
    colours = {}
    for moment in hinted:
        view = View.of(moment.frame.image, moment.picture_box, 100_000)
        for number, region in hinted_regions(moment.hints, view).items():
            colours[number] = colours_of(view, region > 0.5)
    return colours


def _cost(lost: Track, found: Track, anywhere: bool) -> float:
    """How unlike a lost object a new one is.

    It may have kept its course, or turned back, or stayed behind the object that hid it.
    """
    then, now = lost.trace, found.trace
    travelled = np.hypot(*(then.centre - then.last_seen))
    onward = np.hypot(*(now.centre - then.centre)) / (then.side + 0.25 * travelled)
    back = 0.7 + np.hypot(*(now.first_seen - then.last_seen)) / then.side
    off_course = (
        min(onward, back, EMERGING if lost.went_to & found.came_from else np.inf) / OFF_COURSE
    )
    unlike = (1 - then.likeness(now.colours)) / UNLIKE
    grown = np.log(now.side / then.side)
    resized = max(grown, -grown / 2) / RESIZED  # it may not be all in sight yet
    return float(unlike + resized + (min(off_course, 1) if anywhere else off_course))
