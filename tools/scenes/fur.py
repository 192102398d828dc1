"""A body part as a shaded, furry tube around a chain of joints."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from locus_video.records import Floats
from tools.scenes.canvas import Canvas, direction, left_normals

# The colour at places on a part: along it from 0 to 1, and across it from -1 (right) to 1 (left).
Markings = Callable[[Floats, Floats], Floats]
SUN = np.array([0.25, 0.72, 0.65])  # ahead, above and on the viewer's side


@dataclass(frozen=True)
class Part:
    """`hair` is a length at each joint, negative where it lies towards the first joint.

    Over the first `blend` of its length the part is only thinning hair, which hides the seam.
    """

    joints: Floats
    radii: Sequence[float]
    hair: Sequence[float]
    hair_count: int
    markings: Markings
    blend: float = 0.0
    light: float = 1.0


@dataclass(frozen=True)
class Placement:
    """Where the animal stands in the picture, its pixels per unit, and 1 to face right, else -1."""

    x: float
    y: float
    scale: float
    facing: int = 1

    def vectors(self, vectors: Floats) -> Floats:
        return vectors * (self.facing * self.scale, -self.scale)

    def points(self, points: Floats) -> Floats:
        return np.add((self.x, self.y), self.vectors(points))


def paint_part(canvas: Canvas, part: Part, place: Placement, rng: np.random.Generator) -> None:
    """The same state of `rng` grows the same hairs, so the texture moves with the part."""
    _paint_skin(canvas, part, place)
    along, across = rng.random(part.hair_count), rng.uniform(-1, 1, part.hair_count)
    kept = along >= part.blend * rng.random(part.hair_count)
    along, across = along[kept], across[kept]
    roots, normals, colors = _surface(part, along, across)
    lengths = _spline(np.array(part.hair), along) * rng.uniform(0.6, 1.3, len(along))
    tufts = np.sin(47 * along + 4 * np.sin(7 * across)) * np.sin(
        11 * across + 3 * np.sin(31 * along)
    )
    splay = np.sign(lengths) * 0.3 * across + 0.16 * tufts + rng.normal(0, 0.1, len(along))
    lie = direction(np.arctan2(normals[:, 1], normals[:, 0]) - np.pi / 2 + splay)
    sheen = 1 + 0.05 * tufts + rng.normal(0, 0.075, len(along))
    reaches = place.vectors(lie * lengths[:, None])
    canvas.blades(place.points(roots), reaches, 0.007 * place.scale, colors * sheen[:, None])


def _paint_skin(canvas: Canvas, part: Part, place: Placement) -> None:
    along, across = np.meshgrid(np.linspace(part.blend, 1, 48), np.linspace(-1, 1, 11))
    points, _, colors = _surface(part, along, across)
    quads = np.stack([points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]], axis=2)
    canvas.polygons(place.points(quads.reshape(-1, 4, 2)), 0.92 * colors[1:, 1:].reshape(-1, 3))


def _surface(part: Part, along: Floats, across: Floats) -> tuple[Floats, Floats, Floats]:
    """Points on the tube, the axis's left normal at each, and their lit colours."""
    normals = left_normals(_spline(part.joints, along + 0.04) - _spline(part.joints, along - 0.04))
    outward = normals * across[..., None]
    points = _spline(part.joints, along) + outward * _spline(np.array(part.radii), along)[..., None]
    sunlit = outward @ SUN[:2] + np.sqrt(1 - across**2) * SUN[2]
    brightness = part.light * (0.68 + 0.42 * sunlit)
    return points, normals, part.markings(along, across) * brightness[..., None]


def _spline(knots: Floats, along: Floats) -> Floats:
    """Catmull-Rom interpolation through evenly spaced `knots`, scalars or points."""
    position = np.clip(along, 0, 1) * (len(knots) - 1)
    first = np.minimum(position.astype(int), len(knots) - 2)
    t = (position - first).reshape(along.shape + (1,) * (knots.ndim - 1))
    slopes = np.gradient(knots, axis=0)
    ease = t * t * (3 - 2 * t)
    bend = t * (1 - t) * ((1 - t) * slopes[first] - t * slopes[first + 1])
    return (1 - ease) * knots[first] + ease * knots[first + 1] + bend
