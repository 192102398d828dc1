"""What a caller can choose about learning."""

from dataclasses import dataclass
from typing import Literal, get_args

Features = Literal["auto", "dino", "color", "texture"]
Method = Literal["locus", "fsa"]
Term = Literal["shape", "edges", "deformation", "warm-start", "palette", "appearance", "motion"]

MOST_PARTS = 16

FEATURES: tuple[Features, ...] = get_args(Features)
METHODS: tuple[Method, ...] = get_args(Method)
TERMS: tuple[Term, ...] = get_args(Term)


@dataclass(frozen=True)
class Settings:
    """`without` switches terms of the model off, to measure what each is worth.

    A `live` learner yields each frame's estimate before it reads the next frame. A `plain` FSA
    learner does without LOCUS's alignment, masks and cut.
    """

    features: Features = "auto"
    without: frozenset[Term] = frozenset()
    live: bool = False
    plain: bool = False

    def __post_init__(self) -> None:
        if self.features not in FEATURES:
            raise ValueError(f"features must be one of {', '.join(FEATURES)}: {self.features!r}")
        if unknown := set(self.without) - set(TERMS):
            raise ValueError(f"no such term: {', '.join(sorted(unknown))}")

    def uses(self, term: Term) -> bool:
        return term not in self.without
