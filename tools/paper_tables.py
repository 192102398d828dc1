"""Print, as Markdown, our versions of the LOCUS paper's Tables 1 and 2.

FOLDER holds a folder per class, with images/ and, for Table 1, truth/.
"""

from collections import Counter
from pathlib import Path

import click

import locus_video
from locus_video.settings import FEATURES, Features, Term
from tools import arguments, datasets, scoring
from tools.command import scratch_folder
from tools.tables import accuracy_and_j, print_head, print_row

NO_CLASS: tuple[Term, ...] = ("shape", "edges", "deformation", "appearance")
ROWS: dict[str, tuple[Features, tuple[Term, ...]]] = {
    "dino": ("dino", ()),
    "color": ("color", ()),
    "texture": ("texture", ()),
    "color, no class model": ("color", NO_CLASS),
}
SEGMENTED = "horses", "cars-side"
RECOGNISED = "cars-rear", "cars-side", "cows", "faces", "horses", "airplanes"
TO_LEARN = 20


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@arguments.folder
@arguments.only
def segmentation(folder: Path, only: list[str]) -> None:
    """Table 1: pixel accuracy, and J in brackets, learning from all of a class's photos."""
    classes = datasets.find_photo_classes(folder, only or SEGMENTED)
    print_head(["features", *(case.name for case in classes)])
    for name, (features, without) in ROWS.items():
        cells = []
        for case in classes:
            with scratch_folder() as scratch:
                model, masks = scratch / "model.npz", scratch / "masks"
                locus_video.learn(
                    case.source, model, masks=masks, features=features, without=without
                )
                cells.append(accuracy_and_j(scoring.score_photo_class(case, masks)))
        print_row([name, *cells])


@main.command()
@arguments.folder
@arguments.only
@click.option("--features", type=click.Choice(FEATURES), default="dino", show_default=True)
def recognition(folder: Path, only: list[str], features: Features) -> None:
    """Table 2: learn each class from its first 20 photos, and classify the others."""
    names = only or list(RECOGNISED)
    with scratch_folder() as scratch:
        models = [scratch / f"{name}.npz" for name in names]
        for name in names:
            images = folder / name / "images"
            photos = datasets.list_photos(images) if images.is_dir() else []
            if len(photos) <= TO_LEARN:
                raise click.ClickException(f"{images} needs more than {TO_LEARN} photos")
            datasets.copy_photos(photos[:TO_LEARN], scratch / "learn" / name)
            datasets.copy_photos(photos[TO_LEARN:], scratch / "test" / name)
        for model in models:
            locus_video.learn(scratch / "learn" / model.stem, model, features=features)
        verdicts = locus_video.classify(scratch / "test", models)
    counts = Counter((verdict.file.split("/")[0], verdict.label) for verdict in verdicts)
    print_head(["true, then inferred", *names])
    for name in names:
        print_row([name, *(str(counts[name, label] or "") for label in names)])
    right = sum(counts[name, name] for name in names)
    click.echo(f"\n{right} of {len(verdicts)} right: {right / len(verdicts):.1%}")


if __name__ == "__main__":
    main()
