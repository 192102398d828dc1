"""Draws each object's outline, box, number and trail on the footage."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from locus_video.kernels.matte import lay_over, tint
from locus_video.records import Floats, Image, TrackedObject, label_of
from locus_video.render.scene import Scene

Colour = tuple[int, int, int]

COLOURS: list[Colour] = [
    (255, 214, 10),
    (0, 200, 255),
    (255, 80, 160),
    (80, 240, 120),
    (255, 130, 40),
    (180, 140, 255),
    (0, 225, 200),
    (255, 105, 97),
    (190, 235, 50),
    (120, 165, 255),
]
TRAIL_SECONDS = 2.0
TRAIL_GAP = 0.5  # seconds unseen that break it
TRAIL_SHADES = 16
UNITS_ACROSS = 430  # the shorter side, in widths of a thin line
FILL, UNDER_GRID, SHADOW = 36, 110, 130  # opacities
FRACTION_BITS = 4
FAR = 1e5  # pixels; a failed camera fit can throw a trail anywhere


def colour_of(number: int) -> Colour:
    return COLOURS[(number - 1) % len(COLOURS)]


@dataclass(frozen=True)
class Trail:
    """Where an object's centre was, in the present picture's pixels, and when."""

    points: Floats
    times: Floats

    def carried(self, scene: Scene) -> "Trail":
        """The trail lies on the ground, so it moves with the camera."""
        points = cv2.perspectiveTransform(self.points[None], scene.camera)[0]
        kept = (self.times > scene.frame.time - TRAIL_SECONDS) & (np.abs(points).max(axis=1) < FAR)
        return Trail(points[kept], self.times[kept])


NO_TRAIL = Trail(np.empty((0, 2)), np.empty(0))


def overlays(scenes: Iterable[Scene], grid: bool = False) -> Iterator[tuple[Scene, Image]]:
    trails: dict[int, Trail] = {}
    shot = None
    for scene in scenes:
        carried = {n: trail.carried(scene) for n, trail in trails.items() if scene.shot == shot}
        trails = {number: trail for number, trail in carried.items() if len(trail.times)}
        shot = scene.shot
        for found in scene.objects:
            trail = trails.get(found.id, NO_TRAIL)
            points = np.vstack([trail.points, scene.placed(np.array(found.center))])
            trails[found.id] = Trail(points, np.append(trail.times, scene.frame.time))
        canvas = scene.image.copy()
        for number, trail in trails.items():
            _draw_trail(canvas, colour_of(number), trail, scene.frame.time)
        draw_objects(canvas, scene, grid)
        yield scene, canvas


def draw_objects(canvas: Image, scene: Scene, grid: bool = False) -> None:
    corners = [_draw_object(canvas, scene, found, grid) for found in scene.objects]
    # Numbers go on last, so that no other object's lines cross them.
    for found, corner in zip(scene.objects, corners, strict=True):
        if corner:
            _draw_number(canvas, found.id, *corner)


class _Stencil:
    """Opacities over the part of `canvas` that lies within `margin` of `points`."""

    def __init__(self, canvas: Image, points: Floats, margin: int) -> None:
        size = canvas.shape[1::-1]
        self._canvas = canvas
        self.corner = np.clip(points.min(axis=0).astype(int) - margin, 0, size)
        width, height = np.clip(points.max(axis=0).astype(int) + margin, 0, size) - self.corner
        self.opacity = np.zeros((height, width), np.uint8)

    def stroke(self, lines: Sequence[Floats], opacity: int, width: float) -> None:
        fixed = [((line - self.corner) * 2**FRACTION_BITS).astype(np.int32) for line in lines]
        thickness = max(1, round(width))
        cv2.polylines(self.opacity, fixed, False, opacity, thickness, cv2.LINE_AA, FRACTION_BITS)

    def paint(self, colour: Colour) -> None:
        left, top = self.corner.tolist()
        tint(self._canvas, left, top, colour, self.opacity)


def _unit(canvas: Image) -> float:
    return max(min(canvas.shape[:2]) / UNITS_ACROSS, 0.7)


def _draw_trail(canvas: Image, colour: Colour, trail: Trail, now: float) -> None:
    unit = _unit(canvas)
    points = trail.points.copy()
    for _ in range(4):  # a centroid jitters with the outline; the ends stay where they are
        points[1:-1] = (points[:-2] + 2 * points[1:-1] + points[2:]) / 4
    stencil = _Stencil(canvas, points, round(4 * unit))
    if not stencil.opacity.size:
        return
    shades = np.ceil(TRAIL_SHADES * (1 - (now - trail.times) / TRAIL_SECONDS))
    for shade in np.unique(shades).tolist():
        run = np.flatnonzero(shades == shade)
        part = np.s_[max(run[0] - 1, 0) : run[-1] + 1]
        lines = np.split(points[part], np.flatnonzero(np.diff(trail.times[part]) > TRAIL_GAP) + 1)
        stencil.stroke(lines, round(255 * shade / TRAIL_SHADES), 2 * unit)
    stencil.paint(colour)


def _draw_object(
    canvas: Image, scene: Scene, found: TrackedObject, grid: bool
) -> tuple[int, int] | None:
    """Return its box's top left corner, unless it is too small to show."""
    own = (scene.labels == label_of(found.id)).view(np.uint8)
    x, y, width, height = cv2.boundingRect(own)
    if not width:
        return None
    own, corner = own[y : y + height, x : x + width], np.add(scene.box[:2], (x, y))
    unit = _unit(canvas)
    gap = round(3 * unit)
    (left, top), (right, bottom) = corner - gap, np.add(corner, (width, height)) - 1 + gap
    box = np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
    contours, _ = cv2.findContours(own, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    outlines = [_smoothed(contour[:, 0] + corner, unit) for contour in contours]

    shadow, ink = _Stencil(canvas, box, gap + 1), _Stencil(canvas, box, gap + 1)
    x, y = corner - ink.corner
    within = np.s_[y : y + height, x : x + width]
    marks = np.zeros_like(own)
    if grid and found.grid is not None:
        lines = _Stencil(canvas, box, gap + 1)
        lines.stroke(_grid_lines(scene.placed(found.grid)), 255, 0.7 * unit)
        marks = lines.opacity[within]
        shadow.opacity[within] = UNDER_GRID * own  # or the lines are lost on a pale body
    shadow.stroke(outlines, SHADOW, 4 * unit)
    shadow.paint((0, 0, 0))
    ink.opacity[within] = np.maximum(marks, FILL) * own
    ink.stroke([box], 255, 0.7 * unit)
    ink.stroke(outlines, 255, 1.8 * unit)
    ink.paint(colour_of(found.id))
    return int(left), int(top)


def _smoothed(contour: Floats, unit: float) -> Floats:
    """A closed line through `contour`, without the pixels' stairs."""
    reach = min(round(4 * unit), len(contour) // 8)
    ring = np.take(contour, np.arange(-reach, len(contour) + reach), axis=0, mode="wrap")
    smooth = cv2.GaussianBlur(ring.astype(np.float32), (1, 2 * reach + 1), 0)
    points = smooth[reach : reach + len(contour) : max(1, reach * 3 // 4)]
    return np.vstack([points, points[:1]])


def _grid_lines(grid: Floats) -> list[Floats]:
    """Each link between two neighbours that are both on the object."""
    across = np.stack([grid[:, :-1], grid[:, 1:]], axis=2).reshape(-1, 2, 2)
    down = np.stack([grid[:-1], grid[1:]], axis=2).reshape(-1, 2, 2)
    links = np.concatenate([across, down])
    return list(links[np.isfinite(links).all(axis=(1, 2))])


def _draw_number(canvas: Image, number: int, left: int, top: int) -> None:
    colour, alpha = _tag(number, round(20 * _unit(canvas)))
    rows, columns = canvas.shape[:2]
    colour, alpha = colour[:rows, :columns].copy(), alpha[:rows, :columns].copy()
    left, top = min(max(left, 0), columns - alpha.shape[1]), max(top - len(alpha), 0)
    lay_over(canvas, left, top, colour, alpha)


@lru_cache(maxsize=256)
def _tag(number: int, height: int) -> tuple[Image, Image]:
    """A number on its colour, drawn large and reduced for smooth edges."""
    large = 4 * height
    font = ImageFont.load_default(0.78 * large)
    width = max(height, round((font.getlength(str(number)) + large / 2) / 4))
    tag = Pillow.new("RGBA", (4 * width, large))
    draw = ImageDraw.Draw(tag)
    corners = True, True, False, False
    draw.rounded_rectangle((0, 0, *tag.size), large // 4, colour_of(number), corners=corners)
    draw.text((2 * width, large / 2), str(number), "black", font, "mm", stroke_width=large // 50)
    rgba = np.asarray(tag.reduce(4))
    return rgba[..., :3], rgba[..., 3]
