"""`dlg homeassistant`: be a real home's conversation agent, or talk to that home from the terminal."""

import asyncio
import contextlib
import hashlib
import logging
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from functools import partial
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path
from typing import TYPE_CHECKING

import click
import platformdirs

import dlgkit
from dlgkit.cli.arguments import SpecPath, require_extra
from dlgkit.cli.loading import progress_line, show_progress
from dlgkit.conversation.bot import make_bot
from dlgkit.hooks import Function
from dlgkit.inert_text import counted, inert, log_to_stderr
from dlgkit_dsl.errors import DlgError
from dlgkit_dsl.loading import analyse, load_spec
from dlgkit_dsl.model.spec import Spec

if TYPE_CHECKING:  # `dlg --help` must work without the extra
    from dlgkit.homeassistant.home import Home

BUNDLED = Path(dlgkit.__file__).parent / "homeassistant"


@click.command("homeassistant")
@click.argument("path", metavar="[SPEC]", type=SpecPath(), required=False)
@click.option("--url", required=True, help="Where you open Home Assistant, such as http://192.168.1.10:8123.")
@click.option("--port", type=click.IntRange(0, 65535), default=10700, help="For Wyoming. Default: 10700.")
@click.option("--host", default="127.0.0.1", help="Default: 127.0.0.1. Any other admits only Home Assistant.")
@click.option(
    "--allow",
    metavar="IP",
    multiple=True,
    type=ip_address,
    help="Where Home Assistant connects from, if not from the address in --url.",
)
@click.option(
    "--store",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where habits are kept. Default: a file in your data folder.",
)
@click.option("--chat", is_flag=True, help="Talk to the real home from this terminal instead.")
def homeassistant_command(
    path: Path | None,
    url: str,
    port: int,
    host: str,
    allow: tuple[IPv4Address | IPv6Address, ...],
    store: Path | None,
    chat: bool,
) -> None:
    """Be Home Assistant's conversation agent.

    Put an administrator's long-lived token in HASS_TOKEN. A SPEC adds words, kinds and tasks.
    """
    require_extra("homeassistant")
    from dlgkit.homeassistant.client import NEW_TOKEN, Address
    from dlgkit.homeassistant.home import Home

    # It is taken out, so that no program that a hook starts inherits it.
    address = Address(url.rstrip("/"), os.environ.pop("HASS_TOKEN", "").strip())
    if not address.token:
        raise DlgError(f"HASS_TOKEN is not set. {NEW_TOKEN}")
    digest = hashlib.sha256(address.url.encode()).hexdigest()[:8]
    store = store or platformdirs.user_data_path("dlgkit") / f"homeassistant-{digest}.sqlite"
    _show_logs()
    # An agent that shares the store is already counting the presses.
    home = Home(address, partial(_load, path, store), learns_presses=not chat)
    with contextlib.suppress(KeyboardInterrupt, asyncio.CancelledError):
        asyncio.run(_beside(home, _chat if chat else partial(_listen, host=host, port=port, allow=allow)))


def _show_logs() -> None:
    log_to_stderr("%(message)s")
    logging.getLogger("dlgkit.homeassistant").setLevel(logging.INFO)
    if logging.lastResort:
        logging.lastResort.setLevel(logging.INFO)


def _load(path: Path | None, store: Path, language: str, hooks: dict[str, Function]) -> dlgkit.Bot:
    if path is None:
        path = BUNDLED / ("pt.dlg" if language.startswith("pt") else "en.dlg")
        if not language.startswith(path.stem):
            click.echo(
                inert(f"dlgkit has no words for the language {language}, so it speaks English."), err=True
            )
    with progress_line():
        bot = make_bot(_with_devices(path), hooks, store=store, progress=show_progress)
    bot.check_hooks()
    return bot


def _with_devices(path: Path) -> Spec:
    """A spec of only words or only tasks is given the lines that a home needs."""
    written = analyse(path)
    missing = "\nuse appliances\n"
    if not any(written.names.parts("suggest")):
        has_tasks = written.spec is not None and written.spec.main is None
        trigger = '  on "Home Assistant"\n' if has_tasks else ""
        missing += f"subtask home_assistant\n{trigger}  suggest\n"
    text = written.texts.get(str(path), "")
    if text and (spec := analyse(path, {path.resolve(): text + missing}).spec):
        return spec
    load_spec(path)  # Its own mistakes are shown in its own lines.
    raise DlgError(f"{path} cannot also run a home. Give its subtasks `on` lines, so that they are tasks.")


async def _beside(home: "Home", work: Callable[["Home"], Awaitable[None]]) -> None:
    """Follow the home while the work goes on. Either one's end, or error, ends both."""

    async def work_when_ready() -> None:
        await home.ready.wait()
        await work(home)

    tasks = [asyncio.create_task(home.follow()), asyncio.create_task(work_when_ready())]
    with contextlib.suppress(NotImplementedError):  # on Windows
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, tasks[1].cancel)
    ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    ended.pop().result()


def _summary(home: "Home") -> str:
    devices, areas = len(home.mirror.domain.devices), len(home.mirror.layout.areas)
    advice = "" if devices else " Expose some under Settings > Voice assistants > Expose."
    return f"Found {counted(devices, 'device')} and {counted(areas, 'area')} at {home.address.url}.{advice}"


async def _listen(home: "Home", host: str, port: int, allow: tuple[IPv4Address | IPv6Address, ...]) -> None:
    from dlgkit.homeassistant.listener import Listener

    with contextlib.closing(await Listener(home, allow).start(host, port)) as server:
        port = server.sockets[0].getsockname()[1]
        click.echo(f"{_summary(home)}\nListening on {host}:{port}.", err=True)
        click.echo(
            "In Home Assistant, add the Wyoming Protocol integration with this machine's address and that "
            "port. Then choose dlgkit as the conversation agent, under Settings > Voice assistants.",
            err=True,
        )
        await asyncio.Event().wait()


async def _chat(home: "Home") -> None:
    from prompt_toolkit import PromptSession

    from dlgkit.homeassistant.agent import Agent, Line

    agent = Agent(home)
    prompt: PromptSession[str] | None = PromptSession("you> ") if sys.stdin.isatty() else None
    click.echo(f"{_summary(home)} What you ask for really happens. Ctrl-D leaves.", err=True)
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        while True:
            text = await (prompt.prompt_async() if prompt else asyncio.to_thread(input))
            try:
                if text.strip():
                    click.echo(inert((await agent.answer(Line(text, "terminal"))).text))
            except DlgError as error:
                click.echo(inert(str(error)), err=True)
