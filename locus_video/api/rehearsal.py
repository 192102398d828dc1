"""On a first run, a second process compiles kernels into the cache before the job needs them.

numba compiles one kernel at a time, in the order of first use, so the other cores would be idle.
"""

import gc
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

import cv2
import numpy as np

from locus_video.api.arrays import segment
from locus_video.cores import usable_cores
from locus_video.features.network_cache import graph_path
from locus_video.features.view import View, crop
from locus_video.inference.instance import Instance
from locus_video.inference.outline import Piece, full_labels
from locus_video.kernels.compile import awaits_compiling
from locus_video.kernels.matte import unmix_edges
from locus_video.kernels.minimum_cut import minimum_cut
from locus_video.model.pose import Pose
from locus_video.model.shape import Template, observe
from locus_video.records import Frame, Result
from locus_video.render.backdrop import Backdrop
from locus_video.render.style import DEFAULT_BACKDROP, Style
from locus_video.render.views import Painter

SIZE = 160, 120
FRAMES = 12


@contextmanager
def rehearsal() -> Iterator[None]:
    """The job never waits for the other process, and compiles whatever it does not find."""
    with ExitStack() as stack:
        if usable_cores() > 1 and awaits_compiling(unmix_edges):
            with suppress(OSError):
                nowhere = subprocess.DEVNULL
                command = [sys.executable, "-P", "-m", __name__]
                other = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere)
                stack.enter_context(other)
                stack.callback(other.kill)
        yield


def rehearse() -> None:
    """The cut and the job's last stages. It has the others to compile unless it is downloading."""
    gc.disable()  # compiling makes many objects, and this process is soon over
    is_downloading = not graph_path().is_file()
    play = list(_play())
    minimum_cut(np.ones(1), np.full((1, 8), -1, np.int32), np.zeros((1, 8), np.float32))
    _follow(*play[0])
    with closing(Backdrop(DEFAULT_BACKDROP, SIZE)) as backdrop:
        list(Painter(Style("layers", SIZE, planar=True), backdrop).paint(play))
    if is_downloading:
        list(segment((frame.image for frame, _ in play), features="color"))


def _follow(frame: Frame, result: Result) -> None:
    box = 0, 0, 100, 100
    view, owners = View.of(frame.image, box, np.inf), crop(result.labels, box).copy()
    piece = Piece(view, owners, owners.astype(np.float32))
    observed = observe(piece.probability, view.edges)
    instance = Instance(Template.of(observed, 1.0, 1.0), Pose.rigid(np.eye(3), view.size))
    instance.fitted(view, observed, 1.0)
    full_labels([piece], frame.image)


def _play() -> Iterator[tuple[Frame, Result]]:
    """A patterned ball crosses a panning picture, too slowly to show all that is behind it."""
    noise = np.random.default_rng(0).integers(0, 128, (15, 20, 3), np.uint8)
    ground = np.asarray(cv2.resize(noise, SIZE), np.uint8)
    camera = np.array([[1.0, 0, -1], [0, 1, 0], [0, 0, 1]])
    for index in range(FRAMES):
        labels = np.zeros(SIZE[::-1], np.uint8)
        cv2.circle(labels, (60 + index, 60), 24, (1,), -1)
        image = np.roll(ground, -index, axis=1)
        cv2.copyTo(255 - np.roll(ground, index, axis=1), labels, image)
        yield Frame(index, index, image), Result(index, index, 0, labels, (), camera)


if __name__ == "__main__":
    rehearse()
