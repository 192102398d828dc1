"""Turns frames and their results into the pictures of the chosen view."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import cv2
import numpy as np

from locus_video.geometry import fit_pixels, size_of
from locus_video.media.collage import Collage, Picture, Tile
from locus_video.media.colour import planes_of
from locus_video.media.scaling import resized
from locus_video.records import Frame, Image, Result
from locus_video.render.backdrop import Backdrop
from locus_video.render.inpaint import smooth_fill
from locus_video.render.matte import cut_outs
from locus_video.render.overlay import overlays
from locus_video.render.plate import CleanPlate
from locus_video.render.scene import Scene, make_scene
from locus_video.render.style import Style

BLUR_PIXELS = 144 * 81
BLUR_SIGMA = 2.2  # at that size

T = TypeVar("T")
U = TypeVar("U")


class Painter:
    def __init__(self, style: Style, backdrop: Backdrop) -> None:
        self._style, self._backdrop = style, backdrop
        self._plate = CleanPlate(looks_ahead=not style.live, planar=style.planar)
        self._ground: tuple[Image, Picture] | None = None

    @property
    def inpainted_share(self) -> float:
        return self._plate.inpainted_share

    def paint(self, results: Iterable[tuple[Frame, Result]]) -> Iterator[Collage]:
        """Yield one collage per frame, of RGBA if the style has alpha."""
        style = self._style
        size = style.size[0] * (2 if style.view == "layers" else 1), style.size[1]
        scenes = (make_scene(frame, result, style.size, style.grow) for frame, result in results)
        for (index, time), tiles in _both(scenes, _stamp, self._tiles):
            yield Collage(index, time, size, tiles)

    def _tiles(self, scenes: Iterator[Scene]) -> Iterator[list[Tile]]:
        match self._style.view:
            case "layers":
                panes = _both(scenes, self._on_backdrop, self._plate.fill)
                return ([*front, Tile(back, self._style.size[0])] for front, back in panes)
            case "background":
                return ([Tile(back)] for back in self._plate.fill(scenes))
            case "overlay":
                return ([Tile(picture)] for _, picture in overlays(scenes, self._style.grid))
            case "object" if self._style.has_alpha:
                return ([Tile(_with_alpha(scene))] for scene in scenes)
            case "object":
                return map(self._on_backdrop, scenes)
            case "mask":
                return ([Tile(_matte(scene))] for scene in scenes)
            case "blur":
                return ([Tile(_on_blur(scene))] for scene in scenes)

    def _on_backdrop(self, scene: Scene) -> list[Tile]:
        backdrop = self._backdrop.at(scene.frame.time)
        if self._ground is None or self._ground[0] is not backdrop:
            self._ground = backdrop, self._as_wanted(backdrop)
        tiles = [Tile(self._ground[1])]
        for cutout in cut_outs(scene):
            tiles.append(Tile(self._as_wanted(cutout.over(backdrop)), *cutout.corner))
        return tiles

    def _as_wanted(self, image: Image) -> Picture:
        return planes_of(image) if self._style.planar else image


def _both(
    scenes: Iterable[Scene],
    at_once: Callable[[Scene], T],
    later: Callable[[Iterator[Scene]], Iterator[U]],
) -> Iterator[tuple[T, U]]:
    """Pair what two functions make of each scene, and hold none that `later` reads ahead."""
    made: deque[T] = deque()

    def noted() -> Iterator[Scene]:
        for scene in scenes:
            made.append(at_once(scene))
            yield scene

    return ((made.popleft(), second) for second in later(noted()))


def _stamp(scene: Scene) -> tuple[int, float]:
    return scene.frame.index, scene.frame.time


def _with_alpha(scene: Scene) -> Image:
    canvas = np.zeros((*scene.image.shape[:2], 4), np.uint8)
    for cutout in cut_outs(scene):
        # Colour goes on a little past the edge, or chroma subsampling would darken the outline.
        kept = cv2.dilate(cutout.alpha, np.ones((5, 5), np.uint8))
        rgba = cv2.cvtColor(cutout.colour, cv2.COLOR_RGB2RGBA)
        rgba[..., 3] = cutout.alpha
        canvas[cutout.region] = cv2.copyTo(rgba, kept)
    return canvas


def _matte(scene: Scene) -> Image:
    canvas = np.zeros(scene.image.shape, np.uint8)
    for cutout in cut_outs(scene):
        canvas[cutout.region] = cv2.cvtColor(cutout.alpha, cv2.COLOR_GRAY2RGB)
    return canvas


def _on_blur(scene: Scene) -> Image:
    size = size_of(scene.image)
    small_size = fit_pixels(size, BLUR_PIXELS)
    # The object is taken out first, or it would glow.
    mask = resized(scene.mask_in(scene.region(max(size))), small_size)
    unknown = np.asarray(cv2.dilate(mask, np.ones((3, 3), np.uint8)), np.uint8)
    ground = smooth_fill(resized(scene.image, small_size), unknown)
    canvas = np.asarray(cv2.resize(cv2.GaussianBlur(ground, (0, 0), BLUR_SIGMA), size), np.uint8)
    for cutout in cut_outs(scene):
        canvas[cutout.region] = cutout.over(canvas)
    return canvas
