"""What a conversation raises, and what a hook raises to it."""

from dlgkit_dsl.errors import DlgError


class Refuse(Exception):
    """Raise this in a hook to have `message` said and `slots` asked again. With no slots, the task ends."""

    def __init__(self, message: str, *slots: str) -> None:
        super().__init__(message)
        self.message = message
        self.slots = slots


class HookError(DlgError):
    """The spec calls a function that is missing, or that cannot be called as it is written."""


class DumpError(DlgError):
    """The text is not a saved conversation of this bot."""


class ConversationOver(DlgError):
    """A line was sent after the end."""


class LineTooLong(DlgError):
    """The line was not read, and the conversation is as it was."""


class UnknownSlot(DlgError):
    """The caller named a slot that the spec does not have."""
