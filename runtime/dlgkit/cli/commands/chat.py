"""`dlg chat`."""

import contextlib
import functools
import sys
from pathlib import Path

import click

from dlgkit.cli.arguments import spec_argument
from dlgkit.cli.loading import default_store, load_bot, log_option, policy_option
from dlgkit.cli.repl.loop import Console, converse
from dlgkit.cli.repl.plain import PlainConsole
from dlgkit.cli.repl.session import Session
from dlgkit.conversation.log_file import LogFile
from dlgkit.inert_text import log_to_stderr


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
@policy_option
@log_option
def command(path: Path, user: str | None, store: Path | None, policy: Path | None, log: Path | None) -> None:
    """Talk to a bot, training it first if need be.

    SPEC is a .dlg file, or the name of a bundled example such as pizza or flight. Lines may come from a pipe.
    """
    log_to_stderr("%(message)s")
    load = functools.partial(load_bot, path, policy, store or default_store(path))
    with contextlib.closing(LogFile(log)) if log else contextlib.nullcontext() as transcript:
        session = Session(load, user, transcript)
        converse(session, _console(session))


def _console(session: Session) -> Console:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return PlainConsole(session)
    from dlgkit.cli.repl.terminal import TerminalConsole

    return TerminalConsole(session)
