"""The chat page: its files, and the routes through which a visitor talks.

Anyone who can load the page can call these routes, so they trust nothing:

- A visitor proves who they are with a random secret of their own. The sender is a digest of it, so no visitor
  can name another sender, and no log or store holds the secret.
- The only metadata taken is the time zone.
- Each visitor and each address has a limited rate.
- The token is no part of any of this, so the page cannot give it away.
"""

import hashlib
import html
import json
import re
from functools import cache, partial
from importlib.resources import files
from string import Template
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from attrs import asdict, evolve, frozen
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from dlgkit import MAX_LINE, Conversation
from dlgkit.server.app import Access, answer, names_loopback, read_body, receive
from dlgkit.server.messages import Answer, Message
from dlgkit.server.page.rates import RateLimit, address_of
from dlgkit.server.turns import Turns

if TYPE_CHECKING:
    from dlgkit.server.page.listening import Transcriber

ASSETS = {"chat.css": "text/css"}
ASSETS |= dict.fromkeys(("chat.js", "inspector.js", "microphone.js", "capture.js"), "text/javascript")
VISITOR_SECRET = re.compile(r"[0-9a-f]{32,64}")
ZONE = re.compile(r"[\w+/-]{1,64}", re.ASCII)
HEADERS = {"X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer", "Cache-Control": "no-cache"}
CONTENT_POLICY = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
WORDS = "page_"


@frozen
class PageOptions:
    public: bool = False
    inspect: bool = False
    voice: bool = False


class Page:
    def __init__(
        self, turns: Turns, access: Access, options: PageOptions, transcriber: "Transcriber | None"
    ) -> None:
        self._turns, self._access, self._options, self._transcriber = turns, access, options, transcriber
        self._visitors = RateLimit(burst=30, per_second=1)
        self._addresses = RateLimit(burst=120, per_second=5)
        spec = turns.bot.spec
        phrases = spec.language.phrases
        self._words = {
            name.removeprefix(WORDS): text for name, text in phrases.items() if name.startswith(WORDS)
        }
        self._words["title"] = self._words["title"].format(name=spec.name.replace("_", " ").capitalize())

    def routes(self) -> list[Route]:
        routes = [
            Route("/", self._page),
            Route("/widget.js", self._widget),
            Route("/page/message", self._message, methods=["POST"]),
            Route("/page/{name}", self._asset),
        ]
        return (
            [Route("/page/speech", self._speech, methods=["POST"]), *routes] if self._transcriber else routes
        )

    async def _page(self, request: Request) -> Response:
        self._admit(request)
        settings = {"words": self._words, "maxLine": MAX_LINE, **asdict(self._options)}
        holes = {**self._words, "settings": json.dumps(settings)}
        text = Template(_file("index.html")).substitute({name: html.escape(it) for name, it in holes.items()})
        framers = " ".join(["'self'", *self._access.origins])
        policy = f"{CONTENT_POLICY}; frame-ancestors {framers}"
        return HTMLResponse(text, headers=HEADERS | {"Content-Security-Policy": policy})

    async def _widget(self, request: Request) -> Response:
        self._admit(request)
        words = json.dumps({name: self._words[name] for name in ("title", "open", "close")})
        return Response(_file("widget.js").replace("WORDS", words, 1), 200, HEADERS, "text/javascript")

    async def _asset(self, request: Request) -> Response:
        self._admit(request)
        name = request.path_params["name"]
        if name not in ASSETS:
            raise HTTPException(404, "There is no such file.")
        return Response(_file(name), 200, HEADERS, ASSETS[name])

    async def _message(self, request: Request) -> Response:
        message = await receive(request, self._visitor(request))
        return _shown(await answer(self._turns, self._from_the_page(message, request)))

    async def _speech(self, request: Request) -> Response:
        assert self._transcriber
        sender, query = self._visitor(request), request.query_params
        message = Message(sender, "", query.get("message_id", "")[:64] or None)
        with self._transcriber.place_in_queue():
            audio = await read_body(request, self._transcriber.max_bytes)
            clip = self._transcriber.clip(audio, interrupted=query.get("interrupted") == "true")
            reply = await answer(self._turns, evolve(self._from_the_page(message, request), listen=clip.hear))
        return _shown(reply, heard=clip.heard)  # which is not stored, since it may be a secret

    def _admit(self, request: Request) -> None:
        if self._options.public:
            return
        if self._access.token is not None:
            raise HTTPException(404, "With a token, the chat page is served only with --public.")
        if not names_loopback(request.headers.get("host", "")):
            raise HTTPException(403, "Without --public, the page is served only under a loopback address.")

    def _visitor(self, request: Request) -> str:
        """The sender that a request may speak as."""
        self._admit(request)
        headers = request.headers
        origin = headers.get("origin")
        is_foreign = origin is not None and urlsplit(origin).netloc != headers.get("host")
        if is_foreign and headers.get("sec-fetch-site") != "same-origin":  # a proxy may have changed Host
            raise HTTPException(403, "Only the chat page itself may send this.")
        secret = headers.get("x-visitor", "")
        if not VISITOR_SECRET.fullmatch(secret):
            raise HTTPException(400, "X-Visitor must be from 32 to 64 random hexadecimal digits.")
        sender = f"visitor-{hashlib.sha256(secret.encode()).hexdigest()[:32]}"
        if self._options.public and not (
            self._addresses.allows(address_of(request)) and self._visitors.allows(sender)
        ):
            raise HTTPException(429, "That is too many messages. Wait a moment.", {"Retry-After": "2"})
        return sender

    def _from_the_page(self, message: Message, request: Request) -> Message:
        zone = request.headers.get("x-timezone", "")
        metadata = {"timezone": zone} if ZONE.fullmatch(zone) else None
        describe = partial(_describe, self._options)
        return evolve(
            message, metadata=metadata, describe=describe, is_masked="masked" in request.query_params
        )


def _describe(options: PageOptions, chat: Conversation) -> dict[str, Any]:
    """What the page shows beyond a reply's text and buttons."""
    reply, record = chat.reply, chat.record
    shown: dict[str, Any] = {
        "conversation": record["conversation"],
        "turn": record["turn"],
        "secret": reply.secret,
    }
    if cards := chat.cards():
        shown["cards"] = [asdict(card) for card in cards]
    if options.voice:
        shown["speech"] = reply.speech
    if options.inspect:
        shown["inspect"] = asdict(chat.view()) | {"why": [asdict(decision) for decision in chat.why()]}
    return shown


def _shown(reply: Answer, **more: object) -> Response:
    body = {"text": reply.text, "buttons": reply.buttons, "status": reply.status, **reply.details, **more}
    return JSONResponse(body, headers={"Cache-Control": "no-store"})


@cache
def _file(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
