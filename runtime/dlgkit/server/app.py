"""The HTTP side: who may talk, the routes, and what each failure becomes."""

import hmac
import ipaddress
import json
import logging
from collections.abc import Collection, Sequence
from functools import lru_cache
from importlib.metadata import version
from urllib.parse import urlsplit

from attrs import field, frozen
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from dlgkit import DlgError, LineTooLong
from dlgkit.database import StoreError
from dlgkit.server.messages import Answer, BadMessage, Message, read_message, write_answer
from dlgkit.server.stores import StoreAway
from dlgkit.server.turns import SenderBusy, Turns

WEBHOOK = "/webhooks/rest/webhook"
MAX_BODY = 256 * 1024
OLDEST_COMPATIBLE = "0.1.0"
ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
FAILED = "The bot failed to answer. The cause is in the server's output."

log = logging.getLogger("dlgkit")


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
            if not names_loopback(request.headers.get("host", "")):
                raise HTTPException(403, "Without --token, the bot answers only under a loopback address.")
        elif not hmac.compare_digest(_token_of(request).encode(), self.token.encode()):
            raise HTTPException(401, "The token is missing or wrong.", {"WWW-Authenticate": "Bearer"})


def _token_of(request: Request) -> str:
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    return credentials if scheme.lower() == "bearer" else request.query_params.get("token", "")


@lru_cache(maxsize=16)
def names_loopback(host: str) -> bool:
    """Any other name means a proxy that exposes the bot, or a site that pointed its DNS at this machine."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def build_app(turns: Turns, access: Access, page: Sequence[Route] = ()) -> Starlette:
    async def webhook(request: Request) -> Response:
        access.check(request)
        message = await receive(request)
        messages = write_answer(message.sender, await answer(turns, message))
        if request.scope["query_string"] and request.query_params.get("stream", "").lower() == "true":
            lines = "".join(f"{ENCODER.encode(it)}\n" for it in messages)
            return Response(lines, media_type="text/event-stream")
        return Response(ENCODER.encode(messages), media_type="application/json")

    async def health(request: Request) -> Response:
        if await turns.can_store():
            return JSONResponse({"status": "ok"})
        return JSONResponse({"status": "unavailable", "error": "Turns cannot be stored."}, 503)

    async def metrics(request: Request) -> Response:
        access.check(request)
        return Response(turns.metrics.report(), media_type="text/plain; version=0.0.4")

    versions = {"version": version("dlgkit"), "minimum_compatible_version": OLDEST_COMPATIBLE}

    async def tell_version(request: Request) -> Response:
        return JSONResponse(versions)

    cors = Middleware(CORSMiddleware, access.origins, allow_methods=["GET", "POST"], allow_headers=["*"])
    return Starlette(
        routes=[
            Route(WEBHOOK, webhook, methods=["POST"]),
            Route("/webhooks/rest/", health),
            Route("/metrics", metrics),
            Route("/version", tell_version),
            *page,
        ],
        middleware=[cors] if access.origins else [],
        exception_handlers={HTTPException: _refusal, ClientDisconnect: _refusal},
        lifespan=lambda app: turns.running(),
    )


async def receive(request: Request, sender: str | None = None) -> Message:
    try:
        return read_message(await read_body(request), sender)
    except BadMessage as error:
        raise HTTPException(400, str(error)) from None


async def answer(turns: Turns, message: Message) -> Answer:
    """A failure becomes its HTTP status. The sender is told nothing of the bot's insides."""
    try:
        return await turns.answer(message)
    except LineTooLong as error:
        raise HTTPException(413, str(error)) from None
    except SenderBusy as error:
        turns.metrics.count("messages_failed", "sender_busy")
        raise HTTPException(429, str(error)) from None
    except Exception as error:
        turns.metrics.count("messages_failed", "store" if isinstance(error, StoreError) else "error")
        unforeseen = not isinstance(error, DlgError)
        log.error("A turn of %r failed: %s", message.sender, error, exc_info=unforeseen)
        raise HTTPException(503 if isinstance(error, StoreAway) else 500, FAILED) from None


async def read_body(request: Request, limit: int = MAX_BODY) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise HTTPException(413, f"The body is over the limit of {limit:,} bytes.")
    return bytes(body)


async def _refusal(request: Request, error: Exception) -> JSONResponse:
    refusal = error if isinstance(error, HTTPException) else HTTPException(400, "The body was cut short.")
    return JSONResponse({"error": refusal.detail}, refusal.status_code, refusal.headers)
