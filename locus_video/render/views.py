"""Turns frames and their results into the pictures of the chosen view."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from locus_video.geometry import fit_pixels, size_of
from locus_video.media.scaling import resized
from locus_video.records import Frame, Image, Result
from locus_video.render.backdrop import Backdrop
from locus_video.render.inpaint import smooth_fill
from locus_video.render.look import Look
from locus_video.render.matte import cut_out
from locus_video.render.overlay import overlays
from locus_video.render.plate import Plate
from locus_video.render.scene import Scene, make_scene

BLUR_PIXELS = 144 * 81
BLUR_SIGMA = 2.2  # at that size


class Painter:
    def __init__(self, look: Look, backdrop: Backdrop) -> None:
        self._look, self._backdrop = look, backdrop
        self._plate = Plate(looks_ahead=not look.live)

    @property
    def inpainted_share(self) -> float:
        return self._plate.inpainted_share

    def paint(self, results: Iterable[tuple[Frame, Result]]) -> Iterator[Frame]:
        """Yield one RGB picture per frame, or RGBA if the look has alpha."""
        look = self._look
        scenes = (make_scene(frame, result, look.size, look.grow) for frame, result in results)
        for scene, picture in self._pictures(scenes):
            yield Frame(scene.frame.index, scene.frame.time, picture)

    def _pictures(self, scenes: Iterator[Scene]) -> Iterator[tuple[Scene, Image]]:
        match self._look.view:
            case "layers":
                return ((s, self._on_backdrop(s, plate)) for s, plate in self._plate.fill(scenes))
            case "background":
                return self._plate.fill(scenes)
            case "overlay":
                return overlays(scenes, self._look.grid)
            case "object":
                draw = _with_alpha if self._look.has_alpha else self._on_backdrop
                return ((s, draw(s)) for s in scenes)
            case "mask":
                return ((s, _matte(s)) for s in scenes)
            case "blur":
                return ((s, _on_blur(s)) for s in scenes)

    def _on_backdrop(self, scene: Scene, *panes_to_the_right: Image) -> Image:
        canvas = np.hstack([self._backdrop.at(scene.frame.time), *panes_to_the_right])
        cut_out(scene).lay_over(canvas)
        return canvas


def _with_alpha(scene: Scene) -> Image:
    cutout = cut_out(scene)
    canvas = np.zeros((*scene.image.shape[:2], 4), np.uint8)
    # Colour goes on a little past the edge, or chroma subsampling would darken the outline.
    kept = cv2.dilate(cutout.alpha, np.ones((5, 5), np.uint8))
    rgba = cv2.cvtColor(cutout.colour, cv2.COLOR_RGB2RGBA)
    rgba[..., 3] = cutout.alpha
    canvas[cutout.region] = cv2.copyTo(rgba, kept)
    return canvas


def _matte(scene: Scene) -> Image:
    cutout = cut_out(scene)
    canvas = np.zeros(scene.image.shape, np.uint8)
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
    cut_out(scene).lay_over(canvas)
    return canvas
