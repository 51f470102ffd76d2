"""The console for pipes and files: no prompt, no colour, and no prompt_toolkit to import."""

import getpass
import io
import sys

import click

from dlgkit import MAX_LINE
from dlgkit.cli.repl.session import Session
from dlgkit.inert_text import inert


class PlainConsole:
    def __init__(self, session: Session) -> None:
        self._session = session
        for stream, encoding in ((sys.stdin, "utf-8-sig"), (sys.stdout, "utf-8")):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding=encoding, errors="replace")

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
