"""The clean plate: each frame with its objects' place filled from frames that showed it.

Pixels come straight from a donor frame, nearest in time first, so they are resampled only once.
Donors are every few frames of a short look-ahead, and the past frames that have been of most use.
One that showed the ground before an object came to rest on it is thus kept for as long as it rests.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

import cv2
import numpy as np

from locus_video.geometry import size_of
from locus_video.kernels.matte import lay_over
from locus_video.kernels.plate import BLOCK, borrow, shows_any
from locus_video.media.scaling import resized, sampled
from locus_video.records import Floats, Image
from locus_video.render.alignment import Fit, Surround, Thumbnail
from locus_video.render.inpaint import smooth_fill
from locus_video.render.scene import Region, Scene

LOOK_AHEAD_PIXELS = 40_000_000  # at three or four bytes each
LOOK_AHEAD_FRAMES = 8, 60
DONOR_SPACING = 3
PAST_DONORS = 10
MARGIN = 1 / 80  # of the shorter side: blur and a mask's small errors reach past the outline
WORST_MISMATCH = 30.0  # grey levels
INPAINT_SIDE = 48


@dataclass(eq=False)
class _Shown:
    """One frame. Over `region`, `hidden` is 255 on its objects and fades to 0 around them."""

    scene: Scene
    number: int
    hidden: Image
    region: Region
    thumbnail: Thumbnail
    by_camera: Floats  # from the frame being filled to this one
    fit: Fit | None = None
    given: float = 0.0
    _cover: Image | None = None

    def cover(self) -> Image:
        """`hidden` over the whole picture. Only frames that serve as donors for long keep it."""
        if self._cover is not None:
            return self._cover
        cover = _over_picture(self.hidden, self.region, self.scene)
        if self.number % DONOR_SPACING == 0:
            self._cover = cover
        return cover


class Plate:
    def __init__(self, looks_ahead: bool = True) -> None:
        self._ahead = LOOK_AHEAD_FRAMES if looks_ahead else (0, 0)
        self._covered = 0.0
        self._inpainted = 0.0

    @property
    def inpainted_share(self) -> float:
        """How much of the objects' place, over all frames so far, no donor showed."""
        return self._inpainted / self._covered if self._covered else 0.0

    def fill(self, scenes: Iterable[Scene]) -> Iterator[tuple[Scene, Image]]:
        """Yield each scene with its background, which must not be written to."""
        for _, shot in groupby(scenes, lambda scene: scene.shot):
            yield from self._fill_shot(shot)

    def _fill_shot(self, scenes: Iterable[Scene]) -> Iterator[tuple[Scene, Image]]:
        past: list[_Shown] = []
        coming: deque[_Shown] = deque()
        fewest, most = self._ahead
        for number, scene in enumerate(scenes):
            by_camera = _usable(scene.camera) @ (coming[-1].by_camera if coming else np.eye(3))
            coming.append(_prepared(scene, number, by_camera))
            if len(coming) > min(max(LOOK_AHEAD_PIXELS // math.prod(scene.size), fewest), most):
                yield self._fill_next(past, coming)
        while coming:
            yield self._fill_next(past, coming)

    def _fill_next(self, past: list[_Shown], coming: deque[_Shown]) -> tuple[Scene, Image]:
        current = coming.popleft()
        _rebase([*past, *coming], np.linalg.inv(current.by_camera))
        current.by_camera, current.fit = np.eye(3), None
        background = current.scene.image
        if not current.scene.is_empty:
            future = [s for s in coming if _is_donor(s, current) or s is coming[-1]]
            background = self._filled(current, past + future)
        if current.number % DONOR_SPACING == 0:
            if len(past) == PAST_DONORS:
                past.remove(min(past[:-1], key=lambda donor: donor.given))
            past.append(current)
        return current.scene, background

    def _filled(self, current: _Shown, donors: list[_Shown]) -> Image:
        region = current.region
        patch, lack = current.scene.image[region].copy(), current.hidden.copy()
        from_patch = np.array([[1.0, 0, region[1].start], [0, 1, region[0].start], [0, 0, 1]])
        blocks = _blocks_touching(lack)
        surround = Surround(current.thumbnail)
        nearer: dict[bool, _Shown] = {}
        for donor in sorted(donors, key=lambda donor: abs(donor.number - current.number)):
            donor.given /= 2
            if not len(blocks):
                continue
            side = donor.number > current.number
            fit = donor.fit or _first_guess(donor, nearer.get(side))
            cover = donor.cover()
            if not shows_any(blocks, cover, fit.to_donor @ from_patch):
                continue
            fit, mismatch = surround.fit(donor.thumbnail, fit)
            if mismatch > WORST_MISMATCH:
                donor.fit = None
                continue
            donor.fit, nearer[side] = fit, donor
            to_donor = fit.to_donor @ from_patch
            given, unfinished = borrow(
                patch, lack, blocks, donor.scene.image, cover, to_donor, fit.gain
            )
            donor.given += given
            blocks = blocks[:unfinished]

        on_object = current.scene.mask_in(region)
        area = cv2.countNonZero(on_object)
        self._covered += area
        if len(blocks):
            self._inpainted += area * cv2.mean(lack, on_object)[0] / 255
            _inpaint(patch, lack)
        background = current.scene.image.copy()
        background[region] = patch
        return background


def _prepared(scene: Scene, number: int, by_camera: Floats) -> _Shown:
    margin = max(2, round(MARGIN * min(scene.size)))
    region = scene.region(4 * margin)
    feather = margin // 4 + 1
    side = 2 * (margin + feather) + 1
    widened = cv2.dilate(scene.mask_in(region), np.ones((side, side), np.uint8))
    hidden = np.asarray(cv2.blur(widened, (2 * feather + 1, 2 * feather + 1)), np.uint8)
    thumbnail = Thumbnail.of(scene.image, _over_picture(hidden, region, scene))
    return _Shown(scene, number, hidden, region, thumbnail, by_camera)


def _over_picture(part: Image, region: Region, scene: Scene) -> Image:
    whole = np.zeros(scene.size[::-1], np.uint8)
    whole[region] = part
    return whole


def _is_donor(later: _Shown, current: _Shown) -> bool:
    """Donors thin out with distance."""
    octave = min(((later.number - current.number) // (4 * DONOR_SPACING)).bit_length(), 2)
    return later.number % (DONOR_SPACING << octave) == 0


def _usable(camera: Floats) -> Floats:
    """No real camera halves or doubles its picture in a frame; such a fit has failed."""
    return camera if 0.25 < cv2.determinant(camera) < 4 else np.eye(3)


def _rebase(frames: list[_Shown], to_previous: Floats) -> None:
    for shown in frames:
        shown.by_camera = shown.by_camera @ to_previous
        if shown.fit:
            shown.fit = Fit(shown.fit.to_donor @ to_previous, shown.fit.gain)


def _first_guess(donor: _Shown, nearer: _Shown | None) -> Fit:
    """Go by way of a nearer donor's fit, so that only the drift between the two is left."""
    if nearer is None or nearer.fit is None:
        return Fit(donor.by_camera)
    between = donor.by_camera @ cv2.invert(nearer.by_camera)[1]
    return Fit(between @ nearer.fit.to_donor, nearer.fit.gain)


def _blocks_touching(lack: Image) -> np.ndarray:
    """The (x, y) of every block that lacks something."""
    anywhere = cv2.dilate(lack, np.ones((BLOCK, BLOCK), np.uint8), anchor=(0, 0))
    return np.ascontiguousarray(np.argwhere(anywhere[::BLOCK, ::BLOCK])[:, ::-1] * BLOCK)


def _inpaint(patch: Image, lack: Image) -> None:
    step = -(-max(lack.shape) // INPAINT_SIDE)
    size = max(1, lack.shape[1] // step), max(1, lack.shape[0] // step)
    # Nearest, because an average would mix the object into its surroundings.
    filled = smooth_fill(sampled(patch, size), sampled(lack, size))
    lay_over(patch, 0, 0, resized(filled, size_of(lack)), lack)
