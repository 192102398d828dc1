"""What several commands declare alike."""

from collections.abc import Callable
from typing import Any

import click

from locus_video.settings import FEATURES, TERMS

features = click.option(
    "--features",
    type=click.Choice(FEATURES),
    default="auto",
    show_default=True,
    help="dino is the most accurate; color and texture need no download.",
)
overwrite = click.option("--overwrite", is_flag=True, help="Replace existing outputs.")
quiet = click.option("--quiet", "-q", is_flag=True, help="Print only data, warnings and errors.")
without = click.option("--without", type=click.Choice(TERMS), multiple=True, hidden=True)


def command(examples: str | None = None) -> Callable[[Callable[..., Any]], click.Command]:
    settings = {"help_option_names": ["-h", "--help"]}
    return click.command(epilog=examples, no_args_is_help=True, context_settings=settings)
