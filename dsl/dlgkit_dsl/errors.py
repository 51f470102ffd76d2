"""The base of every error that dlgkit raises on purpose."""


class DlgError(Exception):
    """A mistake in what dlgkit was given. Its message names the cause, and is all that a person needs."""


class ModelError(DlgError):
    """A pretrained model, or the extra that runs it, is missing or unusable."""
