"""Joint bilateral upsampling of a mask, along its outline only."""

import numpy as np

from locus_video.kernels.compile import kernel
from locus_video.records import Floats, Image, Mask

REACH = 2


@kernel
def follow_outline(
    out: Image,
    image: Image,
    small: Image,
    owners: Image,
    probability: Floats,
    band: Mask,
    tolerance: float,
    spread: float,
) -> None:
    """Label `out`, which lies over `image`, from the `owners` of the pixels of its `small` copy.

    Inside the `band`, a pixel takes the vote of the small pixels around it that share its colour.
    """
    rows, columns = owners.shape
    down, across = rows / out.shape[0], columns / out.shape[1]
    for row in range(rows):
        top, bottom = int(row / down + 0.5), int((row + 1) / down + 0.5)
        for column in range(columns):
            if not (band[row, column] or owners[row, column]):
                continue
            for y in range(top, bottom):
                for x in range(int(column / across + 0.5), int((column + 1) / across + 0.5)):
                    if not band[row, column]:
                        out[y, x] = owners[row, column]
                        continue
                    v, u = np.float32((y + 0.5) * down - 0.5), np.float32((x + 0.5) * across - 0.5)
                    vote, strongest, owner = np.float32(0), np.float32(0), 0
                    for j in range(max(row - REACH, 0), min(row + REACH + 1, rows)):
                        for i in range(max(column - REACH, 0), min(column + REACH + 1, columns)):
                            difference = 0
                            for c in range(3):
                                step = int(np.int32(image[y, x, c]) - np.int32(small[j, i, c]))
                                difference += step * step
                            far = 1 + ((j - v) ** 2 + (i - u) ** 2) / spread**2
                            weight = np.float32(1 / ((1 + difference / tolerance**2) * far) ** 2)
                            vote += weight * (probability[j, i] - np.float32(0.5))
                            if owners[j, i] and weight > strongest:
                                strongest, owner = weight, owners[j, i]
                    if vote > 0 and owner:
                        out[y, x] = owner
