"""Recognition with segmentation: which of several classes explains each photo best."""

from collections.abc import Sequence
from pathlib import Path

from locus_video.api.options import PathName, Progress, require
from locus_video.api.photos.methods import Learned, load
from locus_video.api.photos.outputs import PhotoOutputs, Wanted, class_name
from locus_video.api.photos.reading import each_readable
from locus_video.api.photos.results import Verdict
from locus_video.errors import LocusError
from locus_video.features.looks import Eye
from locus_video.learning.photos.records import Example
from locus_video.media.photo_folder import PhotoFile, list_photos
from locus_video.media.staging import Staging
from locus_video.records import Image
from locus_video.settings import Features, Settings
from locus_video.stages import single_threaded_libraries


def classify(
    photos: PathName,
    models: Sequence[PathName],
    *,
    masks: PathName | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> list[Verdict]:
    """Label each of `photos` with the stem of one of `models`. `masks` are the winners'."""
    wanted = Wanted(masks)
    require(not isinstance(models, str | Path) and len(models) > 1, "Give --model twice or more.")
    paths = {class_name(Path(model)): Path(model) for model in models}
    require(len(paths) == len(models), "A label is a model's stem, so give each its own name.")
    classes = {label: load(path) for label, path in paths.items()}
    features = _shared_features({paths[label]: learned for label, learned in classes.items()})
    files = list_photos(Path(photos), wanted.folders)
    inputs = [*paths.values(), Path(photos), *(photo.path for photo in files)]
    with Staging(inputs, overwrite) as staging, single_threaded_libraries():
        outputs = PhotoOutputs(staging, files, wanted)
        eye = Eye(features)
        finders = {label: learned.finder(eye, Settings()) for label, learned in classes.items()}

        def judge(photo: PhotoFile, image: Image) -> Verdict:
            example = Example.of(image)
            scores = {label: finder.score(example) for label, finder in finders.items()}
            best = max(scores, key=scores.__getitem__)
            if masks:
                outputs.write(photo, image, finders[best].find(example), classes[best].portrait)
            return Verdict(photo.name, best, scores)

        verdicts = dict(each_readable(files, judge, progress))
        staging.commit()
    return [verdicts.get(photo) or Verdict(photo.name, None, {}) for photo in files]


def _shared_features(classes: dict[Path, Learned]) -> Features:
    """Scores of different methods or features are on different scales."""
    kinds = {(c.method, c.file.features): path for path, c in classes.items()}
    if len(kinds) > 1:
        first, second, *_ = (f"{path} ({', '.join(kind)})" for kind, path in kinds.items())
        raise LocusError(
            f"{first} and {second} cannot be compared. "
            "Learn all models with the same --method and --features."
        )
    return next(iter(kinds))[1]
