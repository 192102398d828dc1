"""Failures and warnings whose text is meant for the user."""


class LocusError(Exception):
    """A failure whose message names the file, the cause and the remedy."""


class LocusWarning(UserWarning):
    """The run goes on, but its result is not all that was asked for."""
