"""Pictures of a class, and of what it finds in a photo."""

import cv2
import numpy as np

from locus_video.geometry import apply, fit_pixels, rescaling, size_of
from locus_video.media.scaling import resized, sampled
from locus_video.model.pose import Pose
from locus_video.records import Floats, Frame, Image, Result
from locus_video.render.matte import cut_outs
from locus_video.render.overlay import COLOURS
from locus_video.render.scene import make_scene

THUMBNAIL_PIXELS, PORTRAIT_PIXELS = 340 * 255, 400 * 300
GRID_STEP = 10  # canonical pixels between the lines that show a pose
PART_COLOURS = np.array(
    [(0, 0, 0), *COLOURS, *(np.array(COLOURS) // 2), *(np.array(COLOURS) // 3 + 170)], np.uint8
)


def cutout(image: Image, labels: Image) -> Image:
    """The object as RGBA of the photo's size, with straight alpha."""
    result = Result(0, 0.0, 0, labels, (), np.eye(3))
    scene = make_scene(Frame(0, 0.0, image), result, size_of(image), 0)
    rgba = np.zeros((*labels.shape, 4), np.uint8)
    for cut in cut_outs(scene):
        rgba[cut.region] = np.dstack([cut.colour * (cut.alpha > 0)[..., None], cut.alpha])
    return rgba


def thumbnail(image: Image, labels: Image, pose: Pose | None, tinted: bool) -> Image:
    """The outline, and the class's grid in its pose. If `tinted`, the labels are parts."""
    size = fit_pixels(size_of(image), THUMBNAIL_PIXELS, 4.0)
    photo, labels = resized(image, size), sampled(labels, size)
    drawn = cv2.addWeighted(photo, 0.5, PART_COLOURS[labels], 0.5, 0) if tinted else photo.copy()
    if pose:
        lined = drawn.copy()
        lines = _grid_lines(pose, rescaling(size_of(image), size))
        cv2.polylines(lined, lines, False, COLOURS[1], 1, cv2.LINE_AA, shift=4)
        drawn = cv2.addWeighted(drawn, 0.4, lined, 0.6, 0)
    canvas = np.where((labels > 0)[..., None], drawn, photo)
    outlines, _ = cv2.findContours(labels, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    cv2.polylines(canvas, outlines, True, COLOURS[0], 1, cv2.LINE_AA)
    return canvas


def shaded(values: Floats) -> Image:
    """A map of the class as grey levels, its highest value white."""
    return (255 * _enlarged(values).clip(0) / max(values.max(), 1e-6)).astype(np.uint8)


def part_map(shape: Floats, parts: Floats) -> Image:
    """Each place's likeliest part, fading where the object seldom is."""
    likeliest = np.argmax([_enlarged(part) for part in np.moveaxis(parts, 2, 0)], axis=0)
    return (PART_COLOURS[likeliest + 1] * (shaded(shape)[..., None] / 255)).astype(np.uint8)


def _enlarged(values: Floats) -> Floats:
    return cv2.resize(values, fit_pixels(size_of(values), PORTRAIT_PIXELS, 8.0))


def _grid_lines(pose: Pose, to_canvas: Floats) -> list[Floats]:
    """In sixteenths of a pixel."""
    places = apply(to_canvas @ pose.transform, pose.to_upright)
    fixed = (16 * places).round().astype(np.int32)
    return [*fixed[::GRID_STEP], *np.ascontiguousarray(fixed.swapaxes(0, 1))[::GRID_STEP]]
