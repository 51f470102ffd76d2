"""Read a line, answer it, and go round again."""

import contextlib
from typing import Protocol

from dlgkit import DlgError
from dlgkit.cli.repl.commands import run_command
from dlgkit.cli.repl.session import Session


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
        session.say(line[1:] if line.startswith("//") and not chat.reply.secret else line)
    elif note:
        console.note(note)
    if note is None or session.chat is not chat:
        console.reply(session.chat.reply.text)
