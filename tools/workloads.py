"""Generated inputs of every size, and the jobs that the product is timed on."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
import PIL.Image

from locus_video.records import Image, Size
from locus_video.render.style import VIEWS
from tools.encoding import FRAME_RATE, write_h264
from tools.scenes.crowd import Scene
from tools.scenes.shots import portraits

SEED = 99  # not that of the samples, nor of the tracking scenes
DIFFERENT_PHOTOS = 20
FORMATS = ("mkv", "webm", "mov", "gif")
BATCH_VIDEOS = 3
MAIN_JOB = "main job"


@dataclass(frozen=True)
class Footage:
    """Two bodies cross under a moving camera, played to and fro."""

    size: Size
    seconds: int
    copies: int = 1

    def __str__(self) -> str:
        copies = f"{self.copies} of " * (self.copies > 1)
        return f"{copies}{self.size[0]}x{self.size[1]}, {self.seconds} s"

    @property
    def count(self) -> int:
        return self.copies * self.seconds * FRAME_RATE

    @property
    def is_long(self) -> bool:
        return self.seconds > 60

    def pictures(self) -> Iterator[Image]:
        shots = Scene("cross", 2, identical=False, moving_camera=True).shots(SEED)
        forwards = [shot.picture for shot in islice(shots, self.seconds * FRAME_RATE)]
        for picture in islice(cycle(forwards + forwards[::-1]), self.seconds * FRAME_RATE):
            upright = np.rot90(picture) if self.size[1] > self.size[0] else picture
            yield np.asarray(
                cv2.resize(upright, self.size, interpolation=cv2.INTER_CUBIC), np.uint8
            )

    def write(self, folder: Path) -> None:
        for copy in range(self.copies):
            frames = map(av.VideoFrame.from_ndarray, self.pictures())
            write_h264(folder / f"{copy}.mp4", frames, "veryfast", 20)


@dataclass(frozen=True)
class Photos:
    """Foxes. Past the first few, each is an earlier one with a little more cropped off."""

    count: int

    def __str__(self) -> str:
        return f"{self.count} photos"

    @property
    def is_long(self) -> bool:
        return self.count > 200

    def write(self, folder: Path) -> None:
        painted = [picture for picture, _ in portraits(SEED, min(self.count, DIFFERENT_PHOTOS))]
        for number, picture in enumerate(islice(cycle(painted), self.count)):
            top, left = divmod(number // DIFFERENT_PHOTOS, 10)
            PIL.Image.fromarray(picture[top:, left:]).save(folder / f"{number:04}.jpg", quality=90)


@dataclass(frozen=True)
class Job:
    """A function of the API, which is also a command unless it is `segment` or `register`.

    In its values, `{input}` is the folder of the input and `{out}` an empty one. `{kept}` is a
    folder with what the job that it `needs` wrote.
    """

    name: str
    input: Footage | Photos
    function: str
    arguments: tuple[str, ...]
    options: dict[str, Any] = field(default_factory=dict)
    needs: "Job | None" = None


def jobs(quick: bool) -> Iterator[Job]:
    """The main job comes first. A `quick` list has short videos and few photos."""
    usual = Footage((854, 480), 2 if quick else 10)
    yield from _video_jobs(usual)
    sizes = [Footage(size, usual.seconds) for size in ((256, 144), (1920, 1080), (1080, 1920))]
    sizes.append(Footage((3840, 2160), 2 if quick else 6))
    sizes += [Footage(usual.size, seconds) for seconds in ((20,) if quick else (2, 600))]
    for footage in sizes:
        yield _split("long footage" if footage.is_long else "other footage", footage, "out.mp4")
    videos = Footage(usual.size, usual.seconds, BATCH_VIDEOS)
    yield Job("batch", videos, "batch", ("{input}", "{out}/videos"))
    yield from _photo_jobs(Photos(10 if quick else 40))
    if not quick:
        yield _learn("learn from few", Photos(5))
        yield _learn("learn from many", Photos(2000))


def _video_jobs(footage: Footage) -> Iterator[Job]:
    def split(name: str, output: str | None = None, **options: Any) -> Job:
        return _split(name, footage, output, **options)

    yield split(MAIN_JOB, "out.mp4")
    for view in VIEWS[1:]:
        yield split(f"--view {view}", "out.mp4", view=view)
    for suffix in FORMATS:
        yield split(f".{suffix}", f"out.{suffix}")
    yield split("PNG folder", "out/")
    for name, output in {"WebM": "out.webm", "ProRes": "out.mov", "PNGs": "out/"}.items():
        yield split(f"alpha in {name}", output, view="object")
    for name in ("color", "texture"):
        yield split(f"--features {name}", "out.mp4", features=name)
    yield split("--live", "out.mp4", live=True)
    yield split("--report", report="{out}/report.html")
    for suffix in ("txt", "json"):
        yield split(f"--tracks .{suffix}", tracks=f"{{out}}/tracks.{suffix}")
    yield (data := split("--masks, --tracks .csv", masks="{out}/masks", tracks="{out}/tracks.csv"))
    yield (saved := split("--save-model", save_model="{out}/class.npz"))
    yield split("--save-model --method fsa", save_model="{out}/class.npz", method="fsa")
    files = "{input}/0.mp4", "{out}/out.mp4"
    yield Job("--from-masks", footage, "split", files, {"from_masks": "{kept}/masks"}, data)
    yield Job("--model", footage, "split", files, {"model": "{kept}/class.npz"}, saved)
    yield Job("summarize", footage, "summarize", ("{kept}/tracks.csv",), needs=data)
    yield Job("segment", footage, "segment", ("{input}/0.mp4",))


def _photo_jobs(photos: Photos) -> Iterator[Job]:
    for name in ("dino", "color", "texture"):
        yield _learn(f"learn --features {name}", photos, features=name)
    yield _learn("learn --parts 4", photos, parts=4)
    yield _learn("learn --method fsa", photos, method="fsa")
    learned, model = _learn("learn", photos), "{kept}/class.npz"
    pair = model, "{input}/0000.jpg", "{input}/0001.jpg"
    # Scoring a class costs the same whether or not its rival differs.
    rivals = {"models": [model, "{kept}/twin.npz"]}
    yield Job("apply", photos, "apply", (model, "{input}"), {"masks": "{out}/masks"}, learned)
    yield Job("classify", photos, "classify", ("{input}",), rivals, learned)
    yield Job("inspect", photos, "inspect", (model, "{out}/class.html"), needs=learned)
    yield Job("redraw", photos, "redraw", (*pair, "{out}/redrawn.png"), needs=learned)
    yield Job("register", photos, "register", pair, needs=learned)


def _split(name: str, footage: Footage, output: str | None, **options: Any) -> Job:
    outputs = [f"{{out}}/{output}"] if output else []
    return Job(name, footage, "split", ("{input}/0.mp4", *outputs), options)


def _learn(name: str, photos: Photos, **options: Any) -> Job:
    files = "{input}", "{out}/class.npz"
    return Job(name, photos, "learn", files, {"masks": "{out}/masks", **options})
