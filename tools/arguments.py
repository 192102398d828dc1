"""Command-line arguments that several tools share."""

from collections.abc import Callable, Collection, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, TypeVar

import click

T = TypeVar("T")


def names(option: str, help: str, known: Collection[str] | None = None) -> Callable[[Any], Any]:
    """An option whose value is a list with commas, perhaps only of `known` names."""

    def listed(_context: click.Context, _parameter: click.Parameter, text: str | None) -> list[str]:
        given = text.split(",") if text else []
        if known and (unknown := [name for name in given if name not in known]):
            raise click.BadParameter(f"no {', '.join(unknown)}; choose from {', '.join(known)}")
        return given

    return click.option(option, metavar="A,B", callback=listed, help=help)


def matching(items: Sequence[T], patterns: Sequence[str], name: Callable[[T], str]) -> list[T]:
    """The `items` whose name matches a shell pattern, or all if there are no `patterns`."""
    chosen = [item for item in items if any(fnmatch(name(item), p) for p in patterns or ["*"])]
    if not chosen:
        raise click.UsageError(f"nothing matches; choose from {', '.join(map(name, items))}")
    return chosen


folder = click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
only = names("--only", "Only these subfolders.")
split = click.option(
    "--split",
    metavar="NAME",
    help="held-out for every third clip, tuning for the rest, or a list in DAVIS's ImageSets, such "
    "as val or 2016/val.",
)
keep = click.option(
    "--keep",
    type=click.Path(file_okay=False, path_type=Path),
    help="Leave the generated clips and their truth in this folder.",
)
passed_on = click.argument("options", nargs=-1, metavar="[-- LOCUS-VIDEO OPTIONS]")
