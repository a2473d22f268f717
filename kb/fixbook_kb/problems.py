"""Failures with a message that is fit to show to a user as it is."""


class FixbookError(Exception):
    """fixbook could not do its job. The command line exits with status 1."""


class BadInput(FixbookError, ValueError):
    """What the user gave cannot be used. The command line exits with status 2."""


class LimitExceeded(BadInput):
    """The input is past a stated limit, which the message names."""


class BrokenCase(BadInput):
    """A case file is invalid. The message names the file and the field."""
