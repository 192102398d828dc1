"""Run `locus-video` in a process of its own, as a user would, and say what that cost."""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from tools import launcher


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def run_locus_video(*arguments: str | Path, environment: Mapping[str, str] | None = None) -> Cost:
    """`environment` adds to the variables of this process."""
    words = [str(argument) for argument in arguments]
    finished = subprocess.run(
        [sys.executable, "-I", launcher.__file__, sys.executable, "-m", "locus_video", *words],
        env={**os.environ, **(environment or {})},
        capture_output=True,
        text=True,
        errors="replace",
    )
    if finished.returncode:
        last_lines = "\n".join(finished.stderr.splitlines()[-20:])
        raise click.ClickException(f"locus-video {' '.join(words)} failed:\n{last_lines}")
    return Cost(*map(float, finished.stdout.split()))


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="locus-video-") as name:
        yield Path(name)
