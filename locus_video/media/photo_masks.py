"""A photo's true mask, as its owner gives it."""

from pathlib import Path

from locus_video.errors import LocusError
from locus_video.media.masks import labels_of
from locus_video.media.photo_folder import PhotoFile
from locus_video.media.photos import make_upright, open_picture
from locus_video.records import Mask, Size


def find_truths(folder: Path, photos: list[PhotoFile]) -> dict[PhotoFile, Path]:
    """The mask of each photo that has one. It is named as `--masks` would name it."""
    if not folder.is_dir():
        raise LocusError(f"{folder} is not a folder. Give --truth a folder of masks.")
    found = {photo: folder / photo.png for photo in photos if (folder / photo.png).is_file()}
    if not found:
        raise LocusError(
            f"{folder} holds no mask for these photos. "
            f"Name each after its photo: {photos[0].png} for {photos[0].name}."
        )
    return found


def read_truth(path: Path, size: Size) -> Mask:
    with open_picture(path) as picture:
        make_upright(picture, path)
        if picture.size != size:
            raise LocusError(
                f"{path} is {picture.width}x{picture.height}, but its photo is "
                f"{size[0]}x{size[1]}. Give masks of the size at which the photos are displayed."
            )
        return labels_of(picture) > 0
