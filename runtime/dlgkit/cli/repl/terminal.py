"""The console for a person at a terminal."""

import shutil
import textwrap

import click
import platformdirs
from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import DummyHistory, FileHistory, History, InMemoryHistory
from prompt_toolkit.styles import Style

from dlgkit.cli.loading import file_stem
from dlgkit.cli.repl.completion import AnswerCompleter
from dlgkit.cli.repl.session import Session
from dlgkit.cli.repl.toolbar import COLOURS, toolbar
from dlgkit.inert_text import inert
from dlgkit_dsl.model.spec import Spec

PROMPT: StyleAndTextTuples = [("bold", "you> ")]
SPEAKER = "bot> "
MENU_LINES = 5


class TerminalConsole:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._prompt: PromptSession[str] = PromptSession(
            PROMPT,
            history=_history(session.bot.spec),
            completer=AnswerCompleter(session),
            reserve_space_for_menu=MENU_LINES,
            style=Style.from_dict(COLOURS),
        )
        click.secho("/help lists the commands, and Ctrl-D leaves.", dim=True)

    def read(self) -> str:
        prompt = self._prompt
        if self._session.chat.reply.secret:
            # A prompt of its own, so that no history, undo list or kill ring outlives the line.
            prompt = PromptSession(PROMPT, history=DummyHistory(), is_password=True, style=prompt.style)
        view = self._session.chat.view()
        return prompt.prompt(bottom_toolbar=lambda: toolbar(view, get_app().output.get_size().columns))

    def reply(self, text: str) -> None:
        margin = " " * len(SPEAKER)
        lines = [part for line in inert(text).split("\n") for part in _wrap(margin + line, margin)]
        click.echo(click.style(SPEAKER, fg="cyan", bold=True) + "\n".join(lines).removeprefix(margin))

    def note(self, text: str) -> None:
        click.echo("\n".join(part for line in inert(text).split("\n") for part in _wrap(line, "    ")))

    def error(self, text: str) -> None:
        click.secho(inert(text), fg="red")


def _wrap(line: str, indent: str) -> list[str]:
    """Between words only, so that a link or a reference can still be copied whole."""
    width = shutil.get_terminal_size().columns
    parts = textwrap.wrap(
        line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return parts or [""]


def _history(spec: Spec) -> History:
    """A bot with secrets keeps none on disk, since people also type them before they are asked."""
    if any(slot.secret for slot in spec.slots.values()):
        return InMemoryHistory()
    path = platformdirs.user_state_path("dlgkit") / f"{file_stem(spec.path)}.history"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
    except OSError:
        return InMemoryHistory()
    return FileHistory(path)
