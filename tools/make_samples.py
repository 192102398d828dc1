"""Paint the sample clip and the sample photo class, with their true masks."""

from pathlib import Path

import av
import click
import PIL.Image

from tools import datasets
from tools.encoding import FRAME_RATE, write_h264
from tools.scenes.shots import portraits, trotting_clip

SEED = 5
CLIP_FRAMES = 3 * FRAME_RATE
PHOTO_COUNT = 16


def write_clip(folder: Path) -> None:
    (folder / "truth").mkdir(parents=True, exist_ok=True)
    frames = []
    for index, (picture, truth) in enumerate(trotting_clip(SEED, CLIP_FRAMES)):
        frames.append(av.VideoFrame.from_ndarray(picture))
        datasets.write_mask(folder / "truth" / datasets.frame_mask_name(index), truth)
    write_h264(folder / "video.mp4", frames, preset="slow", crf=19)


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
    write_clip(folder / "fox")
    write_photos(folder / "foxes")
    click.echo(f"wrote {folder / 'fox'} and {folder / 'foxes'}")


if __name__ == "__main__":
    main()
