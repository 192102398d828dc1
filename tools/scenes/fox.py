"""A fox's build and coat, painted over its skeleton."""

from dataclasses import dataclass

import numpy as np

from locus_video.records import Floats, Size
from tools.scenes import skeleton
from tools.scenes.canvas import Canvas, Color, mix
from tools.scenes.fur import Part, Placement, paint_part
from tools.scenes.skeleton import Pose

FAR_SIDE_LIGHT = 0.72
BLACK = (20, 15, 15)


@dataclass(frozen=True)
class Coat:
    """Its methods are the markings of each part."""

    flank: Color
    saddle: Color
    bib: Color
    socks: Color

    def trunk(self, along: Floats, across: Floats) -> Floats:
        bib_line = np.interp(along, [0, 0.25, 0.55, 0.72, 1], [-1.2, -0.7, -0.75, -0.35, -0.05])
        fur = mix(self.flank, self.saddle, 1.1 * across - 0.1)
        return mix(fur, self.bib, 5 * (bib_line - across) + 0.5)

    def head(self, along: Floats, across: Floats) -> Floats:
        fur = mix(self.flank, self.saddle, across - 0.35)
        return mix(fur, self.bib, 7 * (-0.3 + 0.15 * along - across) + 0.5)

    def ear(self, along: Floats, across: Floats) -> Floats:
        back = mix(self.flank, self.socks, 3.5 * along - 0.9)
        hollow = 2.6 - 4.5 * np.abs(across + 0.4) - 5 * np.abs(along - 0.45)
        return mix(back, self.bib, 0.8 * hollow)

    def tail(self, along: Floats, across: Floats) -> Floats:
        fur = mix(self.flank, self.saddle, along - 0.3 * across)
        dusky = mix(fur, self.socks, 0.55 - 4 * np.abs(along - 0.66))
        return mix(dusky, self.bib, 18 * (along - 0.72))

    def leg(self, along: Floats, across: Floats) -> Floats:
        return mix(self.flank, self.socks, 5.5 * (along - 0.4) + 0.2 * across)


RED = Coat((232, 128, 44), (192, 80, 26), (255, 248, 236), (52, 36, 32))
COATS = (
    RED,
    Coat((226, 184, 122), (186, 134, 78), (252, 244, 226), (138, 98, 62)),  # sandy
    Coat((128, 128, 136), (66, 66, 76), (232, 232, 236), (32, 30, 36)),  # silver
    Coat((150, 92, 52), (88, 52, 34), (226, 206, 176), (40, 30, 26)),  # brown
    Coat((240, 236, 230), (206, 204, 208), (255, 255, 255), (168, 164, 168)),  # arctic
)


def paint_fox(size: Size, place: Placement, pose: Pose, coat: Coat, seed: int) -> Floats:
    canvas, rng = Canvas(size), np.random.default_rng(seed)
    for part in _parts(pose, coat):
        paint_part(canvas, part, place, rng)
    _paint_face(canvas, place, pose)
    return canvas.layer()


def _parts(pose: Pose, coat: Coat) -> list[Part]:
    """From the far side to the near. In a trot, diagonal legs move together."""

    def legs(lag: float, blend: float, light: float) -> list[Part]:
        hair = (0.06, 0.06, 0.04, 0.018, 0.012, 0.01)
        hind, fore = skeleton.hindleg(pose, lag + 0.5), skeleton.foreleg(pose, lag)
        return [
            Part(hind, (0.1, 0.17, 0.095, 0.04, 0.034, 0.022), hair, 2200, coat.leg, blend, light),
            Part(
                fore, (0.07, 0.11, 0.064, 0.038, 0.034, 0.022), hair, 1500, coat.leg, blend, light
            ),
        ]

    def ear(forward: float, light: float) -> Part:
        joints = np.add([(0.03, 0.05), (0.015, 0.15), (0.005, 0.25), (0.01, 0.35)], (forward, 0))
        radii, hair = (0.075, 0.078, 0.05, 0.003), (0.03, 0.03, 0.025, 0.01)
        return Part(skeleton.on_head(pose, joints), radii, hair, 500, coat.ear, 0.2, light)

    skull = [(-0.1, 0), (0, 0), (0.11, 0), (0.21, -0.02), (0.31, -0.045), (0.42, -0.055)]
    head = Part(
        skeleton.on_head(pose, skull),
        radii=(0.11, 0.155, 0.148, 0.098, 0.054, 0.028),
        hair=(-0.08, -0.075, -0.05, -0.028, -0.016, -0.01),
        hair_count=2400,
        markings=coat.head,
        blend=0.15,
        light=1.06,
    )
    trunk = Part(
        skeleton.trunk(pose),
        radii=(0.07, 0.185, 0.18, 0.215, 0.225, 0.19, 0.14),
        hair=(-0.05, -0.07, -0.075, -0.075, -0.085, -0.09, -0.07),
        hair_count=7500,
        markings=coat.trunk,
    )
    tail = Part(
        skeleton.tail(pose),
        radii=(0.055, 0.08, 0.125, 0.14, 0.1, 0.01),
        hair=(0.06, 0.09, 0.12, 0.12, 0.11, 0.07),
        hair_count=3600,
        markings=coat.tail,
    )
    far = [*legs(0.5, 0, FAR_SIDE_LIGHT), ear(0.095, FAR_SIDE_LIGHT)]
    return [*far, tail, trunk, *legs(0, 0.26, 1), head, ear(0, 1)]


def _paint_face(canvas: Canvas, place: Placement, pose: Pose) -> None:
    def at(*points: tuple[float, float]) -> Floats:
        return place.points(skeleton.on_head(pose, points))

    mouth = at((0.41, -0.07), (0.3, -0.079), (0.21, -0.07), (0.3, -0.073))
    eyelids = at((0.135, 0.052), (0.175, 0.058), (0.2, 0.043), (0.222, 0.012), (0.165, 0.02))
    canvas.polygons([mouth], (70, 50, 46))
    canvas.polygons([eyelids], BLACK)
    nose_iris_pupil_glint = at((0.42, -0.048), (0.178, 0.037), (0.182, 0.037), (0.176, 0.045))
    radii = place.scale * np.array([0.028, 0.013, 0.008, 0.003])
    canvas.dots(nose_iris_pupil_glint, radii, [BLACK, (214, 150, 40), BLACK, (255, 255, 255)])
