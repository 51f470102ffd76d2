"""One turn in the making: what has been said so far, and how the user's line was taken."""

import datetime as dt
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from attrs import Factory, define

from dlgkit.conversation.resources import BotResources
from dlgkit.conversation.state import Question, State
from dlgkit.hierarchy import Status
from dlgkit_dsl.model.expressions import Template
from dlgkit_dsl.model.types import Value


@define
class Turn:
    resources: BotResources
    state: State
    now: dt.datetime
    checkpoint: Callable[[], None] | None = None
    lines: list[str] = Factory(list)
    question: Question | None = None
    """Once this is set, the policy is not asked."""
    question_starts: int = 0
    """How many of the lines came before the step that asks."""
    taken: bool = False
    """The line got somewhere, so the user is not failing."""
    excused: bool = False
    """The line got nowhere, but was no failure either: help, thanks, a question about a row."""
    apology: str = ""
    filled: dict[str, Status] = Factory(dict)
    noted: dict[str, Value] = Factory(dict)
    """Values that the user should hear were taken, unless the next question reads them back."""
    called: list[str] = Factory(list)
    returned: tuple[str, dict[str, Value]] | None = None
    """The task that was just completed, with its values."""
    results: dict[str, dict[str, Any]] = Factory(dict)
    """What that task's hooks returned."""

    def say(self, phrase: str, /, **fields: object) -> None:
        self.lines.append(self.resources.wording.sentence(phrase, **fields))

    def render(self, template: Template) -> str:
        task = self.state.task
        return self.resources.wording.render(
            template, self.state.values, task.results if task else {}, self.now
        )

    def ask(self, question: Question) -> None:
        self.lines.append(question.text)
        self.question = question

    @contextmanager
    def side_effect(self) -> Iterator[None]:
        """Mark the state first: whoever finds it after a crash must know that this may have happened."""
        self.state.calling = True
        self.state.calls += 1
        if self.checkpoint:
            self.checkpoint()
        try:
            yield
        except Exception:
            self.state.calling = False
            raise
        self.state.calling = False

    def text(self) -> str:
        read = self.question.reading if self.question else {}
        unread = {slot: value for slot, value in self.noted.items() if slot not in read}
        wording = self.resources.wording
        noted = wording.sentence("noted", values=wording.mentions(unread, self.now)) if unread else ""
        text = ""
        for line in filter(None, [self.apology, noted, *self.lines]):
            text += line if not text or text.endswith("\n") else f" {line}"
        return text.rstrip("\n")
