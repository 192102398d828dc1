"""The weights of a video's terms, which depend on how good its features are."""

from dataclasses import dataclass, replace

from locus_video.learning.video.guidance import Guidance
from locus_video.model.appearance import Checks
from locus_video.model.rules import Rules
from locus_video.settings import Features, Settings


@dataclass(frozen=True)
class Balance:
    """`appearance` caps that term's log-odds, and `ridge` regularises it, per key frame.

    Motion runs from 0 to 1, so each of its weights comes with a bias. The share `enclosed` of it
    counts only where its colours are enclosed too. `threshold` is as in `Appearance.first_guess`.
    Unless the appearance is `telling`, motion must hold the object up.
    `detail` scales the pixels of the views that are swept.
    """

    appearance: float
    telling: bool
    threshold: float
    checks: Checks
    ridge: float
    enclosed: float
    key_motion: float
    key_bias: float
    key_rules: Rules
    motion: float
    bias: float
    rules: Rules
    detail: float = 1.0


NETWORK = Balance(
    appearance=6.0,
    telling=True,
    threshold=0.8,  # a mask grows into a missing limb more easily than it sheds a wake
    checks=Checks(attention=0.9, typical=10.0, kin=0.5),
    ridge=2e-4,
    enclosed=0.0,
    key_motion=2.0,
    key_bias=-1.0,
    key_rules=Rules(shape=2.0, edges=0.0, palette=2.2, settled=6.0, change=1.5, sameness=1.2),
    motion=0.5,
    bias=0.0,
    rules=Rules(shape=0.7, edges=0.5, palette=1.7, settled=6.0, change=1.4, sameness=2.5),
)
# A rule that a user has taught needs fewer checks, and they would overrule the user.
NETWORK_AND_SURE = replace(
    NETWORK, threshold=0.75, checks=Checks(0.4, typical=5.0, kin=0.3), key_bias=-0.7
)
# An outline that a user has traced is worth handing on from key frame to key frame.
NETWORK_AND_TRACED = replace(
    NETWORK_AND_SURE,
    threshold=0.6,
    key_motion=1.0,
    key_bias=-0.2,
    key_rules=replace(NETWORK.key_rules, shape=6.0),
)
# Colour says far less about what a thing is, so motion must say more.
PLAIN = replace(
    NETWORK,
    appearance=2.0,
    telling=False,
    threshold=0.6,
    checks=Checks(),
    ridge=2e-3,
    enclosed=0.75,
    key_motion=6.0,
    key_bias=-2.2,
    key_rules=replace(NETWORK.key_rules, shape=13.0, palette=1.7, change=2.5, sameness=2.0),
    rules=replace(NETWORK.rules, shape=0.6, doubt=0.35),
    detail=0.6,  # finer views would gain a fifth of a point
)
# Unless the colours were learned from better evidence than flow: then a thing may be at rest.
PLAIN_AND_SURE = replace(
    PLAIN,
    appearance=5.0,
    telling=True,
    ridge=5e-4,
    key_motion=2.0,
    key_bias=-0.7,
    key_rules=replace(NETWORK.key_rules, shape=3.0, palette=1.7),
)


def for_fixed_camera(balance: Balance) -> Balance:
    """A plate shows exactly what has moved, shadows as well, and things come to rest."""
    if not balance.telling:
        balance = replace(
            balance,
            appearance=2 * balance.appearance,
            key_motion=4.0,
            key_bias=-1.5,
            key_rules=replace(balance.key_rules, shape=3.5),
        )
    return replace(balance, threshold=PLAIN.threshold, enclosed=0.0, detail=1.0)


def balance_for(features: Features, settings: Settings, guidance: Guidance) -> Balance:
    balance = NETWORK if features == "dino" and settings.uses("appearance") else PLAIN
    if guidance.traces and balance is NETWORK:
        balance = NETWORK_AND_TRACED
    elif guidance.hints or guidance.appearance:
        balance = PLAIN_AND_SURE if balance is PLAIN else NETWORK_AND_SURE
    if settings.live:  # key frames are stale by the time that they apply
        rules = replace(balance.rules, change=2.0, doubt=0.7)
        balance = replace(balance, motion=1.0, bias=-0.6, rules=rules)
    if not settings.uses("appearance"):
        balance = replace(balance, appearance=0.0)
    if not settings.uses("motion"):  # it still discovers the object
        balance = replace(balance, key_motion=0.0, key_bias=0.0, motion=0.0, bias=0.0)
    return replace(
        balance, key_rules=balance.key_rules.under(settings), rules=balance.rules.under(settings)
    )
