"""The command that measures track files."""

from typing import Any

import click

import locus_video
from locus_video.cli import shared
from locus_video.cli.console import messages
from locus_video.media.file_names import printable
from locus_video.media.tables import as_csv, inert

EXAMPLE = """\b
Example:
  locus-video summarize a.csv b.csv --zones zones.csv --scale 12.5 --bin 60
"""


@shared.command(EXAMPLE)
@click.argument("tracks", nargs=-1, required=True, metavar="TRACKS.csv ...")
@click.option(
    "--zones",
    metavar="FILE.csv",
    help="Columns zone,x,y: a row per corner, or one with a radius, or with width and height.",
)
@click.option("--scale", type=float, metavar="PIXELS_PER_CM", help="Give lengths in centimetres.")
@click.option("--bin", type=float, metavar="SECONDS", help="Give a row per stretch this long.")
def summarize(tracks: tuple[str, ...], **options: Any) -> None:
    """Print CSV with each object's distance, speed, time in zones and share of frames seen."""
    with messages(quiet=False):
        activities = locus_video.summarize(*tracks, **options)
    unit = "px" if options["scale"] is None else "cm"
    header = ["file", "id", "start", "end", "seconds", "seen", f"distance_{unit}"]
    header += [f"speed_{unit}_per_s", *(f"seconds_in_{z}" for a in activities[:1] for z in a.zones)]
    rows = [header]
    for a in activities:
        figures = a.start, a.end, a.seconds, a.seen, a.distance, a.speed, *a.zones.values()
        numbers = ("" if figure is None else f"{figure:.3f}" for figure in figures)
        rows.append([inert(printable(a.file), "./"), str(a.id), *numbers])
    click.echo(as_csv(rows).encode(), nl=False)
