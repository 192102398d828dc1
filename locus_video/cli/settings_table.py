"""Reads a table of options by video, each cell as the command line would read it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from locus_video.media.tables import Row, read_table

REPEATS_APART = "|"
NOTE_MARK = "#"


def given(context: click.Context) -> dict[str, Any]:
    """The values that were typed, without the defaults."""
    return {
        name: value
        for name, value in context.params.items()
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE
    }


def read_settings(path: Path, options: Sequence[click.Option]) -> dict[str, dict[str, Any]]:
    by_column = {option.opts[0].lstrip("-").replace("-", "_"): option for option in options}
    parser = click.Command("settings", params=list(options))
    settings: dict[str, dict[str, Any]] = {}
    for row in read_table(path, ["file"]):
        file = row.text("file")
        if file in settings:
            raise row.error(f"{file} has a row already. Keep one.")
        values = settings[file] = {}
        for column in row.cells:
            if column == "file" or column.startswith(NOTE_MARK):
                continue
            if column not in by_column:
                raise row.error(
                    f"the column {column} is not an option. "
                    f"Correct it, or put {NOTE_MARK} before its name to leave it out."
                )
            try:
                values |= _value(row, column, by_column[column], parser)
            except click.UsageError as error:
                raise row.error(error.format_message()) from None
    return settings


def _value(row: Row, column: str, option: click.Option, parser: click.Command) -> dict[str, Any]:
    text = row.text(column)
    if option.is_flag:
        return {str(option.name): click.BOOL.convert(text, option, None)}
    if option.multiple:
        parts = [part.strip() for part in text.split(REPEATS_APART)]
    elif re.fullmatch(r"[0-9:]+[.,][0-9]+", text):
        parts = [re.sub(r"\.0+$", "", row.numeral(column))]  # 60.0 will do for a whole number
    else:
        parts = [text]
    return given(parser.make_context("", [f"{option.opts[0]}={part}" for part in parts]))
