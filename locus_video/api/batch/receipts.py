"""Remembers how each video's outputs were made, so that a later run can skip or replace them."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path

from locus_video.api.batch.records import OUTPUT_OPTIONS, Job, Outcome
from locus_video.media.staging import Staging, writing
from locus_video.render.backdrop import colour_named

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
    options = job.options.copy()
    options["without"] = sorted(options["without"])  # a set's order differs between processes
    options |= {key: _key(job, Path(options[key])) for key in OUTPUT_OPTIONS if options[key]}
    read = [job.input, *(options[key] for key in ("from_masks", "region", "model"))]
    read += [hint[1] for hint in options["mask"]]
    if options["background"] and not colour_named(options["background"]):
        read.append(options["background"])
    stamps = [_stamp(job.working_folder / name) for name in read if name]
    return _digest([version("locus-video"), options, stamps])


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
    return hashlib.sha256(json.dumps(value, default=str, sort_keys=True).encode()).hexdigest()[:32]
