"""Joint bilateral upsampling of a mask, along its outline only."""

import numpy as np

from locus_video.kernels.compile import kernel
from locus_video.records import Floats, Image, Mask

REACH = 2
VOTERS = 32  # room for those within REACH, in whole vectors
RED, GREEN, BLUE, ACROSS, DOWN, VOTE, OWNER, WEIGHT = range(8)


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
    voters = np.zeros((WEIGHT + 1, VOTERS), np.float32)
    for row in range(rows):
        top, bottom = int(row / down + 0.5), int((row + 1) / down + 0.5)
        for column in range(columns):
            if not (band[row, column] or owners[row, column]):
                continue
            left, right = int(column / across + 0.5), int((column + 1) / across + 0.5)
            if not band[row, column]:
                for y in range(top, bottom):
                    for x in range(left, right):
                        out[y, x] = owners[row, column]
                continue
            count, least, greatest = 0, 255, 0
            for j in range(max(row - REACH, 0), min(row + REACH + 1, rows)):
                for i in range(max(column - REACH, 0), min(column + REACH + 1, columns)):
                    for c in range(3):
                        voters[c, count] = small[j, i, c]
                    voters[ACROSS, count], voters[DOWN, count] = i, j
                    voters[VOTE, count], voters[OWNER, count] = (
                        probability[j, i] - 0.5,
                        owners[j, i],
                    )
                    if owners[j, i]:
                        least, greatest = min(least, owners[j, i]), max(greatest, owners[j, i])
                    count += 1
            for k in range(count, VOTERS):
                voters[VOTE, k] = 0
            for y in range(top, bottom):
                for x in range(left, right):
                    v, u = np.float32((y + 0.5) * down - 0.5), np.float32((x + 0.5) * across - 0.5)
                    red, green = np.float32(image[y, x, 0]), np.float32(image[y, x, 1])
                    blue, vote = np.float32(image[y, x, 2]), np.float32(0)
                    for k in range(VOTERS):
                        r, g = red - voters[RED, k], green - voters[GREEN, k]
                        b, dx, dy = (
                            blue - voters[BLUE, k],
                            u - voters[ACROSS, k],
                            v - voters[DOWN, k],
                        )
                        far = one + (dx * dx + dy * dy) * per_pixel
                        far *= one + (r * r + g * g + b * b) * per_level
                        voters[WEIGHT, k] = weight = one / (far * far)
                        vote += weight * voters[VOTE, k]
                    if vote <= 0 or not greatest:
                        continue
                    out[y, x], strongest = greatest, np.float32(0)
                    for k in range(count if least < greatest else 0):
                        if voters[OWNER, k] and voters[WEIGHT, k] > strongest:
                            out[y, x], strongest = voters[OWNER, k], voters[WEIGHT, k]
