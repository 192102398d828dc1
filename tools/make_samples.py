"""Paint the sample clip and the sample photo class, with their true masks."""

from pathlib import Path

import click
import PIL.Image

from tools import datasets
from tools.encoding import FRAME_RATE
from tools.scenes.shots import portraits, trotting_clip

SEED = 5
CLIP_FRAMES = 3 * FRAME_RATE
PHOTO_COUNT = 16


def write_photos(folder: Path) -> None:
    for name in ("images", "truth"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for number, (picture, truth) in enumerate(portraits(SEED, PHOTO_COUNT)):
        photo = folder / "images" / f"fox-{number:02}.jpg"
        PIL.Image.fromarray(picture).save(photo, quality=90)
        datasets.write_mask(folder / "truth" / datasets.photo_mask_name(photo), truth)


@click.command(help=__doc__)
@click.argument(
    "folder", type=click.Path(file_okay=False, path_type=Path), default=datasets.SAMPLES
)
def main(folder: Path) -> None:
    datasets.write_clip(folder / "fox", trotting_clip(SEED, CLIP_FRAMES), preset="slow", crf=19)
    write_photos(folder / "foxes")
    click.echo(f"wrote {folder / 'fox'} and {folder / 'foxes'}")


if __name__ == "__main__":
    main()
