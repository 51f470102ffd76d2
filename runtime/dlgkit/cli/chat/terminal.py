"""The console for a person at a terminal: a prompt, completion of answers, and a toolbar."""

import re
import shutil
import textwrap
from collections.abc import Iterable, Iterator
from itertools import islice

import click
import platformdirs
from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import DummyHistory, FileHistory, History, InMemoryHistory
from prompt_toolkit.styles import Style
from prompt_toolkit.utils import get_cwidth

from dlgkit.cli.chat.session import Session, available
from dlgkit.cli.loading import file_stem
from dlgkit.conversation.views import SlotView, View
from dlgkit.inert_text import inert
from dlgkit.nlu.words import fold
from dlgkit_dsl.model.spec import Spec

PROMPT: StyleAndTextTuples = [("bold", "you> ")]
SPEAKER = "bot> "
MENU_LINES = 5
MAX_COMPLETIONS = 100
MAX_WORDS = 4
"""How far back in the line an answer may have begun."""
COLOURS = {
    "bottom-toolbar": "noreverse",
    "place": "reverse",
    "empty": "ansibrightblack",
    "low": "ansired",
    "medium": "ansiyellow",
    "high": "ansicyan",
    "confirmed": "ansigreen",
}
TOOLBAR_LINES = 3
MAX_VALUE = 30
MORE = "  … /state"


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


class AnswerCompleter(Completer):
    def __init__(self, session: Session) -> None:
        self._session = session
        self._answers: tuple[str, ...] = ()
        self._folded: list[str] = []

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterable[Completion]:
        typed = document.text_before_cursor
        if not typed.startswith("/"):
            return self._matching(typed, self._session.chat.reply.choices, complete_event)
        commands = available(self._session)
        name, space, rest = typed[1:].partition(" ")
        if not space:
            begun = (command for command in commands.values() if command.name.startswith(name))
            return [Completion(f"/{each.name}", -len(typed), display_meta=each.summary) for each in begun]
        words = commands[name].completions(self._session) if name in commands else ()
        return self._matching(rest, tuple(words), complete_event)

    def _matching(self, typed: str, answers: tuple[str, ...], event: CompleteEvent) -> list[Completion]:
        if answers != self._answers:
            self._answers, self._folded = answers, [fold(answer) for answer in answers]
        for tail in _tails(typed, event):
            start = fold(tail)
            begun = (
                answer
                for answer, folded in zip(answers, self._folded, strict=True)
                if folded.startswith(start)
            )
            if found := [Completion(inert(answer), -len(tail)) for answer in islice(begun, MAX_COMPLETIONS)]:
                return found
        return []


def _tails(typed: str, event: CompleteEvent) -> Iterator[str]:
    """Longest first, so that "to new y" finds New York before it finds York."""
    for word in list(re.finditer(r"\S+", typed))[-MAX_WORDS:]:
        yield typed[word.start() :]
    if event.completion_requested and not typed[-1:].strip():
        yield ""


def toolbar(view: View, width: int) -> StyleAndTextTuples:
    path = " › ".join(dict.fromkeys(name for name in (view.task, view.subtask) if name))
    place = f" {' · '.join(filter(None, (path, view.style))) or 'no task'} "
    fragments: StyleAndTextTuples = [("class:place", place)]
    lines, used = 1, get_cwidth(place)
    for slot in view.slots:
        cell = f"  {_describe(slot)}"
        is_last_line = lines == TOOLBAR_LINES
        room = width - len(MORE) if is_last_line else width
        if used + get_cwidth(cell) > room:
            if is_last_line:
                return [*fragments, ("class:empty", MORE)]
            fragments.append(("", "\n"))
            lines, used = lines + 1, 0
        fragments.append((f"class:{slot.status}", cell))
        used += get_cwidth(cell)
    return fragments


def _describe(slot: SlotView) -> str:
    if slot.status == "empty":
        return f"{slot.name}: -"
    value = inert(" ".join(slot.text.split()))
    shown = value if len(value) <= MAX_VALUE else f"{value[: MAX_VALUE - 1]}…"
    mark = "✓" if slot.status == "confirmed" else f"({slot.status})"
    return f"{slot.name}: {shown} {mark}"
