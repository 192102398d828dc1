"""The commands on photos."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

import click

import locus_video
from locus_video.cli import shared
from locus_video.cli.console import ProgressBar, log, messages
from locus_video.media.tables import as_csv, inert
from locus_video.settings import METHODS, MOST_PARTS

if TYPE_CHECKING:
    from locus_video.api.photos.results import PhotoResult

Decorator = Callable[[Any], Any]

masks = click.option("--masks", metavar="DIR", help="Write a black and white PNG per photo.")


def outputs(function: Any) -> Any:
    options: list[Decorator] = [
        masks,
        click.option("--coco", metavar="FILE.json", help="Write the masks for a labelling tool."),
        click.option("--report", metavar="FILE.html", help="Write a page about class and photos."),
        click.option("--cutouts", metavar="DIR", help="Write each object as a PNG with alpha."),
        click.option("--part-masks", metavar="DIR", help="Write each object's parts as a PNG."),
    ]
    for option in reversed(options):
        function = option(function)
    return function


@shared.command()
@click.argument("photos")
@click.argument("model")
@outputs
@shared.features
@click.option(
    "--method",
    type=click.Choice(METHODS),
    default="locus",
    show_default=True,
    help="fsa also learns parts, and how the shape varies.",
)
@click.option("--plain", is_flag=True, help="FSA alone, without alignment, network or cut.")
@click.option("--parts", default=0, metavar=f"2-{MOST_PARTS}", help="Also learn so many parts.")
@click.option("--truth", metavar="DIR", help="True masks for some or all photos, named as --masks.")
@shared.overwrite
@shared.quiet
@shared.without
def learn(quiet: bool, **options: Any) -> None:
    """Learn the kind of object that PHOTOS share, save it as MODEL, and segment each photo.

    PHOTOS is a photo or a folder, subfolders included. MODEL ends in .npz.
    Prints CSV: file,confidence,status.
    """
    with messages(quiet):
        with closing(ProgressBar("photos")) as bar:
            results = locus_video.learn(**options, progress=bar.update)
        _print_results(results)


@shared.command()
@click.argument("model")
@click.argument("photos")
@outputs
@shared.overwrite
@shared.quiet
def apply(quiet: bool, **options: Any) -> None:
    """Find the class MODEL in each of PHOTOS.

    PHOTOS is a photo or a folder, subfolders included. Prints CSV: file,confidence,status.
    """
    with messages(quiet):
        with closing(ProgressBar("photos")) as bar:
            results = locus_video.apply(**options, progress=bar.update)
        _print_results(results)


@shared.command()
@click.argument("photos")
@click.option("--model", "models", metavar="FILE", multiple=True, help="A class. Give two or more.")
@masks
@shared.overwrite
@shared.quiet
def classify(quiet: bool, **options: Any) -> None:
    """Say which model explains each of PHOTOS best.

    Prints CSV: file,label,score. A label is a model file's stem.
    """
    with messages(quiet), closing(ProgressBar("photos")) as bar:
        verdicts = locus_video.classify(**options, progress=bar.update)
    rows = (
        (inert(v.file, "./"), inert(v.label or "", "'"), f"{v.score:.4f}" if v.label else "")
        for v in verdicts
    )
    _print_csv([("file", "label", "score"), *rows])


@shared.command()
@click.argument("model")
@click.argument("page", metavar="FILE.html")
@shared.overwrite
@shared.quiet
def inspect(quiet: bool, **options: Any) -> None:
    """Write a page with the shape, edges and parts of the class MODEL."""
    with messages(quiet):
        locus_video.inspect(**options)


@shared.command()
@click.argument("model")
@click.argument("source")
@click.argument("target")
@click.argument("output", metavar="OUTPUT.png")
@shared.overwrite
@shared.quiet
def redraw(quiet: bool, **options: Any) -> None:
    """Draw the object of the photo SOURCE in the place and pose of that in TARGET."""
    with messages(quiet):
        locus_video.redraw(**options)


def _print_results(results: Sequence["PhotoResult"]) -> None:
    rows = ((inert(r.file, "./"), f"{r.confidence:.3f}", r.status) for r in results)
    _print_csv([("file", "confidence", "status"), *rows])
    counts = Counter(result.status for result in results)
    log.info("Photos: %s.", ", ".join(f"{n} {status}" for status, n in counts.most_common()))


def _print_csv(rows: Iterable[Sequence[str]]) -> None:
    click.echo(as_csv(rows).encode(), nl=False)


COMMANDS = {each.name or "": each for each in (learn, apply, classify, inspect, redraw)}
