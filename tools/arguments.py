"""Command-line arguments that several tools share."""

from collections.abc import Collection
from pathlib import Path

import click


def comma_list(_context: click.Context, _parameter: click.Parameter, text: str | None) -> list[str]:
    return text.split(",") if text else []


def check_rows(rows: list[str], known: Collection[str]) -> None:
    if unknown := [row for row in rows if row not in known]:
        raise click.UsageError(f"no row {', '.join(unknown)}; choose from {', '.join(known)}")


folder = click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
only = click.option("--only", metavar="A,B", callback=comma_list, help="Only these subfolders.")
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
