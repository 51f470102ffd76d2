"""The `suggest` part: requests to devices, from the user's words to a question or a deed."""

from dlgkit.conversation.devices.policy import ask
from dlgkit.conversation.devices.tracker import hear

__all__ = ["ask", "hear"]
