"""`dlg serve`: its options, checked and handed to the server."""

import os
import re
from pathlib import Path

import click

from dlgkit.cli.arguments import log_option, policy_option, require_extra, spec_argument
from dlgkit.cli.loading import default_store, policy_for
from dlgkit.hierarchy import compile_spec
from dlgkit_dsl import load_spec

REDIS_SCHEMES = ("redis://", "rediss://", "unix://")
MAX_IDLE_SECONDS = 366 * 24 * 3600
MAX_HOOK_SECONDS = 3600


def _origins(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> list[str]:
    """As browsers send them: in lower case, with no path and no default port."""
    origins = []
    for origin in given:
        match = re.fullmatch(r"([a-z][a-z0-9+.-]*://[^/*\s]+)/?", origin.lower())
        if match is None:
            raise click.BadParameter(f"name each site in full, such as https://example.com, not {origin!r}.")
        origins.append(match[1].removesuffix(":443" if match[1].startswith("https:") else ":80"))
    return origins


def _store(ctx: click.Context, param: click.Parameter, given: str | None) -> str | None:
    if given and "://" in given and not given.startswith(REDIS_SCHEMES):
        raise click.BadParameter(f"give a file, or a URL that starts with {' or '.join(REDIS_SCHEMES)}.")
    return given


def _seconds(ctx: click.Context, param: click.Parameter, given: float) -> float:
    if not 0 < given <= MAX_HOOK_SECONDS:  # click's own ranges let "nan" through
        raise click.BadParameter(f"give more than 0 seconds, and at most {MAX_HOOK_SECONDS}.")
    return given


@click.command("serve")
@spec_argument
@click.option(
    "--port",
    metavar="N",
    type=click.IntRange(0, 65535),
    default=5005,
    help="Default: 5005. 0 takes a free one.",
)
@click.option("--host", default="127.0.0.1", help="Default: 127.0.0.1. Any but loopback needs a token.")
@click.option("--token", envvar="DLG_TOKEN", show_envvar=True, help="What every message must carry.")
@click.option(
    "--origin",
    "origins",
    metavar="URL",
    multiple=True,
    callback=_origins,
    help="A site whose pages may use the bot.",
)
@click.option(
    "--store",
    metavar="FILE|URL",
    callback=_store,
    envvar="DLG_STORE",
    show_envvar=True,
    help="A SQLite file, or redis://HOST. Default: a file in your data folder.",
)
@click.option("--volatile-store", is_flag=True, help="Accept a Redis that may forget a call in a crash.")
@click.option(
    "--hook-timeout",
    metavar="SECONDS",
    callback=_seconds,
    default=30.0,
    help="Stop waiting for a hook after this long. Default: 30.",
)
@click.option(
    "--idle",
    metavar="SECONDS",
    type=click.IntRange(1, MAX_IDLE_SECONDS),
    default=3600,
    help="Forget a conversation after this long in silence. Default: an hour.",
)
@click.option(
    "--workers", metavar="N", type=click.IntRange(min=1), default=1, help="Processes to run. Default: 1."
)
@click.option("--public", is_flag=True, help="Open the chat page to anyone, at a limited rate.")
@click.option("--inspect", is_flag=True, help="Show the slots and the policy's reasons beside the chat page.")
@click.option("--voice", is_flag=True, help="Give the chat page a microphone. Needs the voice extra.")
@policy_option
@log_option
def serve_command(
    path: Path,
    port: int,
    host: str,
    token: str | None,
    origins: list[str],
    store: str | None,
    volatile_store: bool,
    hook_timeout: float,
    idle: int,
    workers: int,
    public: bool,
    inspect: bool,
    voice: bool,
    policy: Path | None,
    log: Path | None,
) -> None:
    """Serve a bot over HTTP, with a chat page.

    Any widget that speaks Rasa's REST channel can use it too.
    """
    require_extra("serve")
    if voice:
        require_extra("voice")
    if public and inspect:
        raise click.UsageError("--inspect shows the bot's workings, so it cannot be --public.")
    if public and not token:
        # Behind the same proxy as the page, the REST channel would let anyone speak as any sender.
        token = os.urandom(16).hex()
        click.echo("With --public and no token, only the chat page can be used.", err=True)
    from dlgkit.server.page import PageOptions
    from dlgkit.server.release import Release
    from dlgkit.server.workers import Settings, serve

    redis = store if store and store.startswith(REDIS_SCHEMES) else None
    settings = Settings(
        database=Path(store) if store and not redis else default_store(path),
        redis=redis,
        volatile_store=volatile_store,
        log=log,
        idle=idle,
        hook_timeout=hook_timeout,
        token=token or None,
        origins=origins,
        workers=workers,
        page=PageOptions(public, inspect, voice),
    )
    spec = load_spec(path)
    serve(Release.of(spec, policy_for(compile_spec(spec), policy, callers=True)), settings, host, port)
