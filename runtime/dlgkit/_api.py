"""The public names of `dlgkit`."""

from dlgkit.conversation.bot import Bot, load
from dlgkit.conversation.chat import Conversation
from dlgkit.conversation.errors import (
    BadSpeech,
    ConversationOver,
    DumpError,
    LineTooLong,
    UnknownSlot,
)
from dlgkit.conversation.hearing import MAX_LINE
from dlgkit.conversation.speech import Speech
from dlgkit.conversation.views import Reply, View
from dlgkit.hierarchy import PolicyError
from dlgkit.hooks import HookError, Refuse
from dlgkit.nlu.understanding import Understanding
from dlgkit_dsl import SpecError
from dlgkit_dsl.errors import DlgError, ModelError
from dlgkit_dsl.model.types import ANY

__all__ = [
    "ANY",
    "MAX_LINE",
    "BadSpeech",
    "Bot",
    "Conversation",
    "ConversationOver",
    "DlgError",
    "DumpError",
    "HookError",
    "LineTooLong",
    "ModelError",
    "PolicyError",
    "Refuse",
    "Reply",
    "SpecError",
    "Speech",
    "Understanding",
    "UnknownSlot",
    "View",
    "load",
]
