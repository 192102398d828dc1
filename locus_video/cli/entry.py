"""Chooses the subcommand, and turns failures into a line and an exit status."""

import sys
from collections.abc import Sequence

import click

from locus_video.api.options import OptionError
from locus_video.cli import photos, process
from locus_video.cli.batch import batch
from locus_video.cli.interrupt import INTERRUPTED, prompt_interrupts
from locus_video.cli.summarize import summarize
from locus_video.cli.video import split
from locus_video.errors import LocusError

PROGRAM = "locus-video"
SUBCOMMANDS: dict[str, click.Command] = {
    "split": split,
    "batch": batch,
    "summarize": summarize,
    **photos.COMMANDS,
}
FAILURE, WRONG_CALL = 1, 2


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status. Without a subcommand's name, it splits."""
    if arguments is None:
        process.take_over()
    words = list(sys.argv[1:] if arguments is None else arguments)
    command, name = split, PROGRAM
    if words and words[0] in SUBCOMMANDS:
        command, name = SUBCOMMANDS[words[0]], f"{PROGRAM} {words.pop(0)}"
    try:
        with prompt_interrupts():
            command.main(words, name, standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return WRONG_CALL
    except click.UsageError as error:
        return _fail(f"{error.format_message()}\nSee {name} --help.", WRONG_CALL)
    except OptionError as error:
        return _fail(str(error), WRONG_CALL)
    except LocusError as error:
        return _fail(str(error), FAILURE)
    except MemoryError:
        return _fail("Out of memory. Close other programs, or scale the input down.", FAILURE)
    except (click.Abort, KeyboardInterrupt):
        return _fail("Interrupted.", INTERRUPTED)
    return 0


def _fail(message: str, status: int) -> int:
    click.echo(f"error: {message}", err=True)
    return status
