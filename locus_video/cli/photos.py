"""The commands on photos."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

import click

import locus_video
from locus_video.cli.console import ProgressBar, log, messages
from locus_video.media.tables import as_csv, inert
from locus_video.settings import FEATURES, METHODS, MOST_PARTS, TERMS

if TYPE_CHECKING:
    from locus_video.api.photos.results import PhotoResult

Decorator = Callable[[Any], Any]

command = click.command(
    no_args_is_help=True, context_settings={"help_option_names": ["-h", "--help"]}
)
masks = click.option("--masks", metavar="DIR", help="Write a black and white PNG per photo.")
overwrite = click.option("--overwrite", is_flag=True, help="Replace existing outputs.")
quiet = click.option("--quiet", "-q", is_flag=True, help="Print only data, warnings and errors.")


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


@command
@click.argument("photos")
@click.argument("model")
@outputs
@click.option(
    "--features",
    type=click.Choice(FEATURES),
    default="auto",
    show_default=True,
    help="dino is the most accurate; color and texture need no download.",
)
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
@overwrite
@quiet
@click.option("--without", type=click.Choice(TERMS), multiple=True, hidden=True)
def learn(quiet: bool, **options: Any) -> None:
    """Learn the kind of object that PHOTOS share, save it as MODEL, and segment each photo.

    PHOTOS is a photo or a folder, subfolders included. MODEL ends in .npz.
    Prints CSV: file,confidence,status.
    """
    with messages(quiet):
        with closing(ProgressBar("photos")) as bar:
            results = locus_video.learn(**options, progress=bar.update)
        _print_results(results)


@command
@click.argument("model")
@click.argument("photos")
@outputs
@overwrite
@quiet
def apply(quiet: bool, **options: Any) -> None:
    """Find the class MODEL in each of PHOTOS.

    PHOTOS is a photo or a folder, subfolders included. Prints CSV: file,confidence,status.
    """
    with messages(quiet):
        with closing(ProgressBar("photos")) as bar:
            results = locus_video.apply(**options, progress=bar.update)
        _print_results(results)


@command
@click.argument("photos")
@click.option("--model", "models", metavar="FILE", multiple=True, help="A class. Give two or more.")
@masks
@overwrite
@quiet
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


@command
@click.argument("model")
@click.argument("page", metavar="FILE.html")
@overwrite
@quiet
def inspect(quiet: bool, **options: Any) -> None:
    """Write a page with the shape, edges and parts of the class MODEL."""
    with messages(quiet):
        locus_video.inspect(**options)


@command
@click.argument("model")
@click.argument("source")
@click.argument("target")
@click.argument("output", metavar="OUTPUT.png")
@overwrite
@quiet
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
