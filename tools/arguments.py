"""Command-line arguments that several tools share."""

from pathlib import Path

import click


def comma_list(_context: click.Context, _parameter: click.Parameter, text: str | None) -> list[str]:
    return text.split(",") if text else []


folder = click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
only = click.option("--only", metavar="A,B", callback=comma_list, help="Only these subfolders.")
split = click.option(
    "--split", metavar="NAME", help="A list in DAVIS's ImageSets, such as val or 2016/val."
)
passed_on = click.argument("options", nargs=-1, metavar="[-- LOCUS-VIDEO OPTIONS]")
