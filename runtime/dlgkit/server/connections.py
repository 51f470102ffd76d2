"""A deadline for clients. By itself, uvicorn waits for ever for a request that never comes whole."""

import asyncio
import time

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

CLIENT_SECONDS = 10.0


class TimedConnection(HttpToolsProtocol):
    """It is cut once the client has kept us waiting too long, to send a request or to read an answer."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._answers_owed = 0
        self._waiting_since = time.monotonic()
        self._watch()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def on_message_complete(self) -> None:
        self._answers_owed += 1
        super().on_message_complete()

    def on_response_complete(self) -> None:
        self._answers_owed -= 1
        self._waiting_since = time.monotonic()
        super().on_response_complete()  # type: ignore[no-untyped-call, unused-ignore]

    def _watch(self) -> None:
        """One timer for the connection costs less than one for each request."""
        if self._answers_owed > 0 and not self.flow.write_paused:
            self._waiting_since = time.monotonic()
        left = self._waiting_since + CLIENT_SECONDS - time.monotonic()
        if left > 0:
            self._timer = self.loop.call_later(left, self._watch)
        else:
            self.transport.abort()
