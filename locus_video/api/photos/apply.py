"""Segments photos with a class that is already learned."""

from pathlib import Path

from locus_video.api.options import PathName, Progress
from locus_video.api.photos.methods import load
from locus_video.api.photos.outputs import PhotoOutputs, Wanted, Written
from locus_video.api.photos.reading import each_readable
from locus_video.api.photos.results import PhotoResult
from locus_video.errors import LocusError
from locus_video.features.looks import Eye
from locus_video.learning.photos.records import Example
from locus_video.media.photo_folder import PhotoFile, list_photos
from locus_video.media.staging import Staging
from locus_video.records import Image
from locus_video.settings import Settings
from locus_video.stages import single_threaded_libraries


def apply(
    model: PathName,
    photos: PathName,
    *,
    masks: PathName | None = None,
    coco: PathName | None = None,
    report: PathName | None = None,
    cutouts: PathName | None = None,
    part_masks: PathName | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> list[PhotoResult]:
    """Find the class `model` in each of `photos`. The other arguments are as for `learn`."""
    wanted = Wanted(masks, part_masks, cutouts, coco, report)
    learned = load(Path(model))
    if part_masks and learned.portrait.parts is None:
        raise LocusError(f"The model {model} has no parts. Learn it again with --parts.")
    files = list_photos(Path(photos), wanted.folders)
    inputs = [Path(model), Path(photos), *(photo.path for photo in files)]
    with Staging(inputs, overwrite) as staging, single_threaded_libraries():
        outputs = PhotoOutputs(staging, files, wanted)
        finder = learned.finder(Eye(learned.file.features), Settings())

        def segment(photo: PhotoFile, image: Image) -> Written:
            return outputs.write(photo, image, finder.find(Example.of(image)), learned.portrait)

        results = outputs.finish(
            Path(model), learned, dict(each_readable(files, segment, progress))
        )
        staging.commit()
    return results
