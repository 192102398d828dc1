"""Print, as Markdown, what each term of the model is worth in J and costs in CPU time.

FOLDER is as for `tools.evaluate video`. CPU time is the whole process's, start-up included.
"""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import click

from locus_video.settings import TERMS, Term
from tools import arguments, datasets, scoring
from tools.command import run_locus_video, scratch_folder
from tools.datasets import Case
from tools.tables import print_head, print_row

ROWS: dict[str, tuple[Term, ...]] = {
    **{term: (term,) for term in TERMS},
    "class-model": ("shape", "edges", "deformation"),
}


def measure(clips: Sequence[Case], options: Sequence[str]) -> tuple[float, float]:
    """Mean J, and CPU milliseconds per frame."""
    overlaps, cpu_seconds, frames = [], 0.0, 0
    for clip in clips:
        with scratch_folder() as scratch:
            masks = scratch / "masks"
            cpu_seconds += run_locus_video(clip.source, "--masks", masks, *options).cpu_seconds
            frames += len(list(masks.glob("*.png")))
            overlaps.append(scoring.score_clip(clip, masks)["J"])
    return fmean(overlaps), 1000 * cpu_seconds / frames


@click.command(help=__doc__)
@arguments.folder
@arguments.only
@arguments.split
@arguments.names(
    "--rows", f"Some of {', '.join(ROWS)}. The last is shape, edges and deformation together.", ROWS
)
@arguments.passed_on
def main(
    folder: Path, only: list[str], split: str | None, rows: list[str], options: tuple[str, ...]
) -> None:
    clips = datasets.find_clips(folder, only, split)
    measure(clips[:1], options)  # or the first row would pay for compiling and downloading
    full_j, full_cpu = measure(clips, options)
    print_head(["switched off", "J", "J lost", "CPU ms per frame", "CPU ms saved"])
    print_row(["nothing", f"{full_j:.1f}", "", f"{full_cpu:.1f}", ""])
    for row in rows or ROWS:
        switches = [f"--without={term}" for term in ROWS[row]]
        j, cpu = measure(clips, [*options, *switches])
        figures = j, full_j - j, cpu, full_cpu - cpu
        print_row([", ".join(ROWS[row]), *(f"{figure:.1f}" for figure in figures)])


if __name__ == "__main__":
    main()
