"""The routes, and what each failure becomes."""

import contextlib
import logging
from collections.abc import AsyncIterator

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from dlgkit import DlgError, LineTooLong, Reply
from dlgkit.server.access import Access
from dlgkit.server.dispatcher import Dispatcher
from dlgkit.server.protocol import Message, read_message, write_reply
from dlgkit.server.turns import SenderBusy

WEBHOOK = "/webhooks/rest/webhook"


def build_app(dispatcher: Dispatcher, access: Access) -> Starlette:
    async def webhook(request: Request) -> JSONResponse:
        access.check(request)
        message = await read_message(request)
        return JSONResponse(write_reply(message.sender, await _answer(dispatcher, message)))

    @contextlib.asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        with dispatcher.running():
            yield

    cors = Middleware(CORSMiddleware, access.origins, ["GET", "POST"], ["*"])
    return Starlette(
        routes=[Route(WEBHOOK, webhook, methods=["POST"]), Route("/webhooks/rest/", _health)],
        middleware=[cors] if access.origins else [],
        exception_handlers={HTTPException: _refusal, ClientDisconnect: _refusal},
        lifespan=lifespan,
    )


async def _health(request: Request) -> JSONResponse:
    return JSONResponse({"status": "ok"})


async def _answer(dispatcher: Dispatcher, message: Message) -> Reply:
    try:
        return await dispatcher.answer(message.sender, message.line)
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
