"""The weights of a photo's terms and the length of its schedule, which depend on its features."""

from dataclasses import dataclass, replace

from locus_video.model.rules import Rules
from locus_video.settings import Features, Settings


@dataclass(frozen=True)
class Balance:
    """Features are `semantic` if they tell what a thing is, so that a mask can come before a pose.

    The appearance's log-odds are capped at `limit`, then weighed by `appearance`; `ridge`
    regularises its rule, per look. `background` weighs the background's edges, and `bias` is added
    to all. `first_rules` hold until there is a class shape, and until then `near` says how far
    apart an object's pieces can be. `part_sharpness` weighs the parts' mean tokens.

    A glance is so many patches and pixels. The `close` one is of the object alone.
    """

    semantic: bool
    appearance: float
    limit: float
    ridge: float
    background: float
    bias: float
    near: float
    first_rules: Rules
    rules: Rules
    wide: tuple[int, int]
    close: tuple[int, int] | None
    grid_pixels: int
    first_passes: int
    cold_passes: int
    warm_passes: int
    part_rounds: int
    part_sharpness: float

    def last(self) -> "Balance":
        """For a photo's last sweep, which teaches the class nothing.

        Weak features must learn from cautious masks, or the class swells from pass to pass. The
        last mask can trust the palette, which brings back the legs.
        """
        if self.semantic or not self.rules.shape:
            return self
        shape, palette = 0.7 * self.rules.shape, 1.6 * self.rules.palette
        rules = replace(self.rules, shape=shape, palette=palette, reach=0.25)
        return replace(self, rules=rules, bias=0.3)


NETWORK = Balance(
    semantic=True,
    appearance=1.0,
    limit=6.0,
    ridge=1e-4,
    background=0.0,
    bias=0.15,
    near=0.05,
    first_rules=Rules(shape=0.0, edges=0.0, palette=2.0, smoothness=4.0, settled=5.0),
    rules=Rules(shape=0.6, edges=0.6, palette=2.0, smoothness=4.0, stiffness=0.25, settled=5.0),
    wide=(256, 15_000),
    close=(600, 60_000),
    grid_pixels=128 * 128,
    first_passes=1,
    cold_passes=1,
    warm_passes=1,
    part_rounds=2,
    part_sharpness=20.0,
)
# Colour says little about what a thing is, so place, shape and edges must say more.
PLAIN = Balance(
    semantic=False,
    appearance=0.5,
    limit=4.0,
    ridge=2e-3,
    background=0.72,
    bias=-0.1,
    near=0.15,
    first_rules=Rules(shape=0.0, edges=0.0, palette=1.0, smoothness=4.0, reach=0.5, palette_fits=3),
    rules=Rules(
        shape=1.0,
        edges=0.6,
        palette=1.0,
        smoothness=6.0,
        stiffness=0.3,
        reach=0.12,
        palette_fits=3,
        echo=False,
    ),
    wide=(200, 25_000),
    close=None,
    grid_pixels=96 * 96,
    first_passes=2,
    cold_passes=3,
    warm_passes=2,
    part_rounds=5,
    part_sharpness=1.0,
)


def balance_for(features: Features, settings: Settings) -> Balance:
    balance = NETWORK if features == "dino" else PLAIN
    if not settings.uses("shape"):  # a local palette needs a shape to hold it
        balance = replace(balance, rules=replace(balance.first_rules, edges=balance.rules.edges))
    return replace(
        balance,
        appearance=balance.appearance * settings.uses("appearance"),
        background=balance.background * settings.uses("edges"),
        first_rules=balance.first_rules.under(settings),
        rules=balance.rules.under(settings),
    )
