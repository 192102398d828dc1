"""The clean plate: each frame with its objects' place filled from frames that showed it.

Pixels come straight from a donor frame, nearest in time first, so they are resampled only once.
Donors are every few frames of a short look-ahead, and the past frames that have been of most use.
One that showed the ground before an object came to rest on it is thus kept for as long as it rests.

Frames are held as planes, and weights and matrices are by the cell of 2x2 pixels.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

import cv2
import numpy as np

from locus_video.geometry import onto_box, size_of, usable_camera
from locus_video.kernels.plate import borrow, make_up, shows_any
from locus_video.media.collage import Picture
from locus_video.media.colour import planes_of, rgb_of
from locus_video.media.planes import Planes
from locus_video.media.scaling import resized, sampled
from locus_video.records import Floats, Image
from locus_video.render.alignment import Fit, Surround, Thumbnail
from locus_video.render.inpaint import smooth_fill
from locus_video.render.scene import Region, Scene, widened

LOOK_AHEAD_PIXELS = 40_000_000  # at two bytes each, and three more if RGB is wanted
LOOK_AHEAD_FRAMES = 8, 60
DONOR_SPACING = 3
PAST_DONORS = 10
MARGIN = 1 / 80  # of the shorter side: blur and a mask's small errors reach past the outline
WORST_MISMATCH = 26.0  # levels of luma
BLOCKS_ACROSS, SMALLEST_BLOCK = 64, 4  # of the shorter side; in cells
INPAINT_SIDE = 48

FROM_CELLS = onto_box((1, 1), (0, 0, 2, 2))
TO_CELLS = np.linalg.inv(FROM_CELLS)


@dataclass(eq=False)
class _Shown:
    """One frame. `cover` is 255 on its objects and fades to 0 around them, all within `region`.

    `objects` is their own mask over that region.
    """

    number: int
    planes: Planes
    image: Image | None
    cover: Image
    region: Region
    objects: Image
    thumbnail: Thumbnail
    camera: Floats  # from the previous frame to this one
    by_camera: Floats  # from the frame being filled to this one
    fit: Fit | None = None
    given: float = 0.0


class CleanPlate:
    """A `planar` plate gives planes; otherwise RGB, exact wherever nothing was hidden."""

    def __init__(self, looks_ahead: bool = True, planar: bool = False) -> None:
        self._ahead = LOOK_AHEAD_FRAMES if looks_ahead else (0, 0)
        self._planar = planar
        self._covered = 0.0
        self._inpainted = 0.0

    @property
    def inpainted_share(self) -> float:
        """How much of the objects' place, over all frames so far, no donor showed."""
        return self._inpainted / self._covered if self._covered else 0.0

    def fill(self, scenes: Iterable[Scene]) -> Iterator[Picture]:
        """Yield each scene's background, which must not be written to."""
        for _, shot in groupby(scenes, lambda scene: scene.shot):
            yield from self._fill_shot(shot)

    def _fill_shot(self, scenes: Iterable[Scene]) -> Iterator[Picture]:
        past: list[_Shown] = []
        coming: deque[_Shown] = deque()
        fewest, most = self._ahead
        for number, scene in enumerate(scenes):
            shown = _prepared(scene, number, None if self._planar else scene.image)
            if coming:
                shown.by_camera = shown.camera @ coming[-1].by_camera
            coming.append(shown)
            if len(coming) > min(max(LOOK_AHEAD_PIXELS // math.prod(scene.size), fewest), most):
                yield self._fill_next(past, coming)
        while coming:
            yield self._fill_next(past, coming)

    def _fill_next(self, past: list[_Shown], coming: deque[_Shown]) -> Picture:
        current = coming.popleft()
        future = [s for s in coming if s.number % DONOR_SPACING == 0 or s is coming[-1]]
        _rebase(past + future, cv2.invert(current.camera)[1])
        current.by_camera, current.fit = np.eye(3), None
        planes, image, current.image = current.planes, current.image, None
        if current.objects.size:
            future = [s for s in future if _is_donor(s, current) or s is coming[-1]]
            planes = self._filled(current, past + future)
        if current.number % DONOR_SPACING == 0:
            if len(past) == PAST_DONORS:
                past.remove(min(past[:-1], key=lambda donor: donor.given))
            past.append(current)
        return planes if image is None else _patched(image, planes, current)

    def _filled(self, current: _Shown, donors: list[_Shown]) -> Planes:
        planes, lack = current.planes.copy(), current.cover.copy()
        side = max(min(lack.shape) // BLOCKS_ACROSS, SMALLEST_BLOCK)
        blocks = _blocks_touching(lack, current.region, side)
        surround = Surround(current.thumbnail, size_of(lack))
        nearer: dict[bool, _Shown] = {}
        for donor in sorted(donors, key=lambda donor: abs(donor.number - current.number)):
            donor.given /= 2
            if not len(blocks):
                continue
            is_later = donor.number > current.number
            fit = donor.fit or _first_guess(donor, nearer.get(is_later))
            if not shows_any(blocks, side, donor.cover, fit.to_donor):
                continue
            fit, mismatch = surround.fit(donor.thumbnail, fit)
            if mismatch > WORST_MISMATCH:
                donor.fit = None
                continue
            donor.fit, nearer[is_later] = fit, donor
            given, unfinished = borrow(
                planes[:], lack, blocks, side, donor.planes[:], donor.cover, fit.to_donor, fit.gain
            )
            donor.given += given
            blocks = blocks[:unfinished]

        area = cv2.countNonZero(current.objects)
        self._covered += area
        if len(blocks):
            self._inpainted += area * cv2.mean(lack[current.region], current.objects)[0] / 255
            _inpaint(planes, lack, current.region)
        return planes


def _prepared(scene: Scene, number: int, image: Image | None) -> _Shown:
    planes = planes_of(scene.image)
    margin = max(1, round(MARGIN * min(scene.size) / 2))
    feather = margin // 4 + 1
    cover = np.zeros_like(planes.blue)
    region, objects = scene.cells(margin + 3 * feather)
    if objects.size:
        side = 2 * (margin + feather) + 1
        wide = cv2.dilate(objects, np.ones((side, side), np.uint8))
        cover[region] = cv2.blur(wide, (2 * feather + 1, 2 * feather + 1))
    camera = TO_CELLS @ usable_camera(scene.camera) @ FROM_CELLS
    thumbnail = Thumbnail.of(planes.luma, cover)
    return _Shown(number, planes, image, cover, region, objects, thumbnail, camera, camera)


def _patched(image: Image, filled: Planes, shown: _Shown) -> Image:
    if not shown.objects.size:
        return image
    left, top = 2 * shown.region[1].start, 2 * shown.region[0].start
    size = 2 * shown.objects.shape[1], 2 * shown.objects.shape[0]
    patch, hidden = rgb_of(filled.part(left, top, size)), sampled(shown.cover[shown.region], size)
    patched = image.copy()
    place = patched[top:, left:][: size[1], : size[0]]
    inside = np.s_[: place.shape[0], : place.shape[1]]  # the last cell may overhang
    cv2.copyTo(patch[inside], hidden[inside], place)
    return patched


def _is_donor(later: _Shown, current: _Shown) -> bool:
    """Donors thin out with distance."""
    octave = min(((later.number - current.number) // (4 * DONOR_SPACING)).bit_length(), 2)
    return later.number % (DONOR_SPACING << octave) == 0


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


def _blocks_touching(lack: Image, region: Region, side: int) -> np.ndarray:
    """The (x, y) of every block that lacks something."""
    anywhere = cv2.dilate(lack[region], np.ones((side, side), np.uint8), anchor=(0, 0))
    rows, columns = np.nonzero(anywhere[::side, ::side])
    return np.column_stack([region[1].start + side * columns, region[0].start + side * rows])


def _inpaint(planes: Planes, lack: Image, region: Region) -> None:
    step = -(-max(lack[region].shape) // INPAINT_SIDE)
    rows, columns = around = widened(cv2.boundingRect(lack), 2 * step)
    whole = size_of(lack[around])
    size = max(1, whole[0] // step), max(1, whole[1] // step)
    part = planes.part(2 * columns.start, 2 * rows.start, (2 * whole[0], 2 * whole[1]))
    # Nearest, because an average would mix the object into its surroundings.
    known = np.asarray(cv2.merge([sampled(plane, size) for plane in part]), np.uint8)
    filled = smooth_fill(known, sampled(lack[around], size))
    make_up(planes[:], lack, columns.start, rows.start, resized(filled, whole))
