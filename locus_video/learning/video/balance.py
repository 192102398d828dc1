"""The weights of a video's terms, which depend on how good its features are."""

from dataclasses import dataclass, replace

from locus_video.model.rules import Rules
from locus_video.settings import Features, Settings


@dataclass(frozen=True)
class Balance:
    """`appearance` caps that term's log-odds, and `ridge` regularises it, per key frame.

    Motion runs from 0 to 1, so each of its weights comes with a bias. `kin` and `upright` are as in
    `Appearance.odds`, and `enclosed` as in `Sighting`.
    """

    appearance: float
    kin: float
    upright: float
    ridge: float
    enclosed: float
    key_motion: float
    key_bias: float
    key_rules: Rules
    motion: float
    bias: float
    rules: Rules


NETWORK = Balance(
    appearance=6.0,
    kin=0.5,
    upright=0.7,
    ridge=2e-4,
    enclosed=0.0,
    key_motion=2.0,
    key_bias=-0.7,
    key_rules=Rules(shape=0.0, edges=0.0, palette=2.6),
    motion=2.0,
    bias=-0.6,
    rules=Rules(shape=0.5, edges=0.4, palette=1.7),
)
# Colour says far less about what a thing is, so motion must say more.
PLAIN = replace(
    NETWORK,
    appearance=2.0,
    kin=0.0,
    upright=0.0,
    ridge=2e-3,
    enclosed=0.75,
    key_motion=8.0,
    key_bias=-3.2,
    key_rules=Rules(shape=3.0, edges=0.0, palette=1.7),
)


def balance_for(features: Features, settings: Settings) -> Balance:
    balance = NETWORK if features == "dino" and settings.uses("appearance") else PLAIN
    if settings.live:  # key frames are stale by the time that they apply
        balance = replace(balance, motion=4.0, bias=-2.0, rules=replace(balance.rules, shape=0.35))
    if not settings.uses("appearance"):
        balance = replace(balance, appearance=0.0)
    if not settings.uses("motion"):  # it still discovers the object
        balance = replace(balance, key_motion=0.0, key_bias=0.0, motion=0.0, bias=0.0)
    return replace(
        balance, key_rules=balance.key_rules.under(settings), rules=balance.rules.under(settings)
    )
