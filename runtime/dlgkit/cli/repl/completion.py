"""Completes the answers that the question allows, and slash commands."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from dlgkit.cli.repl.commands import available
from dlgkit.cli.repl.session import Session
from dlgkit.inert_text import inert
from dlgkit.nlu.tokens import fold

MAX_SHOWN = 100
MAX_WORDS = 4
"""How far back in the line an answer may have begun."""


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
            if found := [Completion(inert(answer), -len(tail)) for answer in islice(begun, MAX_SHOWN)]:
                return found
        return []


def _tails(typed: str, event: CompleteEvent) -> Iterator[str]:
    """Longest first, so that "to new y" finds New York before it finds York."""
    for word in list(re.finditer(r"\S+", typed))[-MAX_WORDS:]:
        yield typed[word.start() :]
    if event.completion_requested and not typed[-1:].strip():
        yield ""
