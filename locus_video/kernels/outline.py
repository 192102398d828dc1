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
    one, per_level, per_pixel = np.float32(1), np.float32(tolerance**-2), np.float32(spread**-2)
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
                    vote, strongest, owner = np.float32(0), np.float32(0), np.uint8(0)
                    red, green, blue = image[y, x, 0], image[y, x, 1], image[y, x, 2]
                    for j in range(max(row - REACH, 0), min(row + REACH + 1, rows)):
                        for i in range(max(column - REACH, 0), min(column + REACH + 1, columns)):
                            at = np.uint32(j), np.uint32(i)
                            r = np.float32(red) - np.float32(small[at[0], at[1], 0])
                            g = np.float32(green) - np.float32(small[at[0], at[1], 1])
                            b = np.float32(blue) - np.float32(small[at[0], at[1], 2])
                            dy, dx = np.float32(j) - v, np.float32(i) - u
                            far = one + (dy * dy + dx * dx) * per_pixel
                            far *= one + (r * r + g * g + b * b) * per_level
                            weight = one / (far * far)
                            vote += weight * (probability[at] - np.float32(0.5))
                            weight *= np.float32(owners[at] > 0)
                            owner = owners[at] if weight > strongest else owner
                            strongest = weight if weight > strongest else strongest
                    if vote > 0 and owner:
                        out[y, x] = owner
