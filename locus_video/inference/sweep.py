"""One sweep over one picture, in the paper's order: palette, mask, T, D."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from locus_video.features.view import View
from locus_video.inference.cut import Posterior, cut
from locus_video.inference.instance import Instance
from locus_video.kernels.logistic import sigmoid
from locus_video.model.palette import Proportions
from locus_video.model.rules import Rules
from locus_video.model.shape import observe
from locus_video.records import Floats, Image, Mask

# Given the mask, says for each of its pixels which instance has it, counting from 1.
Divide = Callable[[Mask], Image]


@dataclass(frozen=True)
class Swept:
    """`instances` are in their new poses; `sums` is what each adds to its class's statistics.

    An instance that got no pixels keeps its pose, and its `sums` are None.
    """

    posterior: Posterior
    owners: Image
    instances: list[Instance]
    sums: list[Floats | None]


def sweep(
    view: View,
    components: Image,
    evidence: Floats,
    rules: Rules,
    instances: Sequence[Instance] = (),
    divide: Divide = lambda mask: mask.view(np.uint8),
) -> Swept:
    """Explain `view`, whose pixels' palette `components` are given.

    `evidence` is the log-odds from everything but the palette and the instances' classes.
    """
    priors = [instance.odds(view) for instance in instances if not instance.cold]
    odds = total = evidence + np.maximum.reduce(priors) if priors else evidence
    for _ in range(rules.palette_fits if rules.palette else 0):
        proportions = Proportions.fit(components, sigmoid(total), rules.reach)
        total = odds + rules.palette * proportions.odds(components)
    posterior = cut(total, view.lab, rules.smoothness, rules.settled)
    swept = Swept(posterior, divide(posterior.mask), list(instances), [None] * len(instances))
    teacher = swept
    if priors and not rules.echo:
        teacher = replace(swept, posterior=cut(total - odds + evidence, view.lab, rules.smoothness))
    for index, instance in enumerate(instances):
        if (swept.owners == index + 1).any():
            observed = observe_owner(view, teacher, index + 1)
            instance = swept.instances[index] = instance.fitted(view, observed, rules.stiffness)
            swept.sums[index] = instance.pose.gather(observed, view.placement)
    return swept


def observe_owner(view: View, swept: Swept, owner: int) -> Floats:
    """Another object hides this one as well as it hides the background, so says nothing of it."""
    hidden = (swept.owners != owner) & (swept.owners > 0)
    return observe(swept.posterior.probability, view.edges, (~hidden).astype(np.float32))
