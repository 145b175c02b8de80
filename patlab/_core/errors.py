"""The error that the command line reports without a traceback."""


class UserError(ValueError):
    """A mistake in what the user gave, with a message that names it."""
