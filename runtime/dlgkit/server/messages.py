"""What a sender says and is told, and how Rasa's REST channel writes each."""

import json
import re
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from attrs import Factory, field, frozen

from dlgkit import BadSpeech, Conversation, DlgError, Speech

MAX_ID = 256
HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


class BadMessage(DlgError):
    """The request does not hold a message."""


@frozen
class Message:
    sender: str
    line: str = field(repr=False)
    id: str | None = None
    """The sender's own name for it, which a retry repeats."""
    metadata: dict[str, Any] | None = None
    """None leaves the conversation's as it is."""
    arrived: float = Factory(time.monotonic)
    describe: Callable[[Conversation], dict[str, Any]] | None = None
    """Gives the answer's `details`, for a channel that shows more than text and buttons."""
    listen: Callable[[Sequence[str]], Awaitable[Speech | None]] | None = None
    """For a message in audio: what it says, given the hints of the question that it answers."""
    speech: Speech | None = None
    """If the user spoke or pressed keys. The line is then empty."""
    is_masked: bool = False
    """It was typed in a masked field, so it may be taken as a secret and as nothing else."""

    @property
    def length(self) -> int:
        """Characters to be read."""
        return sum(len(text) for text, _ in self.speech.alternatives) if self.speech else len(self.line)


@frozen
class Answer:
    """It is stored, to be given again for a repeated message, so its fields are plain JSON."""

    text: str = ""
    buttons: list[dict[str, str]] = Factory(list)
    """Each has a `title` and a `payload`."""
    status: str = "open"
    """The conversation's, or "silent" while a person has it."""
    details: dict[str, Any] = Factory(dict)
    spoken: dict[str, Any] = Factory(dict)
    """Its `speech` and `hints`, if the message was spoken."""


def read_message(body: bytes, sender: str | None = None) -> Message:
    """A `sender` that the caller has established beats the body's."""
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        raise BadMessage("The body is not valid JSON.") from None
    if not isinstance(fields, dict):
        raise BadMessage('The body must be an object with a "sender" and a "message".')
    metadata, speech = fields.get("metadata"), _speech(fields)
    return Message(
        sender=sender or _identifier(fields, "sender"),
        line="" if speech else _text(fields, "message"),
        speech=speech,
        id=None if fields.get("message_id") in (None, "") else _identifier(fields, "message_id"),
        metadata=metadata if isinstance(metadata, dict) else None,
    )


def write_answer(sender: str, answer: Answer) -> list[dict[str, Any]]:
    messages: list[dict[str, Any]] = []
    if answer.text:
        messages.append({"recipient_id": sender, "text": answer.text, **answer.spoken})
        if answer.buttons:
            messages[0]["buttons"] = answer.buttons
    if answer.status == "handed_over":
        messages.append({"recipient_id": sender, "custom": {"event": "handed_over"}})
    return messages


def _speech(fields: dict[str, Any]) -> Speech | None:
    """A `message` with keys, or one that interrupted, is the only alternative. A payload is never spoken."""
    alternatives, keys, interrupted = (fields.get(key) for key in ("alternatives", "keys", "interrupted"))
    if alternatives is None and not keys and not interrupted:
        return None
    line = "" if fields.get("message") is None else _text(fields, "message")
    if line.startswith("/"):
        return None
    if alternatives is None:
        alternatives = [(line, 1)] if line else []
    if not isinstance(alternatives, list) or not isinstance(interrupted, bool | None):
        raise BadMessage('"alternatives" must be a list, and "interrupted" true or false.')
    try:
        speech = Speech(alternatives, keys=keys or "", interrupted=bool(interrupted))
    except (BadSpeech, OverflowError) as error:
        raise BadMessage(str(error)) from None
    if any(HALF_A_CHARACTER.search(text) for text, _ in speech.alternatives):
        raise BadMessage('"alternatives" is not valid Unicode.')
    return speech


def _identifier(fields: dict[str, Any], key: str) -> str:
    text = _text(fields, key)
    if not text.strip() or len(text) > MAX_ID:
        raise BadMessage(f'"{key}" must have from 1 to {MAX_ID} characters.')
    return text


def _text(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key)
    if type(value) is int:  # widgets send numeric ids, and the payloads of numbered buttons, unquoted
        return str(value)
    if not isinstance(value, str):
        raise BadMessage(f'"{key}" is missing, or is not a string.')
    if HALF_A_CHARACTER.search(value):
        raise BadMessage(f'"{key}" is not valid Unicode.')
    return value
