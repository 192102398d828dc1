"""Finds the videos, and gives each its options and outputs of its own."""

import hashlib
import inspect
import os
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import fields
from pathlib import Path, PurePosixPath
from typing import Any

from locus_video.api.batch.records import OUTPUT_OPTIONS, Job
from locus_video.api.guidance import Advice
from locus_video.api.inputs import checked_span
from locus_video.api.options import (
    OptionError,
    check_learning,
    check_style,
    checked_settings,
    require,
)
from locus_video.api.outputs import check_data_names, kind_of
from locus_video.api.video import split
from locus_video.errors import LocusError
from locus_video.media.file_names import distinct_stems, printable

VIDEO_SUFFIXES = {
    *(".3gp", ".asf", ".avi", ".dv", ".flv", ".gif", ".h264", ".hevc", ".m2ts", ".m4v", ".mjpeg"),
    *(".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".vob", ".webm"),
    *(".wmv", ".y4m"),
}
NAME = "{name}"
SUMMARY, RECEIPTS = Path("summary.csv"), Path(".locus-batch")

Options = Mapping[str, Any]


def plan(
    input_dir: Path, output_dir: Path, options: Options, per_video: Mapping[str, Options]
) -> list[Job]:
    if not input_dir.is_dir():
        raise LocusError(f"{input_dir} is not a folder. Give the folder that holds the videos.")
    inputs, outputs = input_dir.resolve(), output_dir.resolve()
    require(inputs != outputs, f"{output_dir} holds the inputs. Give the outputs another folder.")
    videos = sorted(path.relative_to(inputs) for path in _videos_under(inputs, outputs))
    if not videos:
        raise LocusError(f"{input_dir} holds no videos, such as .mp4, .mov or .avi files.")
    names = distinct_stems(videos, taken=[SUMMARY.stem])
    own = _matched(per_video, videos, names, input_dir)
    jobs = []
    for video, name in zip(videos, names, strict=True):
        file = printable(video.as_posix())
        try:
            filled = _filled({**options, **own.get(video, {})}, name, outputs)
        except OptionError as error:
            raise OptionError(f"For {file}: {error}" if video in own else str(error)) from None
        receipt = outputs / RECEIPTS / f"{hashlib.sha256(file.encode()).hexdigest()[:32]}.json"
        overwrite = filled.pop("overwrite")
        jobs.append(Job(file, inputs / video, filled, Path.cwd(), receipt, overwrite))
    _check_apart(jobs, outputs / SUMMARY)
    return jobs


def _videos_under(root: Path, without: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise LocusError(f"Cannot read {error.filename}: {error.strerror}.") from error

    for folder, subfolders, names in os.walk(root, onerror=refuse):
        subfolders[:] = [s for s in subfolders if s[0] != "." and Path(folder, s) != without]
        paths = (Path(folder, name) for name in names if name[0] != ".")
        # A broken link counts, so that it is named. A pipe does not, as it might never end.
        yield from (p for p in paths if p.suffix.lower() in VIDEO_SUFFIXES and not p.is_fifo())


def _matched(
    per_video: Mapping[str, Options], videos: list[Path], names: list[str], input_dir: Path
) -> dict[Path, Options]:
    """A video is named by its path under the folder, with or without its extension."""
    known = {_spelled(name): video for name, video in zip(names, videos, strict=True)}
    known |= {_spelled(video.as_posix()): video for video in videos}
    matched: dict[Path, Options] = {}
    for key, options in per_video.items():
        video = known.get(_spelled(key))
        if video is None:
            raise LocusError(
                f"There are settings for {key}, but no such video in {input_dir}. "
                "Give its path below that folder."
            )
        if video in matched:
            raise LocusError(f"There are two sets of settings for {video}. Keep one.")
        matched[video] = options
    return matched


def _spelled(path: str) -> PurePosixPath:
    """The same whether typed on Windows or listed by macOS, which stores accents apart."""
    return PurePosixPath(unicodedata.normalize("NFC", path.replace("\\", "/")))


def _filled(given: Options, name: str, output_dir: Path) -> dict[str, Any]:
    """All of `split`'s keywords for one video, checked as far as they can be without it."""
    parameters = list(inspect.signature(split).parameters.values())[1:]
    options = {parameter.name: parameter.default for parameter in parameters}
    for key, value in given.items():
        require(key in options, f"split has no option {key!r}.")
        require(key != "stop" or value is None, "A batch takes no stop. Interrupt it instead.")
        options[key] = os.fspath(value) if isinstance(value, os.PathLike) else value
    if options["output"] is None and ("view" in given or not any(map(options.get, OUTPUT_OPTIONS))):
        options["output"] = f"{NAME}.mp4"
    for key, value in options.items():
        if key in OUTPUT_OPTIONS and value is not None:
            _check_pattern(key, value)
            # Not a Path, which would lose the / that asks for a folder.
            options[key] = f"{output_dir}{os.sep}{value.replace(NAME, name)}"
        elif isinstance(value, str):
            options[key] = value.replace(NAME, name)
    advice = Advice(**{field.name: options[field.name] for field in fields(Advice)})
    check_learning(
        bool(advice), *(options[key] for key in ("from_masks", "grid", "save_model", "method"))
    )
    options["mask"] = [
        (frame, os.fspath(file).replace(NAME, name), *number)
        for frame, file, *number in options["mask"]
    ]
    if options["output"]:
        kind_of(options["output"])
    check_data_names(options["tracks"], options["report"])
    checked_span(options["start"], options["end"])
    check_style(*(options[key] for key in ("view", "background", "quality", "grow", "grid")))
    checked_settings(options["features"], options["without"])
    return options


def _check_pattern(key: str, pattern: str) -> None:
    option = f"--{key.replace('_', '-')} {pattern}"
    require(NAME in pattern, f"{option} would be the same for every video. Put {NAME} in it.")
    require(
        not Path(pattern).anchor and ".." not in Path(pattern).parts,
        f"{option} leaves the output folder. Give a path below it.",
    )


def _check_apart(jobs: list[Job], summary: Path) -> None:
    owners = {os.path.realpath(job.input).casefold(): f"the input {job.file}" for job in jobs}
    owners[str(summary).casefold()] = "the summary"
    for job in jobs:
        for path in job.outputs:
            key = os.path.realpath(path).casefold()
            require(
                key not in owners,
                f"{path} would be both {owners.get(key)} and an output of {job.file}. "
                "Choose another folder or pattern.",
            )
            owners[key] = f"an output of {job.file}"
