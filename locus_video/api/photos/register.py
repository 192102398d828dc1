"""Registers two photos through their class."""

from pathlib import Path

import PIL.Image

from locus_video.api.options import PathName
from locus_video.api.photos.methods import load
from locus_video.api.photos.outputs import displayed_pose, require_suffix
from locus_video.errors import LocusError
from locus_video.features.looks import Eye
from locus_video.inference.outline import full_labels
from locus_video.learning.photos.records import Example
from locus_video.learning.photos.registration import Posed, Registration
from locus_video.media.numbered_pngs import save_png
from locus_video.media.photos import read_photo
from locus_video.media.staging import Staging, writing
from locus_video.settings import Settings
from locus_video.stages import side_by_side, single_threaded_libraries


def register(model: PathName, source: PathName, target: PathName) -> Registration:
    """Find the class `model` in two photos, and so what corresponds to what."""
    learned = load(Path(model))
    finder = learned.finder(Eye(learned.file.features), Settings())

    def posed(name: PathName) -> Posed:
        image = read_photo(Path(name))
        finding = finder.find(Example.of(image))
        if (pose := displayed_pose(finding, image)) is None:
            raise LocusError(f"{model} finds no pose in {name}. Give a photo of that class.")
        return Posed(image, full_labels([finding.piece], image) > 0, pose)

    with single_threaded_libraries():
        return Registration(*side_by_side(posed, (source, target)))


def redraw(
    model: PathName,
    source: PathName,
    target: PathName,
    output: PathName,
    *,
    overwrite: bool = False,
) -> None:
    """Write a PNG with the object of `source` in the place and pose of that in `target`."""
    require_suffix(output, "The redrawn picture", ".png")
    with Staging(map(Path, (model, source, target)), overwrite) as staging:
        draft = staging.file(Path(output))
        picture = PIL.Image.fromarray(register(model, source, target).redraw())
        with writing(draft.name):
            save_png(picture, draft.path)
        staging.commit()
