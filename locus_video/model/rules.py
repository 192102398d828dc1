"""How much each term of the model counts, in log-odds."""

import math
from dataclasses import dataclass, replace

from locus_video.settings import Settings


@dataclass(frozen=True)
class Rules:
    """The model takes pixels to be independent. They are not, so its terms need weights.

    `smoothness` is the paper's gamma. `stiffness` is its alpha; None switches D off. `reach` is how
    far the palette's proportions are counted, as a share of the view's mean side. Without `echo`,
    T, D and the class learn from a second mask, in which the class has no direct say. Away from the
    outline, a cut leaves pixels whose log-odds are past `settled`. `change` weighs the difference
    from glimpses of the background, and a match with them counts `sameness` log-odds at most.
    What key frames say of another frame counts half where the trust in it equals `doubt`.
    """

    shape: float
    edges: float
    palette: float
    smoothness: float = 7.0
    stiffness: float | None = 0.5
    reach: float = 0.06
    palette_fits: int = 2
    echo: bool = True
    settled: float = math.inf
    change: float = 0.0
    sameness: float = 0.0
    doubt: float = 0.2

    def under(self, settings: Settings) -> "Rules":
        """These rules without the terms that `settings` switch off."""
        return replace(
            self,
            shape=self.shape * settings.uses("shape"),
            edges=self.edges * settings.uses("edges"),
            palette=self.palette * settings.uses("palette"),
            change=self.change * settings.uses("motion"),
            stiffness=self.stiffness if settings.uses("deformation") else None,
        )
