"""The HTTP side: who may talk, the messages of Rasa's REST channel, and what each failure becomes."""

import hmac
import ipaddress
import json
import logging
import re
from collections.abc import Collection
from typing import Any
from urllib.parse import urlsplit

from attrs import field, frozen
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from dlgkit import DlgError, LineTooLong, Reply
from dlgkit.server.turns import SenderBusy, Turns

WEBHOOK = "/webhooks/rest/webhook"
MAX_BODY = 256 * 1024
MAX_SENDER = 256
MAX_BUTTONS = 12
HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


@frozen
class Access:
    token: str | None = field(repr=False)
    origins: Collection[str]

    def check(self, request: Request) -> None:
        # Withholding CORS headers only hides the reply: a page's plain POST would still be acted on.
        origin = request.headers.get("origin")
        if origin is not None and origin not in self.origins:
            raise HTTPException(403, "Pages of this origin may not use the bot. Name it with --origin.")
        if self.token is None:
            if not _names_loopback(request.headers.get("host", "")):
                raise HTTPException(403, "Without --token, the bot answers only under a loopback address.")
        elif not hmac.compare_digest(_token_of(request).encode(), self.token.encode()):
            raise HTTPException(401, "The token is missing or wrong.", {"WWW-Authenticate": "Bearer"})


def _token_of(request: Request) -> str:
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    return credentials if scheme.lower() == "bearer" else request.query_params.get("token", "")


def _names_loopback(host: str) -> bool:
    """Any other name means a proxy that exposes the bot, or a site that pointed its DNS at this machine."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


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


def build_app(turns: Turns, access: Access) -> Starlette:
    async def webhook(request: Request) -> JSONResponse:
        access.check(request)
        message = await read_message(request)
        return JSONResponse(write_reply(message.sender, await _answer(turns, message)))

    cors = Middleware(CORSMiddleware, access.origins, ["GET", "POST"], ["*"])
    return Starlette(
        routes=[Route(WEBHOOK, webhook, methods=["POST"]), Route("/webhooks/rest/", _health)],
        middleware=[cors] if access.origins else [],
        exception_handlers={HTTPException: _refusal, ClientDisconnect: _refusal},
        lifespan=lambda app: turns.running(),
    )


async def _health(request: Request) -> JSONResponse:
    return JSONResponse({"status": "ok"})


async def _answer(turns: Turns, message: Message) -> Reply:
    try:
        return await turns.answer(message.sender, message.line)
    except LineTooLong as error:
        raise HTTPException(413, str(error)) from None
    except SenderBusy as error:
        raise HTTPException(429, str(error)) from None
    except Exception as error:
        unforeseen = not isinstance(error, DlgError)
        logging.getLogger("dlgkit").error(
            "A turn of %r failed: %s", message.sender, error, exc_info=unforeseen
        )
        raise HTTPException(500, "The bot failed to answer. The cause is in the server's output.") from None


async def _refusal(request: Request, error: Exception) -> JSONResponse:
    refusal = error if isinstance(error, HTTPException) else HTTPException(400, "The body was cut short.")
    return JSONResponse({"error": refusal.detail}, refusal.status_code, refusal.headers)
