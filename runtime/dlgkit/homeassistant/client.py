"""One connection to Home Assistant's WebSocket API.

The token goes into one message, to the address that was given. It is in no log, error or `repr`.
"""

import asyncio
import contextlib
import itertools
import json
import logging
from collections.abc import AsyncIterator, Callable
from typing import Any
from urllib.parse import urlsplit

from attrs import field, frozen
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from dlgkit_dsl.errors import DlgError

Json = dict[str, Any]

GREETING_SECONDS = 5
PING_SECONDS = 4
"""A host that lost power closes nothing, so it is found out by two of these."""
ANSWER_SECONDS = 30
NEW_TOKEN = (
    "In Home Assistant, sign in as an administrator, open your profile's Security tab, "
    "create a long-lived access token, and put it in HASS_TOKEN."
)

_wire_log = logging.getLogger("dlgkit.homeassistant.wire")
_wire_log.setLevel(logging.ERROR)  # At DEBUG, websockets logs each message, and so the token.


class Unreachable(DlgError):
    """There is no connection, or no answer came. A command that was sent may have run."""


class BadToken(DlgError):
    """Trying again will not help."""


class Rejected(DlgError):
    """Home Assistant answered a command with an error."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"Home Assistant says: {message}")
        self.code = code


@frozen
class Address:
    url: str
    token: str = field(repr=False)

    def __attrs_post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
            if is_web and not (parts.username or parts.password or parts.query or parts.fragment):
                return
        except ValueError:
            pass
        # It is not quoted, since a password or the token may have been put there.
        raise DlgError("Give the address that you open Home Assistant at, such as http://192.168.1.10:8123.")

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""


class Client:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket
        self._ids = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[Json | None]] = {}
        self._listeners: dict[int, Callable[[Json], None]] = {}

    async def ask(self, command: str, *, seconds: float = ANSWER_SECONDS, **fields: Any) -> Any:
        return await self._exchange(next(self._ids), {"type": command, **fields}, seconds)

    async def subscribe(self, event_type: str, listener: Callable[[Json], None]) -> None:
        number = next(self._ids)
        self._listeners[number] = listener
        await self._exchange(number, {"type": "subscribe_events", "event_type": event_type}, ANSWER_SECONDS)

    async def closed(self) -> None:
        await self._socket.wait_closed()

    async def read(self) -> None:
        """Hand out answers and events, in the order sent, until the connection ends."""
        try:
            with contextlib.suppress(ConnectionClosed):
                async for text in self._socket:
                    self._deliver(json.loads(text))
        finally:
            for answer in self._waiting.values():
                if not answer.done():
                    answer.set_result(None)
            await self._socket.close()

    def _deliver(self, message: Json) -> None:
        if message["type"] == "event":
            try:
                self._listeners[message["id"]](message["event"])
            except Exception:  # One odd entity must not cut off the rest of the home.
                logging.getLogger("dlgkit").exception("An event from Home Assistant was passed over.")
        elif (answer := self._waiting.get(message["id"])) and not answer.done():
            answer.set_result(message)

    async def _exchange(self, number: int, command: Json, seconds: float) -> Any:
        answer = self._waiting[number] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(seconds):
                await self._socket.send(json.dumps({"id": number, **command}))
                message = await answer
        except TimeoutError:
            raise Unreachable(f"Home Assistant did not answer within {seconds:g} seconds.") from None
        except ConnectionClosed:
            message = None
        finally:
            del self._waiting[number]
        if message is None:
            raise Unreachable("The connection to Home Assistant was lost.")
        if not message["success"]:
            raise Rejected(message["error"]["code"], message["error"]["message"])
        return message["result"]


class _ConnectDirectly(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        return exc


@contextlib.asynccontextmanager
async def connected(address: Address) -> AsyncIterator[Client]:
    async with contextlib.AsyncExitStack() as stack:
        try:
            async with asyncio.timeout(GREETING_SECONDS):
                opening = _ConnectDirectly(
                    f"ws{address.url[len('http') :]}/api/websocket",
                    proxy=None,
                    compression=None,
                    max_size=None,
                    ping_interval=PING_SECONDS,
                    ping_timeout=PING_SECONDS,
                    close_timeout=1,
                    logger=_wire_log,
                )
                socket = await stack.enter_async_context(opening)
                await _sign_in(socket, address)
        except (OSError, WebSocketException, ValueError) as error:
            raise Unreachable(
                f"Home Assistant does not answer at {address.url} ({str(error) or 'timed out'}). Check that "
                "it is running, and that --url is the address that you open it at, with its port and no page."
            ) from None
        client = Client(socket)
        reading = asyncio.create_task(client.read())
        stack.push_async_callback(asyncio.wait, [reading])
        stack.push_async_callback(socket.close)
        yield client


async def _sign_in(socket: ClientConnection, address: Address) -> None:
    match json.loads(await socket.recv()):
        case {"type": "auth_required"}:
            await socket.send(json.dumps({"type": "auth", "access_token": address.token}))
        case _:
            raise ValueError("something else does")
    if json.loads(await socket.recv())["type"] != "auth_ok":
        raise BadToken(f"Home Assistant at {address.url} refused the token. {NEW_TOKEN}")
