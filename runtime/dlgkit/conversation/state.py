"""All that a conversation remembers from one turn to the next."""

import enum
import os
from typing import Any, Literal

from attrs import Factory, define, frozen

from dlgkit.conversation.task import Task
from dlgkit.nlu.understanding import Ambiguity
from dlgkit_dsl.model.types import Row, Value

Outcome = Literal["open", "done", "cancelled", "failed"]


class Asks(enum.Enum):
    NOTHING = "nothing"
    SLOT = "slot"
    READ_BACK = "read_back"
    GO_AHEAD = "go_ahead"
    CHANGE = "change"
    MEANING = "meaning"
    RETRY = "retry"
    TASK = "task"
    ANYTHING_ELSE = "anything_else"
    WHICH_TASK = "which_task"
    REQUEST = "request"


@frozen
class PolicyDecision:
    """What the policy chose, for logs and for the toolbar."""

    act: str
    style: str
    subtask: str
    empty: list[str]
    """The frame's empty slots at that moment."""


@frozen
class Question:
    """What the bot is waiting for."""

    kind: Asks
    text: str = ""
    """As it is put again after a digression: no rows, no hints."""
    asking: str | None = None
    reading: dict[str, Value] = Factory(dict)
    answers: list[str] = Factory(list)
    """Lines that answer it, where they are not simply a slot's values."""
    changeable: list[str] = Factory(list)
    rows: list[Row] = Factory(list)
    discussed: Row | None = None
    """The row that the user last asked about, which is what "that one" means."""
    ambiguity: Ambiguity | None = None
    tasks: list[str] = Factory(list)
    early: dict[str, Value] = Factory(dict)
    """Values given before it was clear for which of `tasks`."""
    choice: PolicyDecision | None = None
    """None where a repair asks, rather than the policy."""

    @property
    def wants_yes_or_no(self) -> bool:
        polar = self.kind in (Asks.READ_BACK, Asks.GO_AHEAD, Asks.RETRY, Asks.ANYTHING_ELSE)
        one_option = 1 in (len(self.tasks), len(self.rows), len(self.changeable))
        return polar or one_option or (bool(self.reading) and not self.asking)


@define
class State:
    user: str | None = None
    id: str = Factory(lambda: os.urandom(8).hex())
    status: Outcome = "open"
    tasks: list[Task] = Factory(list)
    """The running task is last; the others were interrupted."""
    kept: dict[str, Value] = Factory(dict)
    question: Question = Question(Asks.NOTHING)
    text: str = ""
    """The latest reply."""
    turns: int = 0
    failures: int = 0
    """Failed turns in a row."""
    trouble: int = 0
    volunteered: bool = False
    gave_up: bool = False
    calls: int = 0
    calling: bool = False
    """A side effect has begun, and nobody has seen it end."""
    requests: dict[str, Any] = Factory(dict)
    """What `suggest` remembers."""

    @property
    def task(self) -> Task | None:
        return self.tasks[-1] if self.tasks else None

    @property
    def values(self) -> dict[str, Value]:
        return self.kept | self.task.values if self.task else dict(self.kept)
