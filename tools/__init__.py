"""Scripts that make the samples and reproduce the figures: `python -m tools.NAME --help`."""
