"""How dark a fixed scene's cast shadows are, learned from the markings that show through them."""

import cv2
import numpy as np

from locus_video.records import Floats, Image, Mask

STEPS, LIGHTEST = 16, 12  # of the light that is left; lighter shade is hardly change at all
REACH, MARKING = 4, 0.12  # a marking is so many pixels away, and brighter by this logarithm
TOLERANCE = 0.35  # of a marking's contrast
MAJORITY, FEWEST_VOTES, MOST_VOTES = 1.1, 40, 20_000
SHEET, FILLED, RIM = 7, 0.7, 9  # a shadow fills this share of a square; its rim's square


class Shade:
    """A grey thing dims the ground as a shadow does, but hides the ground's markings."""

    def __init__(self, earlier: "Shade | None" = None) -> None:
        self._votes: Floats = earlier._votes.copy() if earlier else np.zeros((2, STEPS + 1))
        self._steps: Mask = earlier._steps if earlier else np.zeros(STEPS + 1, bool)

    def __bool__(self) -> bool:
        return bool(self._steps.any())

    def learn(self, plate: Floats, image: Image, changed: Mask, light: Floats) -> None:
        """Each dimmed pixel beside a marking votes on its share of `light`."""
        inner = cv2.erode(changed.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
        rows, columns = np.nonzero((inner & (light < 1))[REACH:-REACH, REACH:-REACH])
        stride = 1 + len(rows) // 4000
        rows, columns = rows[::stride] + REACH, columns[::stride] + REACH
        steps = (light[rows, columns] * STEPS).astype(int)
        here = _log_light(plate, rows, columns), _log_light(image, rows, columns)
        for down, across in ((REACH, 0), (-REACH, 0), (0, REACH), (0, -REACH)):
            there = rows + down, columns + across
            known = _log_light(plate, *there) - here[0]
            marked = inner[there] & (known > MARKING)
            shown = (_log_light(image, *there) - here[1])[marked] / known[marked]
            through = abs(shown - 0.9) < TOLERANCE
            hidden = (abs(shown) < TOLERANCE) | (abs(shown + 0.9) < TOLERANCE)
            self._votes += [np.bincount(steps[marked], v, STEPS + 1) for v in (through, hidden)]
        self._votes *= MOST_VOTES / max(self._votes.sum(), MOST_VOTES)
        self._steps = self._votes[0] > MAJORITY * self._votes[1] + FEWEST_VOTES
        self._steps[LIGHTEST:] = False
        self._steps[:-1] |= self._steps[1:]  # it is darker near the thing that casts it

    def cast(self, light: Floats) -> Mask:
        """Sheets of a shadow's darkness, with their lighter rims."""
        dark = self._steps.take((light * STEPS).astype(np.uint8))
        sheets = cv2.blur(dark.view(np.uint8) * np.uint8(255), (SHEET, SHEET)) > 255 * FILLED
        rims = cv2.dilate(sheets.view(np.uint8), np.ones((RIM, RIM), np.uint8)).view(bool)
        return np.asarray(rims & (light < 1) & (light * STEPS >= self._steps.argmax()))


def _log_light(picture: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> Floats:
    return np.asarray(np.log(picture[rows, columns, :3].sum(axis=1) + 12.0))
