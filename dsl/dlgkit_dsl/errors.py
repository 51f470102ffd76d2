"""The base of every error that dlgkit raises on purpose."""


class DlgError(Exception):
    """A mistake in what dlgkit was given. Its message names the cause, and is all that a person needs."""
