"""The Wyoming `handle` service that Home Assistant sends lines to.

Wyoming has no authentication. On any address but loopback, only Home Assistant's may connect.
"""

import asyncio
import contextlib
import logging
import secrets
from collections.abc import Collection
from importlib.metadata import version
from ipaddress import IPv4Address, IPv6Address, ip_address

from wyoming.asr import Transcript
from wyoming.event import Event, async_read_event, async_write_event
from wyoming.handle import Handled, NotHandled
from wyoming.info import Attribution, Describe, HandleModel, HandleProgram, Info
from wyoming.ping import Ping, Pong

from dlgkit.homeassistant.agent import Agent, Line
from dlgkit.homeassistant.home import Home
from dlgkit_dsl.errors import DlgError

IPAddress = IPv4Address | IPv6Address

SILENT_SECONDS = 60

log = logging.getLogger("dlgkit.homeassistant")


class Listener:
    def __init__(self, home: Home, allowed: Collection[IPAddress] = ()) -> None:
        """`allowed` are Home Assistant's addresses, if they are not those of its URL."""
        self._home, self._allowed = home, allowed
        self._agent = Agent(home)
        self._is_local = False

    async def start(self, host: str, port: int) -> asyncio.Server:
        try:
            server = await asyncio.start_server(self._serve, host, port)
        except OSError as error:
            raise DlgError(f"Cannot listen on {host}:{port}: {error}. Try another --port.") from None
        self._is_local = all(ip_address(each.getsockname()[0]).is_loopback for each in server.sockets)
        return server

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, asyncio.CancelledError):
            peer = ip_address(writer.get_extra_info("peername")[0])
            if not await self._admits(peer):
                log.warning("Refused %s. If that is Home Assistant, add --allow %s.", peer, peer)
                return
            while event := await _next_event(reader):
                if reply := await self._reply(event):
                    await async_write_event(reply, writer)

    async def _admits(self, peer: IPAddress) -> bool:
        if self._allowed:
            return peer in self._allowed
        if self._is_local:
            return True
        found = await asyncio.get_running_loop().getaddrinfo(self._home.address.host, None)
        return any(peer == ip_address(address[0]) for *_, address in found)

    async def _reply(self, event: Event) -> Event | None:
        if Describe.is_type(event.type):
            return _info(self._home.bot.spec.language.name).event()
        if Ping.is_type(event.type):
            return Pong(Ping.from_event(event).text).event()
        if not Transcript.is_type(event.type):
            return None
        try:
            response = await self._agent.answer(_line(event))
        except DlgError as error:
            log.warning("%s", error)
            return NotHandled(str(error)).event()
        if response.is_handled:
            return Handled(response.speech, continue_conversation=response.listens).event()
        return NotHandled(response.speech).event()


async def _next_event(reader: asyncio.StreamReader) -> Event | None:
    """None at the end, and for what is not Wyoming."""
    with contextlib.suppress(EOFError, KeyError, TypeError, AttributeError):
        async with asyncio.timeout(SILENT_SECONDS):
            event = await async_read_event(reader)
        return event if event and isinstance(event.data, dict) else None
    return None


def _line(event: Event) -> Line:
    context = event.data.get("context") or {}
    if not (isinstance(event.data.get("text"), str) and isinstance(context, dict)):
        raise DlgError("A transcript needs a text, and its context must be an object.")
    given = {key: value for key, value in {**event.data, **context}.items() if isinstance(value, str)}
    conversation = given.get("conversation_id") or secrets.token_hex()
    return Line(
        event.data["text"],
        conversation,
        given.get("device_id"),
        given.get("satellite_id"),
        given.get("language"),
    )


def _info(language: str) -> Info:
    about = ("dlgkit", Attribution("dlgkit", ""), True, "Runs the home by dialogue", version("dlgkit"))
    model = HandleModel(*about, languages=[language])
    return Info(handle=[HandleProgram(*about, models=[model], supports_home_control=True)])
