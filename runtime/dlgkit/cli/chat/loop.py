"""`dlg chat`: read a line, answer it, and go round again."""

import contextlib
import functools
import getpass
import io
import json
import sys
from pathlib import Path
from typing import Any, Protocol

import click

from dlgkit import MAX_LINE, DlgError
from dlgkit.cli.arguments import log_option, policy_option, spec_argument
from dlgkit.cli.chat.session import Session, run_command
from dlgkit.cli.loading import default_store, load_bot, status_if_slow
from dlgkit.conversation.logs import LogFile
from dlgkit.inert_text import inert, log_to_stderr


def _metadata(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, Any]:
    metadata = {}
    for text in given:
        key, equals, value = text.partition("=")
        try:
            if text.lstrip().startswith("{"):
                metadata.update(json.loads(text))
            elif key and equals:
                metadata[key] = value
            else:
                raise click.BadParameter(f"write KEY=VALUE or a JSON object, not {text!r}.")
        except (ValueError, RecursionError) as error:
            raise click.BadParameter(f"that is not valid JSON: {error}.") from None
    return metadata


@click.command("chat")
@spec_argument
@click.option(
    "--user", metavar="NAME", help="Who is talking, for hooks and for what is learned about devices."
)
@click.option(
    "--store",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where a bot with devices keeps what it learns. Default: a file in your data folder.",
)
@click.option(
    "--metadata",
    metavar="KEY=TEXT|JSON",
    multiple=True,
    callback=_metadata,
    help="What a channel would send, for `metadata.KEY` and hooks. It may be repeated.",
)
@policy_option
@log_option
def chat_command(
    path: Path,
    user: str | None,
    store: Path | None,
    metadata: dict[str, Any],
    policy: Path | None,
    log: Path | None,
) -> None:
    """Talk to a bot, training it first if need be.

    SPEC is a .dlg file, or the name of a bundled example such as pizza or flight. Lines may come from a pipe.
    """
    log_to_stderr("%(message)s")
    load = functools.partial(load_bot, path, policy, store or default_store(path))
    with contextlib.closing(LogFile(log)) if log else contextlib.nullcontext() as log_file:
        session = Session(load, user, log_file, metadata)
        converse(session, _console(session))


class Console(Protocol):
    """Whatever it shows, it makes inert first."""

    def read(self) -> str:
        """Raises EOFError at the end of the input."""

    def reply(self, text: str) -> None: ...

    def note(self, text: str) -> None: ...

    def error(self, text: str) -> None: ...


def converse(session: Session, console: Console) -> None:
    console.reply(session.chat.reply.text)
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        while session.chat.status == "open" and not session.leaving:
            try:
                _answer(session, console, console.read())
            except DlgError as error:
                console.error(str(error))


def _answer(session: Session, console: Console, line: str) -> None:
    if not line.strip():
        return
    chat = session.chat
    note = run_command(session, line)
    if note is None:
        is_escaped = line.startswith("//") and not chat.reply.secret
        with status_if_slow("Working..."):
            session.say(line[1:] if is_escaped else line)
    elif note:
        console.note(note)
    # A command that put another conversation in its place shows where that one stands.
    if note is None or session.chat is not chat:
        console.reply(session.chat.reply.text)


class PlainConsole:
    def __init__(self, session: Session) -> None:
        self._session = session
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")

    def read(self) -> str:
        if self._session.chat.reply.secret and sys.stdin.isatty():
            return getpass.getpass("")
        enough = MAX_LINE + len("\r\n") + 1  # to be refused, without holding an endless line in memory
        line = rest = sys.stdin.readline(enough)
        if not line:
            raise EOFError
        while rest and not rest.endswith("\n"):
            rest = sys.stdin.readline(enough)
        return line.rstrip("\r\n")

    def reply(self, text: str) -> None:
        click.echo(inert(text))

    note = reply

    def error(self, text: str) -> None:
        click.echo(inert(text), err=True)


def _console(session: Session) -> Console:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return PlainConsole(session)
    from dlgkit.cli.chat.terminal import TerminalConsole

    return TerminalConsole(session)
