"""Print the J that bars, logos, pauses, fades, cuts and the like cost against the clean clip.

FOLDER is as for `tools.evaluate video`, with truth for every frame. J is over the frames that show
the object. `empty` is the percentage of frames without one whose mask is empty, as it should be.
"""

from collections.abc import Sequence
from functools import partial
from math import nan
from pathlib import Path
from statistics import fmean

import click
import numpy as np

from tools import arguments, datasets, metrics, variants
from tools.command import run_locus_video, scratch_folder
from tools.datasets import Case
from tools.encoding import FRAME_RATE
from tools.scenes.crowd import SCENES
from tools.scoring import Scores, mean_scores, print_scores
from tools.variants import Frames, Take

ROWS = [*variants.VARIANTS, "cut"]
RATES = {"repeated": 60}


def read_take(clip: Case) -> Take:
    return [
        (
            np.ascontiguousarray(picture[..., ::-1]),
            datasets.read_mask(clip.truth / datasets.frame_mask_name(index))[0],
        )
        for index, picture in enumerate(datasets.read_bgr(clip.source))
    ]


def measure(frames: Frames, folder: Path, rate: int, options: Sequence[str]) -> Scores:
    """Write the frames to `folder` as a clip, and score the command on it."""
    clip = datasets.write_clip(folder, frames, rate)
    overlaps, empties = [], []
    with scratch_folder() as scratch:
        run_locus_video(clip.source, "--masks", scratch / "masks", *options)
        for path in datasets.scored_truths(clip).values():
            mask, truth = (datasets.read_mask(p)[0] for p in (scratch / "masks" / path.name, path))
            if truth.any():
                overlaps.append(100 * metrics.jaccard(mask, truth))
            else:
                empties.append(0 if mask.any() else 100)
    return {"J": fmean(overlaps or [nan]), "empty": fmean(empties or [nan])}


@click.command(help=__doc__)
@arguments.folder
@arguments.only
@arguments.split
@arguments.names("--rows", f"Some of {', '.join(ROWS)}.", ROWS)
@arguments.keep
@arguments.passed_on
def main(
    folder: Path,
    only: list[str],
    split: str | None,
    rows: list[str],
    keep: Path | None,
    options: tuple[str, ...],
) -> None:
    clips = datasets.find_clips(folder, only, split)
    table: dict[str, list[Scores]] = {row: [] for row in ["clean", *(rows or ROWS)]}

    def score(clip: Case, take: Take, row: str) -> Scores:
        if row == "cut":
            frames = variants.cut(take, _other_take(clips, clip))
        else:
            frames = variants.VARIANTS.get(row, variants.clean)(take)
        with scratch_folder() as scratch:
            place = (keep or scratch) / f"{clip.name}-{row}"
            scores = measure(frames, place, RATES.get(row, FRAME_RATE), options)
        baseline = scores if row == "clean" else table["clean"][-1]
        table[row].append(scores | {"J lost": baseline["J"] - scores["J"]})
        return table[row][-1]

    for clip in clips:
        named = {f"{clip.name} {row}": row for row in table}
        print_scores(named, partial(score, clip, read_take(clip)), with_mean=False)
    if len(clips) > 1:
        means = {f"mean {row}": scores for row, scores in table.items()}
        print_scores(means, mean_scores, with_mean=False)


def _other_take(clips: Sequence[Case], clip: Case) -> Take:
    """The clip before this one, or a generated scene if it is alone."""
    if len(clips) > 1:
        return read_take(clips[clips.index(clip) - 1])
    return [(shot.picture, shot.labels > 0) for shot in SCENES[1].shots()]


if __name__ == "__main__":
    main()
