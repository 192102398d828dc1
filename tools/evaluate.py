"""Score the masks of `locus-video`, or of an OpenCV peer, against the truth."""

from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path

import click

from tools import arguments, datasets, scoring
from tools.command import run_locus_video, scratch_folder
from tools.datasets import Case
from tools.peers import PHOTO_PEERS, VIDEO_PEERS, Peer
from tools.scoring import Scores

PEER_HELP = "Score this OpenCV baseline instead."


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@arguments.folder
@arguments.only
@arguments.split
@click.option("--peer", type=click.Choice(VIDEO_PEERS), help=PEER_HELP)
@click.option("--hint", is_flag=True, help="Give each clip's first true mask as --mask.")
@arguments.passed_on
def video(
    folder: Path,
    only: list[str],
    split: str | None,
    peer: str | None,
    hint: bool,
    options: tuple[str, ...],
) -> None:
    """Print J, boundary F, pooled F1 and flicker for each clip.

    FOLDER is a DAVIS download, a clip or a folder of clips. A clip holds video.mp4 or frames/,
    and truth/00000.png ... for some or all frames: 255 object, 0 background, 128 unlabelled.
    The first and last true masks are not scored.

    Flicker is the masks' change from frame to frame that optical flow does not explain, over
    the truth's: 1 is as steady as the truth. It is nan without truth on adjacent frames.
    """

    def score(clip: Case, masks: Path) -> Scores:
        if peer:
            write_peer_masks(VIDEO_PEERS[peer], clip, masks, map(datasets.frame_mask_name, count()))
        else:
            hints = ["--mask", _first_truth(clip, masks.with_name("hint.png"))] if hint else []
            run_locus_video(clip.source, "--masks", masks, *hints, *options)
        return scoring.score_clip(clip, masks) | {"flicker": scoring.flicker(clip, masks)}

    _print_scores(datasets.find_clips(folder, only, split), score)


@main.command()
@arguments.folder
@arguments.only
@click.option("--peer", type=click.Choice(PHOTO_PEERS), help=PEER_HELP)
@arguments.passed_on
def photos(folder: Path, only: list[str], peer: str | None, options: tuple[str, ...]) -> None:
    """Print pixel accuracy and J for each photo class.

    FOLDER is a class or a folder of classes. A class holds images/NAME.jpg and truth/NAME.png.
    """

    def score(group: Case, masks: Path) -> Scores:
        if peer:
            names = map(datasets.photo_mask_name, datasets.list_photos(group.source))
            write_peer_masks(PHOTO_PEERS[peer], group, masks, names)
        else:
            model = masks.with_name("model.npz")
            run_locus_video("learn", group.source, model, "--masks", masks, *options)
        return scoring.score_photo_class(group, masks)

    _print_scores(datasets.find_photo_classes(folder, only), score)


def _first_truth(clip: Case, copy: Path) -> str:
    """The hint's value. The copy has all objects as one, and no unlabelled pixels."""
    first = min(clip.truth.glob("[0-9]*.png"))
    datasets.write_mask(copy, datasets.read_mask(first)[0])
    return f"{int(first.stem)}:{copy}"


def write_peer_masks(peer: Peer, case: Case, masks: Path, names: Iterable[str]) -> None:
    masks.mkdir()
    for mask, name in zip(peer(datasets.read_bgr(case.source)), names, strict=False):
        datasets.write_mask(masks / name, mask)


def _print_scores(cases: list[Case], score: Callable[[Case, Path], Scores]) -> None:
    def in_scratch(case: Case) -> Scores:
        with scratch_folder() as scratch:
            return score(case, scratch / "masks")

    scoring.print_scores({case.name: case for case in cases}, in_scratch)


if __name__ == "__main__":
    main()
