"""Lets `python -m locus_video` stand for the command."""

import sys

from locus_video.cli import main

sys.exit(main())
