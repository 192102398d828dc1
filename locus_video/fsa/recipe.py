"""The sizes of the model, its priors and the length of its schedule."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """`parts`, `dimensions` and `classes` are the slides' L, H and K.

    A picture is worth so many `independent` pixels to its latent vector. `own_share` of a layer's
    histogram comes from the picture itself, and the likelihood of a word has the power `colour`.
    `ridge` and `smoothness` are the prior on the shapes' weights.

    Learning takes `rounds` of one Gibbs step a picture and some `climbs` of the gradient.
    Explaining a picture takes `steps`. Each step draws the latent vector `slices` times.
    """

    parts: int
    grid_pixels: int
    independent: float
    own_share: float
    colour: float
    ridge: float
    smoothness: float
    rounds: int
    slices: int
    dimensions: int = 8
    classes: int = 8
    words: int = 128
    climbs: int = 5
    steps: int = 20


# With nothing but colour to go by, a longer run lets the object take over the scenery around it.
PLAIN = Recipe(
    parts=1,
    grid_pixels=2000,
    independent=200,
    own_share=0.7,
    colour=1.3,
    ridge=1.0,
    smoothness=0.15,
    rounds=12,
    slices=3,
)
ALIGNED = Recipe(
    parts=3,
    grid_pixels=80 * 80,
    independent=1000,
    own_share=0.5,
    colour=0.5,
    ridge=0.05,
    smoothness=0.3,
    rounds=15,
    slices=6,
)
