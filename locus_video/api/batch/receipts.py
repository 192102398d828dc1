"""Remembers how each video's outputs were made, so that a later run can skip or replace them."""

import hashlib
import json
import os
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, is_dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np

from locus_video.api.batch.records import OUTPUT_OPTIONS, Job, Outcome
from locus_video.media.staging import Staging, writing

CHOICES = "view", "features", "without"  # words that are not files, whatever the folder holds
IN_THE_MAKING = "?"


@dataclass(frozen=True)
class Receipt:
    """`stamps` has one for each output that a batch wrote, by its path from the receipt."""

    recipe: str = ""
    stamps: dict[str, str] = field(default_factory=dict)
    outcome: Outcome | None = None

    @classmethod
    def read(cls, job: Job) -> "Receipt":
        try:
            saved = json.loads(job.receipt.read_bytes())
            outcome = saved.pop("outcome")
            return cls(**saved, outcome=outcome and Outcome(**outcome))
        except (OSError, ValueError):
            return cls()

    def write(self, job: Job) -> None:
        with Staging([], overwrite=True) as staging, writing(job.receipt):
            staging.file(job.receipt).path.write_text(json.dumps(asdict(self)), "ascii")
            staging.commit()

    def finished(self, job: Job, recipe: str) -> Outcome | None:
        """The outcome, if all the job's outputs stand and were made by `recipe`."""
        is_whole = self.recipe == recipe and all(path.exists() for path in job.outputs)
        return self.outcome if is_whole else None

    def covers(self, job: Job, output: Path) -> bool:
        """Whether a batch wrote `output` for this video, and nobody has changed it since."""
        return self.stamps.get(_key(job, output)) in (IN_THE_MAKING, _stamp(output))

    def begun(self, job: Job) -> "Receipt":
        """Claims the outputs, so that a worker killed just after writing them can be replaced."""
        return Receipt("", self.stamps | {_key(job, path): IN_THE_MAKING for path in job.outputs})

    def ended(self, job: Job, recipe: str, outcome: Outcome) -> "Receipt":
        stamps = {_key(job, path): _stamp(path) for path in job.outputs}
        return Receipt(recipe, self.stamps | stamps, outcome)


def recipe_of(job: Job) -> str:
    """A digest of all that decides the outputs: the program, the options and the files read."""
    parts: list[object] = [version("locus-video"), _stamp(job.input)]
    for name, value in sorted(job.options.items()):
        if name in OUTPUT_OPTIONS:
            parts.append((name, value and _key(job, Path(value))))
        else:
            parts.append((name, _described(value, None if name in CHOICES else job.working_folder)))
    return _digest(parts)


def _described(value: object, folder: Path | None) -> object:
    """Plain data for an option's value, with the stamp of any file that it names from `folder`."""
    if isinstance(value, str | os.PathLike):
        return os.fspath(value), folder and _stamp(folder / value)
    if isinstance(value, np.ndarray):
        return value.shape, _digest(value.tobytes())
    if is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    if isinstance(value, Mapping):
        value = list(value.items())
    if isinstance(value, Collection):
        return [_described(part, folder) for part in value]
    return value


def _key(job: Job, output: Path) -> str:
    """Relative, so that the output folder can be moved."""
    return os.path.relpath(output, job.receipt.parent)


def _stamp(path: Path) -> str:
    """Changes when a file does, or a file directly in a folder."""
    try:
        files = sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]
        return _digest([(s.st_size, s.st_mtime_ns) for s in map(Path.stat, files)])
    except OSError:
        return ""


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:32]
