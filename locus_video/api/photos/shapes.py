"""Opens the shape space of an FSA model."""

from pathlib import Path

from locus_video.api.options import PathName
from locus_video.api.photos.methods import load
from locus_video.errors import LocusError
from locus_video.fsa.space import ShapeSpace


def shape_space(model: PathName) -> ShapeSpace:
    """The shapes that `model` has learned: the part map of any latent vector, and samples."""
    space = load(Path(model)).space
    if space is None:
        raise LocusError(f"The model {model} has no shape space. Learn it with --method fsa.")
    return space
