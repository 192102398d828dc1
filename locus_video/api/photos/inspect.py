"""Shows what a model holds."""

from pathlib import Path

from locus_video.api.options import PathName
from locus_video.api.photos.methods import load
from locus_video.api.photos.outputs import require_suffix, write_page
from locus_video.media.staging import Staging


def inspect(model: PathName, page: PathName, *, overwrite: bool = False) -> None:
    """Write an HTML `page` with the shape, edges and parts of the class `model`."""
    require_suffix(page, "The page", ".html", ".htm")
    learned = load(Path(model))
    with Staging([Path(model)], overwrite) as staging:
        write_page(staging.file(Path(page)), Path(model), learned)
        staging.commit()
