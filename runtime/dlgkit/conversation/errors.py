"""What a conversation raises to its caller."""

from dlgkit_dsl.errors import DlgError


class DumpError(DlgError):
    """The text is not a saved conversation of this bot."""


class ConversationOver(DlgError):
    """A line was sent after the end."""


class LineTooLong(DlgError):
    """The line was not read, and the conversation is as it was."""


class BadSpeech(DlgError):
    """The alternatives or keys are malformed, and the conversation is as it was."""


class UnknownSlot(DlgError):
    """The caller named a slot that the spec does not have."""
