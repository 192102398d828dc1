"""The weights of a photo's terms, which depend on how good its features are."""

from dataclasses import dataclass, replace

from locus_video.model.rules import Rules
from locus_video.settings import Features, Settings


@dataclass(frozen=True)
class Balance:
    """`appearance` caps that term's log-odds, and `ridge` regularises it, per photo."""

    appearance: float
    ridge: float
    rules: Rules
    pixels: int
    wide_patches: int
    close_patches: int


NETWORK = Balance(6.0, 2e-4, Rules(shape=0.5, edges=0.4, palette=2.6), 60_000, 300, 600)
PLAIN = Balance(2.0, 2e-3, Rules(shape=1.0, edges=0.5, palette=1.0), 30_000, 150, 0)


def balance_for(features: Features, settings: Settings) -> Balance:
    balance = NETWORK if features == "dino" else PLAIN
    return replace(balance, rules=balance.rules.under(settings))
