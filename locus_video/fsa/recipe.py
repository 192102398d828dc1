"""The sizes of the model, its priors and the length of its schedule."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Recipe:
    """`parts`, `dimensions` and `classes` are the slides' L, H and K.

    A picture counts as so many `independent` pixels in drawing its latent vector, and as
    `class_worth` in drawing its classes. `own_share` of a layer's histogram comes from the picture
    itself, and the likelihood of a word has the power `colour`. `ridge` and `smoothness` are the
    prior on the shapes' weights.

    Learning takes `rounds` of one Gibbs step a picture and some `climbs` of the gradient.
    Explaining a picture takes `steps`. Each step draws the latent vector `slices` times, from one
    place in every `thinning`.
    """

    parts: int
    grid_pixels: int
    independent: float
    class_worth: float
    own_share: float
    colour: float
    ridge: float
    smoothness: float
    rounds: int
    slices: int
    thinning: int = 1
    dimensions: int = 8
    classes: int = 4
    words: int = 128
    climbs: int = 5
    steps: int = 20


# With nothing but colour to go by, a longer run lets the object take over the scenery around it.
PLAIN = Recipe(
    parts=1,
    grid_pixels=2000,
    independent=200,
    class_worth=15,
    own_share=0.7,
    colour=1.4,
    ridge=0.5,
    smoothness=0.15,
    rounds=12,
    slices=3,
)
# True masks make the classes' own histograms trustworthy.
SUPERVISED = replace(PLAIN, own_share=0.3, colour=1.2)
ALIGNED = Recipe(
    parts=3,
    grid_pixels=80 * 80,
    independent=1000,
    class_worth=1000,
    own_share=0.5,
    colour=0.5,
    ridge=0.05,
    smoothness=0.3,
    rounds=15,
    slices=6,
    thinning=3,
)


def recipe_for(guided: bool, supervised: bool) -> Recipe:
    return ALIGNED if guided else SUPERVISED if supervised else PLAIN
