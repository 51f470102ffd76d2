"""Puts the server together, and runs it in one process or several.

The first process binds the socket and opens the bot and its store, so every refusal comes before any worker
starts. Workers are fresh interpreters that share the socket. They find their settings in the environment,
where other users cannot read the token, and each opens its own bot and store.
"""

import ipaddress
import json
import multiprocessing
import os
import signal
import socket
import threading
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from pathlib import Path

import attrs
import click
import uvicorn
from attrs import field, frozen
from starlette.applications import Starlette

from dlgkit import Bot, DlgError, load
from dlgkit.conversation.logs import LogFile
from dlgkit.inert_text import log_to_stderr
from dlgkit.server.app import WEBHOOK, Access, build_app
from dlgkit.server.stores import Store
from dlgkit.server.stores.sqlite import SqliteStore
from dlgkit.server.turns import Turns

SETTINGS_VARIABLE = "DLG_WORKER_SETTINGS"
LOG_FORMAT = "%(asctime)s %(levelname)s %(message)s"
BACKLOG = 2048


@frozen
class Settings:
    """What `dlg serve` was asked to do, in a form that can be handed to worker processes."""

    spec: str
    policy: str | None
    database: str
    """The SQLite file: for what the DKM learns, and for conversations unless they are in Redis."""
    redis: str | None = field(repr=False)
    log: str | None
    idle: float
    token: str | None = field(repr=False)
    origins: list[str]


def serve(settings: Settings, host: str, port: int, workers: int, first_load: Callable[..., Bot]) -> None:
    """`first_load` is called as `dlgkit.load` is, and may show the bot's training."""
    log_to_stderr(LOG_FORMAT)
    with _listen(host, port, settings.token) as listener:
        # With several workers too, so that the bot trains, or fails, just once.
        turns = _open(settings, first_load)
        _announce(turns, settings, listener)
        app: Starlette | str = f"{__name__}:worker_app"
        if workers == 1:
            app = _app(turns, settings)
        else:
            turns.close()
            os.environ[SETTINGS_VARIABLE] = json.dumps(attrs.asdict(settings))
        uvicorn.run(
            app,
            factory=workers > 1,
            workers=workers,
            fd=listener.fileno(),
            ws="none",
            log_config=None,
            access_log=False,  # a URL may hold the token
            proxy_headers=False,
            server_header=False,
        )


def worker_app() -> Starlette:
    log_to_stderr(LOG_FORMAT)
    settings = Settings(**json.loads(os.environ.pop(SETTINGS_VARIABLE)))
    threading.Thread(target=_stop_after, args=(multiprocessing.parent_process(),), daemon=True).start()
    return _app(_open(settings, load), settings)


def _stop_after(parent: BaseProcess) -> None:
    """Workers that outlived a killed server would keep its port."""
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)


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


def _open(settings: Settings, load_bot: Callable[..., Bot]) -> Turns:
    policy = Path(settings.policy) if settings.policy else None
    bot = load_bot(Path(settings.spec), policy=policy, store=Path(settings.database))
    bot.check_hooks()
    log = LogFile(Path(settings.log)) if settings.log else None
    return Turns(bot, _open_store(settings, bot.spec.name), settings.idle, log)


def _open_store(settings: Settings, bot: str) -> Store:
    if settings.redis is None:
        return SqliteStore(Path(settings.database), bot, settings.idle)
    from dlgkit.server.stores.redis import RedisStore

    return RedisStore(settings.redis, bot, settings.idle)


def _app(turns: Turns, settings: Settings) -> Starlette:
    return build_app(turns, Access(settings.token, settings.origins))


def _announce(turns: Turns, settings: Settings, listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    address = f"[{host}]" if listener.family == socket.AF_INET6 else host
    click.echo(f"Serving {turns.bot.spec.name} at http://{address}:{port}{WEBHOOK}")
    click.echo(f"Conversations are kept in {turns.store.name}")
    if turns.bot.domain is not None:
        click.echo(f"What it learns about devices is kept in {settings.database}")
