"""What passes between a batch and its workers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

OUTPUT_OPTIONS = "output", "masks", "tracks", "report", "save_model"


@dataclass(frozen=True)
class Job:
    """`options` are keywords of `split`. Relative paths in them start from `working_folder`."""

    file: str
    input: Path
    options: dict[str, Any]
    working_folder: Path
    receipt: Path
    overwrite: bool

    @property
    def outputs(self) -> list[Path]:
        return [Path(self.options[key]) for key in OUTPUT_OPTIONS if self.options.get(key)]


@dataclass(frozen=True)
class Outcome:
    """What became of one video. `file` is its path under the input folder.

    A skipped video has the figures of the run that finished it. `message` holds the error or the
    warnings.
    """

    file: str
    status: Literal["done", "skipped", "failed"]
    frames: int | None = None
    objects: int | None = None
    seconds: float | None = None
    message: str = ""
