"""The command that splits every video under a folder."""

from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

import click

import locus_video
from locus_video.cli import shared
from locus_video.cli.console import ProgressBar, log, messages
from locus_video.cli.settings_table import given, read_settings
from locus_video.cli.video import split
from locus_video.errors import LocusError

NOT_PER_VIDEO = "fps", "quiet", "version"
VIDEO_OPTIONS = [
    click.Option(["--output"], metavar="PATTERN", help="The video's name.  [default: {name}.mp4]"),
    *(p for p in split.params if isinstance(p, click.Option) and p.name not in NOT_PER_VIDEO),
]
EXAMPLES = """\b
Examples:
  locus-video batch videos out
  locus-video batch videos out --tracks '{name}.csv' --settings arenas.csv
"""


@shared.command(EXAMPLES)
@click.argument("input_dir")
@click.argument("output_dir")
@click.option("--jobs", type=int, metavar="N", help="Videos at once.  [default: one per two cores]")
@click.option("--scheduler", metavar="ADDRESS", help="Send the videos to this Dask cluster.")
@click.option("--settings", metavar="FILE.csv", help="Options by video: file, and a column each.")
@shared.quiet
@click.pass_context
def batch(context: click.Context, /, **_: Any) -> None:
    """Split every video under INPUT_DIR, and list the outcomes in OUTPUT_DIR/summary.csv.

    Outputs are patterns under OUTPUT_DIR, where {name} is a video's path without its extension.
    With other outputs, video is written only if --view is given. A second run skips what is done.
    """
    options = given(context)
    quiet = options.pop("quiet", False)
    if "settings" in options:
        options["settings"] = read_settings(Path(options["settings"]), VIDEO_OPTIONS)
    with messages(quiet):
        with closing(ProgressBar("videos")) as bar:
            outcomes = locus_video.batch(**options, progress=bar.update)
        counts = Counter(outcome.status for outcome in outcomes)
        tally = ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
        line = f"Videos: {tally}. See {Path(options['output_dir'], 'summary.csv')}."
        if counts["failed"]:
            raise LocusError(line)
        log.info("%s", line)


batch.params += VIDEO_OPTIONS
