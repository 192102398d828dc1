"""The `locus-video` command."""

from locus_video.cli.entry import main

__all__ = ["main"]
