"""The class's appearance: a logistic rule on a look's tokens, held as sufficient statistics."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from locus_video.features.looks import Look
from locus_video.features.view import View
from locus_video.kernels.logistic import sigmoid
from locus_video.records import Floats

TYPICAL = 0.7  # a patch on the outline lies halfway, and gets no lift
KIN_STEPS = 4
LONGEST_STEP = 12.0  # log-odds by which one lesson asks a patch to move
# A first guess spans so many log-odds between the two sets' means, and is 0 so far along.
GUESS_RANGE, GUESS_THRESHOLD, GUESS_RIDGE = 8.0, 0.6, 0.004


@dataclass(frozen=True)
class Checks:
    """What offsets the faults of a rule that is taught by its own masks.

    It loses limbs, and a part in a new pose. The network's `attention` lifts them, and so does
    being `typical` of the object in this look. It learns a shadow or a reflection, but their kin
    are ground and water, so the share `kin` comes from like patches.
    """

    attention: float = 0.5
    typical: float = 0.0
    kin: float = 0.0


ATTENTIVE = Checks()


@dataclass(frozen=True)
class Appearance:
    """`weights` has one entry per token dimension, then the intercept."""

    weights: Floats

    def logits(self, look: Look) -> Floats:
        return np.asarray(look.tokens @ self.weights[:-1] + self.weights[-1])

    def odds(self, look: Look, view: View, limit: float, checks: Checks = ATTENTIVE) -> Floats:
        """Log-odds of object on `view`, within `limit` either way."""
        logits = self.logits(look)
        lift = checks.attention * np.log((look.attention + 0.3) / 1.3)
        if checks.typical:
            likely = sigmoid(logits)
            lift += (
                checks.typical
                * np.clip(look.typicality(likely) - TYPICAL, 0, 1 - TYPICAL)
                * (1 - likely)
            )
        if checks.kin:
            among_kin = look.among_kin(np.clip(logits, -limit, limit), KIN_STEPS)
            logits += checks.kin * (among_kin - logits)
        return np.clip(look.spread(logits + lift, view), -limit, limit)

    def lesson(self, look: Look, targets: Floats) -> Floats:
        """What one look teaches: its log-likelihood's quadratic expansion about these weights.

        Lessons add. Each is (depth + 1, depth + 2): the curvature, then its product with the peak.
        """
        logits = self.logits(look).ravel()
        inputs = _with_intercept(look)
        predicted = sigmoid(logits)
        # A patch that is surely wrong has no curvature, and would throw the step far out.
        spread = np.maximum(predicted * (1 - predicted), 0.01)
        spread = np.maximum(spread, np.abs(targets.ravel() - predicted) / LONGEST_STEP)
        scaled = inputs * np.sqrt(spread)[:, None]
        pull = (spread * logits + targets.ravel() - predicted) @ inputs
        return np.column_stack([scaled.T @ scaled, pull]) * (1 / len(logits))

    @classmethod
    def taught(
        cls, lessons: Floats, ridge: float, prior: "Appearance | None" = None
    ) -> "Appearance":
        """One Newton step from summed `lessons`, held by `ridge` near the `prior`, or near 0."""
        hold = np.full(len(lessons), ridge)
        hold[-1] *= 0.01
        pull = lessons[:, -1] + (hold * prior.weights if prior else 0)
        return cls(_solve(lessons[:, :-1] + np.diag(hold), pull))

    @classmethod
    def first_guess(
        cls,
        examples: Iterable[tuple[Look, Floats, Floats]],
        ridge: float = GUESS_RIDGE,
        threshold: float = GUESS_THRESHOLD,
    ) -> "Appearance":
        """Separate two weighted sets of patches, of which the first is only roughly the object.

        Whitening by the background alone keeps the rule from fitting the halo around the object.
        """
        inside, outside = np.zeros(()), np.zeros(())
        for look, for_object, for_background in examples:
            inputs = _with_intercept(look)
            scaled = inputs * np.sqrt(for_background).reshape(-1, 1)
            inside, outside = inside + for_object.ravel() @ inputs, outside + scaled.T @ scaled
        mean = inside[:-1] / (inside[-1] + 1e-9)
        outside /= outside[-1, -1] + 1e-9
        other = outside[-1, :-1]
        spread = outside[:-1, :-1] - np.outer(other, other)
        direction = _solve(spread + ridge * np.eye(len(mean)), mean - other)
        direction *= GUESS_RANGE / (direction @ (mean - other) + 1e-9)
        intercept = -(direction @ other + GUESS_RANGE * threshold)
        return cls(np.append(direction, intercept).astype(np.float32))


def _with_intercept(look: Look) -> Floats:
    tokens = look.tokens.reshape(-1, look.tokens.shape[2])
    return np.column_stack([tokens, np.ones(len(tokens), np.float32)])


def _solve(matrix: Floats, vector: Floats) -> Floats:
    return np.linalg.solve(matrix, vector).astype(np.float32)
