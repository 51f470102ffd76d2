"""The `suggest` part: requests to devices, from the user's words to a question or a deed."""

from dlgkit.conversation.requests.hearing import hear
from dlgkit.conversation.requests.proceeding import ask

__all__ = ["ask", "hear"]
