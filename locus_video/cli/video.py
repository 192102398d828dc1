"""The default command: split one video."""

import time
from contextlib import closing, nullcontext
from typing import Any

import click

from locus_video.api.options import DEFAULT_QUALITY
from locus_video.api.summary import Summary
from locus_video.cli import process, shared
from locus_video.cli.console import ProgressBar, log, messages
from locus_video.cli.interrupt import stop_requests
from locus_video.cli.values import box_hint, count, mask_hint, point_hint, rate, seconds
from locus_video.media.addresses import address_of
from locus_video.render.style import DEFAULT_BACKDROP, VIEWS
from locus_video.settings import METHODS

EXAMPLES = """\b
Examples:
  locus-video in.mp4 out.mp4
  locus-video in.mp4 cutout.mov --view object
  locus-video in.mp4 --masks masks --tracks tracks.csv

Other commands, each with its own --help: batch for many videos; summarize for tracks;
learn, apply, classify, inspect and redraw for photos.
"""


@shared.command(EXAMPLES)
@click.argument("input")
@click.argument("output", required=False)
@click.option(
    "--view",
    type=click.Choice(VIEWS),
    default="layers",
    show_default=True,
    help="What OUTPUT shows. layers is the object beside its background.",
)
@click.option(
    "--background",
    metavar="COLOR|IMAGE|VIDEO",
    help=f"What goes behind the object.  [default: alpha if OUTPUT has it, or {DEFAULT_BACKDROP}]",
)
@click.option("--height", type=int, metavar="PIXELS", help="Scale OUTPUT to this height.")
@click.option(
    "--quality",
    default=DEFAULT_QUALITY,
    show_default=True,
    metavar="1-100",
    help="Higher is better and larger.",
)
@click.option("--grow", default=0, metavar="PIXELS", help="Widen the object in OUTPUT.")
@click.option("--grid", is_flag=True, help="Draw the learned deformation in the overlay.")
@click.option("--masks", metavar="DIR", help="Write an indexed PNG per frame.")
@click.option(
    "--tracks",
    metavar="FILE",
    help="Write tracks: .csv, .txt (MOTChallenge), .json (COCO), or - to print CSV.",
)
@click.option("--report", metavar="FILE.html", help="Write a page with paths, speeds and shapes.")
@click.option("--from-masks", metavar="DIR", help="Use these masks instead of segmenting.")
@shared.features
@click.option("--objects", type=count, metavar="N|all", help="How many objects to follow.")
@click.option("--region", metavar="MASK.png", help="Objects are only where this is white.")
@click.option(
    "--box",
    type=box_hint,
    multiple=True,
    metavar="FRAME:X,Y,W,H",
    help="Follow what is in this box. End a hint in @2 for object 2.",
)
@click.option(
    "--point", type=point_hint, multiple=True, metavar="FRAME:X,Y", help="Follow what is here."
)
@click.option(
    "--not", "not_", type=point_hint, multiple=True, metavar="FRAME:X,Y", help="This is background."
)
@click.option(
    "--mask", type=mask_hint, multiple=True, metavar="FRAME:FILE", help="Follow what this marks."
)
@click.option("--model", metavar="FILE", help="Start from a learned class.")
@click.option("--save-model", metavar="FILE", help="Keep the class of the object seen longest.")
@click.option(
    "--method",
    type=click.Choice(METHODS),
    default="locus",
    show_default=True,
    help="That of --save-model; fsa learns how the shape varies.",
)
@click.option("--start", type=seconds, default="0", metavar="TIME", help="Seconds, or M:SS.s.")
@click.option("--end", type=seconds, metavar="TIME", help="Stop before this time.")
@click.option("--fps", type=rate, metavar="RATE", help="A camera's rate, or a folder's (25).")
@click.option("--live", is_flag=True, help="No look-ahead: each result comes with its frame.")
@shared.overwrite
@shared.quiet
@shared.without
@click.version_option(package_name="locus-video", message="%(package)s %(version)s")
def split(quiet: bool, **options: Any) -> None:
    """Find the moving object in INPUT, split it from the background, and track it.

    INPUT is a video, a folder of frames, a camera, a stream's address, or - for a pipe; Ctrl-C
    ends the last three normally. OUTPUT ends in .mp4, .mkv, .webm, .mov or .gif, or in / for a
    folder of PNGs. It may be left out when another output is named.
    """
    began = time.perf_counter()
    is_live = options["live"] or address_of(options["input"])
    with messages(quiet), stop_requests() if is_live else nullcontext() as stop:
        with process.importing():
            from locus_video.api import video
            from locus_video.api.rehearsal import rehearsal
        with (
            rehearsal() if options["output"] else nullcontext(),
            closing(ProgressBar("frames")) as bar,
        ):
            summary = video.split(**options, progress=bar.update, stop=stop)
        log.info("%s", closing_line(summary, time.perf_counter() - began))


def closing_line(summary: Summary, elapsed: float) -> str:
    if summary.objects:
        objects = "1 object" if summary.objects == 1 else f"{summary.objects} objects"
        found = f"Found {objects} in {summary.frames_with_object} of {summary.frames} frames"
    else:
        found = f"No moving object was found in {summary.frames} frames"
    line = f"{found} ({elapsed:.1f} s, {summary.frames / elapsed:.1f} frames/s)."
    if summary.dropped:
        line += f" Dropped {summary.dropped} more to keep up with the source."
    if summary.inpainted_share >= 0.005:
        line += f" {summary.inpainted_share:.0%} of the hidden background had to be inpainted."
    if summary.outputs:
        line += f" Wrote {', '.join(map(str, summary.outputs))}."
    return line
