"""Print IDF1 on generated scenes, for `locus-video` or for a baseline.

In each scene two to five bodies, different or identical, cross and hide one another under a still
or a moving camera. In the `hide` scenes one is behind a wall for two seconds; in the `leave` scenes
one goes out of the picture and returns. Boxes are those of what shows.
"""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import numpy as np

from locus_video.geometry import Box, part_boxes
from tools import arguments, datasets
from tools.command import run_locus_video, scratch_folder
from tools.encoding import FRAME_RATE
from tools.identities import Boxes, score_tracks
from tools.peers import knn
from tools.scenes.crowd import SCENES, Scene
from tools.scoring import Scores, print_scores

FEWEST_PIXELS = 150  # of a blob that the baseline takes for a body
FARTHEST_MATCH = 100  # pixels between a track's corners and a blob's


def track_with_locus(video: Path, frames: int, options: Sequence[str]) -> list[Boxes]:
    tracks: list[dict[int, Box]] = [{} for _ in range(frames)]
    with scratch_folder() as scratch:
        run_locus_video(video, "--tracks", scratch / "tracks.csv", *options)
        for row in csv.DictReader((scratch / "tracks.csv").read_text("utf-8").splitlines()):
            x, y, width, height = (int(row[name]) for name in ("x", "y", "width", "height"))
            tracks[int(row["frame"])][int(row["id"])] = x, y, x + width, y + height
    return list(tracks)


def track_with_peer(video: Path) -> Iterator[Boxes]:
    """The blobs of OpenCV's KNN subtractor, linked by Norfair's Kalman tracker."""
    try:
        import norfair
    except ImportError:
        raise click.ClickException("--peer needs Norfair: pip install --group peers") from None
    tracker = norfair.Tracker(
        "euclidean", FARTHEST_MATCH, hit_counter_max=3 * FRAME_RATE, initialization_delay=3
    )
    for frame, mask in enumerate(knn(datasets.read_bgr(video))):
        boxes = part_boxes(mask, np.eye(3), FEWEST_PIXELS)
        blobs = [norfair.Detection(np.reshape(box, (2, 2)), data=(frame, box)) for box in boxes]
        # A track that coasts keeps its number but claims no box, since the body may be hidden.
        yield {
            track.id: track.last_detection.data[1]
            for track in tracker.update(blobs)
            if track.id is not None and track.last_detection.data[0] == frame
        }


@click.command(help=__doc__)
@arguments.names(
    "--only", "Only scenes whose names match, such as cross-2-different-still or 'hide-*'."
)
@click.option("--seed", default=0, help="Another number gives other bodies and paths.")
@click.option("--peer", is_flag=True, help="Score OpenCV KNN with Norfair instead.")
@arguments.keep
@arguments.passed_on
def main(
    only: list[str], seed: int, peer: bool, keep: Path | None, options: tuple[str, ...]
) -> None:
    scenes = arguments.matching(SCENES, only, lambda scene: scene.name)

    def score(scene: Scene) -> Scores:
        shots = list(scene.shots(seed))
        with scratch_folder() as scratch:
            footage = ((shot.picture, shot.labels > 0) for shot in shots)
            video = datasets.write_clip((keep or scratch) / scene.name, footage).source
            if peer:
                return score_tracks(shots, track_with_peer(video))
            return score_tracks(shots, track_with_locus(video, len(shots), options))

    print_scores({scene.name: scene for scene in scenes}, score)


if __name__ == "__main__":
    main()
