"""Print, as Markdown, our version of the FSA slides' table: pixel accuracy, and J in brackets.

FOLDER is as for `tools.evaluate photos`. Each class is learned from its first, third ... photos,
and scored on the others.
"""

from dataclasses import replace
from pathlib import Path

import click

import locus_video
from tools import arguments, datasets, scoring
from tools.command import scratch_folder
from tools.datasets import Case
from tools.evaluate import write_peer_masks
from tools.peers import PHOTO_PEERS
from tools.tables import accuracy_and_j, print_head, print_row

ROWS = "box-grabcut", "plain", "plain-supervised", "locus", "default"
CLASSES = "horses", "cars-side", "faces", "motorbikes", "airplanes"


def measure(row: str, case: Case) -> scoring.Scores:
    photos = datasets.list_photos(case.source)
    with scratch_folder() as scratch:
        taught, scored = scratch / "taught", replace(case, source=scratch / "scored")
        model, masks = scratch / "model.npz", scratch / "masks"
        datasets.copy_photos(photos[::2], taught)
        datasets.copy_photos(photos[1::2], scored.source)
        if row in PHOTO_PEERS:
            names = map(datasets.photo_mask_name, photos[1::2])
            write_peer_masks(PHOTO_PEERS[row], scored, masks, names)
        else:
            locus_video.learn(
                taught,
                model,
                method="locus" if row == "locus" else "fsa",
                plain=row.startswith("plain"),
                truth=case.truth if row.endswith("supervised") else None,
            )
            locus_video.apply(model, scored.source, masks=masks)
        return scoring.score_photo_class(scored, masks)


@click.command(help=__doc__)
@arguments.folder
@arguments.only
@click.option("--row", "rows", type=click.Choice(ROWS), multiple=True, help="Only these rows.")
def main(folder: Path, only: list[str], rows: tuple[str, ...]) -> None:
    classes = datasets.find_photo_classes(folder, only or CLASSES)
    print_head(["", *(case.name for case in classes)])
    for row in rows or ROWS:
        cells = (accuracy_and_j(measure(row, case)) for case in classes)
        print_row([row, *cells])


if __name__ == "__main__":
    main()
