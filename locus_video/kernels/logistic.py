"""The logistic function."""

import numpy as np

from locus_video.records import Floats


def sigmoid(odds: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * odds))
