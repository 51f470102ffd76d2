"""Puts the server together, and runs it in one process or several.

The first process binds the socket and opens the bot and its store, so every refusal comes before any worker
starts. Workers are fresh interpreters that share the socket. They are handed the release and the settings
through a pipe, where other users cannot read the token, and each opens its own bot and store.
"""

import contextlib
import datetime as dt
import ipaddress
import logging
import math
import signal
import socket
import sys
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import click
import uvicorn
from attrs import field, frozen

from dlgkit import Bot, DlgError
from dlgkit.conversation.logs import LogFile
from dlgkit.inert_text import log_to_stderr
from dlgkit.server.app import WEBHOOK, Access, build_app
from dlgkit.server.connections import TimedConnection
from dlgkit.server.metrics import Metrics
from dlgkit.server.page import Page, PageOptions
from dlgkit.server.release import Release
from dlgkit.server.stores import Store
from dlgkit.server.stores.sqlite import SqliteStore
from dlgkit.server.supervisor import minds_hang_ups, supervise
from dlgkit.server.turns import Turns
from dlgkit_dsl.model.subtasks import Call

if TYPE_CHECKING:  # It needs the voice extra.
    from dlgkit.server.page.listening import Transcriber

LOG_FORMAT = "%(asctime)s %(levelname)s %(message)s"
BACKLOG = 2048
GRACE_SECONDS = 5
SWITCH_SECONDS = 0.0005
UNKNOWN_WORD = "xyzzy"


@frozen
class Settings:
    """What `dlg serve` was asked to do."""

    database: Path
    """The SQLite file: for what the DKM learns, and for conversations unless they are in Redis."""
    redis: str | None = field(repr=False)
    volatile_store: bool
    log: Path | None
    idle: float
    hook_timeout: float
    token: str | None = field(repr=False)
    origins: list[str]
    workers: int
    page: PageOptions

    @property
    def drain_seconds(self) -> int:
        """Long enough for a hook that has just begun, and for its turn to be stored."""
        return math.ceil(self.hook_timeout) + GRACE_SECONDS


def serve(release: Release, settings: Settings, host: str, port: int) -> None:
    log_to_stderr(LOG_FORMAT)
    rows = Metrics.for_workers(settings.workers)
    with _listen(host, port, settings.token) as listener:
        if settings.page.inspect and not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
            raise DlgError("--inspect shows the bot's workings, so it is served only on a loopback address.")
        if settings.page.voice:
            _transcriber()  # so that a model is downloaded once, and a failure comes now
        turns = _open(release, settings, rows[0])
        with contextlib.ExitStack() as on_refusal:
            on_refusal.callback(turns.close)
            _check_secrets(turns.bot, settings)
            _check_durability(turns, settings)
            on_refusal.pop_all()
        _announce(turns, settings, listener)
        if settings.workers == 1:
            _run(turns, settings, listener)
        else:
            turns.close()
            work = partial(_work, release, settings, listener)
            supervise(work, rows, listener, patience=settings.drain_seconds + GRACE_SECONDS)


def _work(release: Release, settings: Settings, listener: socket.socket, metrics: Metrics) -> None:
    log_to_stderr(LOG_FORMAT)
    _run(_open(release, settings, metrics), settings, listener)


def _run(turns: Turns, settings: Settings, listener: socket.socket) -> None:
    # After the drain uvicorn raises its signal again. That must end the process, though a hook be stuck.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if minds_hang_ups():
        signal.signal(signal.SIGHUP, lambda number, frame: signal.raise_signal(signal.SIGTERM))
    # While a thread reads a long line, the loop waits this long for the interpreter after each system call.
    sys.setswitchinterval(SWITCH_SECONDS)
    turns.bot.understand(UNKNOWN_WORD)  # which builds the indexes. A large bot's would hold up every sender.
    access = Access(settings.token, settings.origins)
    page = Page(turns, access, settings.page, _transcriber() if settings.page.voice else None)
    config = uvicorn.Config(
        build_app(turns, access, page.routes()),
        backlog=BACKLOG,
        http=TimedConnection,
        ws="none",
        timeout_graceful_shutdown=settings.drain_seconds,
        log_config=None,
        access_log=False,  # a URL may hold the token
        proxy_headers=False,
        server_header=False,
    )
    uvicorn.Server(config).run([listener])


@cache
def _transcriber() -> "Transcriber":
    from dlgkit.server.page.listening import Transcriber

    return Transcriber()


def _listen(host: str, port: int, token: str | None) -> socket.socket:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if token is None and not ipaddress.ip_address(address[0]).is_loopback:
            raise DlgError(f"Other machines can reach {host}, so it needs a token: set DLG_TOKEN or --token.")
        listener = socket.create_server(address, family=family, backlog=BACKLOG)
    except (OSError, UnicodeError) as error:
        raise DlgError(f"Cannot listen on {host}, port {port}: {error}.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # uvicorn skips this on a given socket
    return listener


def _open(release: Release, settings: Settings, metrics: Metrics) -> Turns:
    bot = release.open(settings.database)
    log = LogFile(settings.log) if settings.log else None
    store = _open_store(settings, bot.spec.name)
    return Turns(bot, store, log, metrics, idle=settings.idle, hook_timeout=settings.hook_timeout)


def _open_store(settings: Settings, bot: str) -> Store:
    if settings.redis is None:
        return SqliteStore(settings.database, bot, settings.idle)
    from dlgkit.server.stores.redis import RedisStore

    return RedisStore(settings.redis, bot, settings.idle)


def _check_secrets(bot: Bot, settings: Settings) -> None:
    """A lone secret is asked for again and used at once, but two could miss each other for ever."""
    if not (together := bot.secrets_needed_together()):
        return
    cause = (
        f"One hook takes the secrets {' and '.join(together)}. They are never stored, "
        "so both must reach the same process."
    )
    if settings.workers > 1:
        raise DlgError(f"{cause} Run one worker, or several servers with each sender kept to one of them.")
    if settings.redis:
        logging.getLogger("dlgkit").warning("%s Keep each sender to one server.", cause)


def _check_durability(turns: Turns, settings: Settings) -> None:
    spec = turns.bot.spec
    parts = (part for subtask in spec.subtasks.values() for part in subtask.parts)
    has_side_effects = spec.domain is not None or any(isinstance(part, Call) for part in parts)
    if has_side_effects and not settings.volatile_store and not turns.store.is_durable():
        raise DlgError(
            f"The store {turns.store.name} does not report `appendonly yes`. After a crash it could forget "
            "that a call was made, and the bot would make it again. Set that in Redis, "
            "or accept the risk with --volatile-store."
        )


def _announce(turns: Turns, settings: Settings, listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    address = f"[{host}]" if listener.family == socket.AF_INET6 else host
    spec = turns.bot.spec
    lines = [
        f"Serving {spec.name} at http://{address}:{port}{WEBHOOK}",
        f"Conversations are kept in {turns.store.name}",
    ]
    if settings.page.public or settings.token is None:
        lines.append(f"The chat page is at http://{address}:{port}/")
    if spec.domain is not None:
        lines.append(f"What it learns about devices is kept in {settings.database}")
    zone = spec.timezone or f"{dt.datetime.now().astimezone():%Z (UTC%z)}, this machine's"
    click.echo("\n".join([*lines, f"The time zone is {zone}"]))
