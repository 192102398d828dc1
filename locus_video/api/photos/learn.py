"""Learns a class from a folder of photos."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from locus_video.api.options import PathName, Progress, checked_settings, require
from locus_video.api.photos.methods import WAYS
from locus_video.api.photos.outputs import PhotoOutputs, Wanted, Written, require_suffix
from locus_video.api.photos.reading import each_readable
from locus_video.api.photos.results import PhotoResult
from locus_video.errors import LocusError
from locus_video.features.looks import Eye
from locus_video.geometry import size_of
from locus_video.learning.photos.records import Example, NothingFound
from locus_video.media.photo_folder import PhotoFile, list_photos
from locus_video.media.photo_masks import find_truths, read_truth
from locus_video.media.staging import Staging, writing
from locus_video.records import Image, Mask
from locus_video.settings import MOST_PARTS, Features, Method, Term
from locus_video.spacing import spread
from locus_video.stages import single_threaded_libraries

# More would barely change the class. The others are only segmented, so memory stays bounded.
MOST_STUDIED = 200


def learn(
    photos: PathName,
    model: PathName,
    *,
    masks: PathName | None = None,
    coco: PathName | None = None,
    report: PathName | None = None,
    cutouts: PathName | None = None,
    part_masks: PathName | None = None,
    features: Features = "auto",
    method: Method = "locus",
    parts: int = 0,
    plain: bool = False,
    truth: PathName | None = None,
    overwrite: bool = False,
    without: Collection[Term] = (),
    progress: Progress | None = None,
) -> list[PhotoResult]:
    """Learn the class that `photos` share, save it as `model`, and segment every photo.

    The arguments are the command's options. `progress` is given the photos done and their total.
    """
    settings = checked_settings(features, without)
    wanted = Wanted(masks, part_masks, cutouts, coco, report)
    require(method in WAYS, f"--method must be {' or '.join(WAYS)}: {method}")
    require(parts in (0, *range(2, MOST_PARTS + 1)), f"--parts must be 2 to {MOST_PARTS}: {parts}")
    require(method == "fsa" or not plain, "--plain needs --method fsa.")
    has_parts = parts or (method == "fsa" and not plain)
    require(has_parts or not part_masks, "--part-masks needs --parts.")
    if plain:
        require(features != "dino", "--plain uses no network. Give --features color or texture.")
        settings = replace(
            settings, features="color" if features == "auto" else features, plain=True
        )
    require_suffix(model, "A model", ".npz")
    given = [Path(truth)] if truth else []
    files = list_photos(Path(photos), [*wanted.folders, *given])
    truths = find_truths(Path(truth), files) if truth else {}
    inputs = [Path(photos), *given, *truths.values(), *(photo.path for photo in files)]

    def known(photo: PhotoFile, image: Image) -> Mask | None:
        return read_truth(truths[photo], size_of(image)) if photo in truths else None

    def advance(done: float) -> None:
        if progress:
            progress(int(done), len(files))

    with Staging(inputs, overwrite) as staging, single_threaded_libraries():
        draft = staging.file(Path(model))
        outputs = PhotoOutputs(staging, files, wanted)
        chosen = _chosen(files, truths)
        examples = dict(each_readable(chosen, lambda p, image: Example.of(image, known(p, image))))
        eye = Eye(settings.features)
        try:
            file, found = WAYS[method].learn(
                examples.values(), eye, settings, parts, lambda done: advance(done * len(chosen))
            )
        except NothingFound:
            raise LocusError(
                f"No object was found in {photos}. Give photos that show one kind of object."
            ) from None
        findings = dict(zip(examples, found, strict=True))
        examples.clear()  # their features take the most memory
        learned = WAYS[method].open(file)
        finder = learned.finder(eye, settings)

        def segment(photo: PhotoFile, image: Image) -> Written:
            mask = known(photo, image)
            finding = findings.get(photo) or finder.find(Example.of(image, mask))
            return outputs.write(photo, image, finding, learned.portrait, mask)

        def advance_past_studied(done: int, _total: int | None) -> None:
            advance(len(chosen) + max(0, done - len(findings)))

        rest = sorted(set(files) - set(chosen), key=lambda photo: photo.path)
        written = dict(each_readable([*findings, *rest], segment, advance_past_studied))
        results = outputs.finish(Path(model), learned, written)
        with writing(draft.name):
            file.write(draft.path)
        staging.commit()
    return results


def _chosen(photos: list[PhotoFile], truths: Mapping[PhotoFile, Path]) -> list[PhotoFile]:
    """The photos to learn from: first those with a true mask, and spread evenly over the list."""
    chosen: set[PhotoFile] = set()
    for group in (list(truths), [photo for photo in photos if photo not in truths]):
        chosen.update(spread(group, MOST_STUDIED - len(chosen)))
    return [photo for photo in photos if photo in chosen]
