"""The messages of Rasa's REST channel."""

import json
import re
from typing import Any

from attrs import frozen
from starlette.exceptions import HTTPException
from starlette.requests import Request

from dlgkit import Reply

MAX_BODY = 256 * 1024
MAX_SENDER = 256
MAX_BUTTONS = 12
HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


@frozen
class Message:
    sender: str
    line: str


async def read_message(request: Request) -> Message:
    try:
        fields = json.loads(await _read_body(request))
    except (ValueError, RecursionError):
        raise HTTPException(400, "The body is not valid JSON.") from None
    if not isinstance(fields, dict):
        raise HTTPException(400, 'The body must be an object with a "sender" and a "message".')
    sender, line = _text(fields, "sender"), _text(fields, "message")
    if not sender.strip() or len(sender) > MAX_SENDER:
        raise HTTPException(400, f'"sender" must have from 1 to {MAX_SENDER} characters.')
    return Message(sender, line)


def write_reply(sender: str, reply: Reply) -> list[dict[str, Any]]:
    message: dict[str, Any] = {"recipient_id": sender, "text": reply.text}
    if 0 < len(reply.choices) <= MAX_BUTTONS:
        message["buttons"] = [{"title": choice, "payload": choice} for choice in reply.choices]
    return [message] if reply.text else []


async def _read_body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY:
            raise HTTPException(413, f"The body is over the limit of {MAX_BODY:,} bytes.")
    return bytes(body)


def _text(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key)
    if type(value) is int:  # widgets send numeric ids, and the payloads of numbered buttons, unquoted
        return str(value)
    if not isinstance(value, str):
        raise HTTPException(400, f'"{key}" is missing, or is not a string.')
    if HALF_A_CHARACTER.search(value):
        raise HTTPException(400, f'"{key}" is not valid Unicode.')
    return value
