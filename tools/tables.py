"""Prints tables in Markdown, a row at a time."""

from collections.abc import Iterable, Sequence

import click

from tools.scoring import Scores


def print_head(cells: Sequence[str], names: int = 1) -> None:
    """The first so many columns hold `names`, and the others figures."""
    print_row(cells)
    click.echo("|" + "---|" * names + "---:|" * (len(cells) - names))


def print_row(cells: Iterable[str]) -> None:
    click.echo(f"| {' | '.join(cells)} |")


def accuracy_and_j(scores: Scores) -> str:
    return "{accuracy:.1f} ({J:.1f})".format(**scores)
