"""Draws each object's outline, box, number and trail on the footage."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from locus_video.records import Floats, Image
from locus_video.render.scene import Scene

COLOURS = [
    (255, 214, 10),
    (0, 200, 255),
    (255, 80, 160),
    (80, 240, 120),
    (255, 130, 40),
    (180, 140, 255),
]
TRAIL_FRAMES = 50
FONT = cv2.FONT_HERSHEY_SIMPLEX


def overlays(scenes: Iterable[Scene]) -> Iterator[tuple[Scene, Image]]:
    trails: dict[int, Floats] = {}
    shot = None
    for scene in scenes:
        canvas = scene.image.copy()
        region = scene.region(1)
        corner = region[1].start, region[0].start
        labels = scene.labels_in(region)
        earlier: dict[int, Floats] = trails if scene.shot == shot else {}
        trails = {}
        shot = scene.shot
        counts = cv2.calcHist([labels], [0], None, [256], [0, 256]).ravel()
        for number in (np.flatnonzero(counts[1:]) + 1).tolist():
            mask = (labels == number).view(np.uint8)
            moments = cv2.moments(mask, binaryImage=True)
            trail = np.array([[[moments["m10"], moments["m01"]]]]) / moments["m00"] + corner
            if number in earlier:
                # The trail lies on the ground, so it moves with the camera.
                moved = cv2.perspectiveTransform(earlier[number][-TRAIL_FRAMES:], scene.camera)
                trail = np.concatenate([moved, trail])
            trails[number] = trail
            _draw(canvas, number, mask, corner, trail)
        yield scene, canvas


def _draw(canvas: Image, number: int, mask: Image, corner: tuple[int, int], trail: Floats) -> None:
    colour = COLOURS[(number - 1) % len(COLOURS)]
    unit = max(1, round(min(canvas.shape[:2]) / 480))
    outlines, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=corner)
    cv2.polylines(canvas, outlines, True, colour, 2 * unit)
    points = np.nan_to_num(trail).clip(-30000, 30000).round().astype(np.int32)
    cv2.polylines(canvas, [points], False, colour, unit, cv2.LINE_AA)

    x, y, width, height = cv2.boundingRect(mask)
    x, y = x + corner[0], y + corner[1]
    cv2.rectangle(canvas, (x, y, width, height), colour, unit)
    (text_width, text_height), _ = cv2.getTextSize(str(number), FONT, unit / 2, unit)
    pad = 3 * unit
    tag_height = text_height + 2 * pad
    top = max(y - tag_height, 0)
    cv2.rectangle(canvas, (x, top, text_width + 2 * pad, tag_height), colour, cv2.FILLED)
    origin = x + pad, top + tag_height - pad
    cv2.putText(canvas, str(number), origin, FONT, unit / 2, (0, 0, 0), unit, cv2.LINE_AA)
