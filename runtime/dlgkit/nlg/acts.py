"""The bot's dialogue acts: what it means to say, before there are words for it.

A reply is any number of statements and then one question. Each act carries the values that it speaks
of, so it reads the same however the conversation has moved on, and can be saved as it is.
"""

import enum
from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

from attrs import Factory, evolve, frozen

from dlgkit.nlu.understanding import Ambiguity
from dlgkit.records import record
from dlgkit_dsl.model.expressions import HookResult, SlotValue, Template
from dlgkit_dsl.model.types import Row, Value

SPOKEN_OPTIONS = 3
"""The most that a listener is offered at a time."""

for _held_by_acts in (Ambiguity, HookResult, SlotValue, Template):
    record(_held_by_acts)


class Statement:
    """An act that needs no answer."""

    __slots__ = ()


@record
@frozen
class Notice(Statement):
    """One of the language's phrases that has no holes, such as `cancelled`."""

    name: str


@record
@frozen
class Apology(Statement):
    """It goes before the turn's other statements, and only the first is made."""

    name: Literal["not_understood", "still_not_understood", "ask_again", "cannot_skip"]


@record
@frozen
class Preamble(Statement):
    """What the user has yet to hear from before this turn. It comes before even an apology."""

    statements: list[Statement]


@record
@frozen
class Prompt(Statement):
    """The author's own wording, with what fills its holes."""

    template: Template
    values: dict[str, Value] = Factory(dict)
    results: dict[str, dict[str, Any]] = Factory(dict)

    @classmethod
    def of(
        cls, template: Template, values: Mapping[str, Value], results: Mapping[str, Mapping[str, Any]]
    ) -> Self:
        shown: dict[str, dict[str, Any]] = {}
        for piece in template.pieces:
            if isinstance(piece, HookResult) and piece.key in results.get(piece.function, {}):
                shown.setdefault(piece.function, {})[piece.key] = results[piece.function][piece.key]
        return cls(template, {slot: values[slot] for slot in template.slots if slot in values}, shown)

    @property
    def is_complete(self) -> bool:
        """Not if a hook left out a key, or a row a column, that it shows."""
        for piece in self.template.pieces:
            if isinstance(piece, HookResult) and piece.key not in self.results.get(piece.function, {}):
                return False
            if isinstance(piece, SlotValue) and piece.column:
                row = self.values.get(piece.slot)
                if isinstance(row, dict) and piece.column not in row:
                    return False
        return True

    @classmethod
    def verbatim(cls, text: str) -> Self:
        """Words that came ready made, such as a hook's refusal."""
        return cls(Template((text,)))


@record
@frozen
class Noted(Statement):
    """The user should hear that this value was taken, unless the question reads it back anyway."""

    slot: str
    value: Value


@record
@frozen
class SoFar(Statement):
    """What the task has, for a user who asks."""

    values: dict[str, Value]


@record
@frozen
class Choices(Statement):
    """The values of a list."""

    slot: str


@record
@frozen
class TooLate(Statement):
    """A call has acted on the slot, so it cannot change."""

    slot: str


@record
@frozen
class OutOfRange(Statement):
    slot: str
    fault: str = ""


@record
@frozen
class Withheld(Statement):
    """Something that may have been this secret was not taken, since it was not asked for."""

    slot: str


@record
@frozen
class NameTask(Statement):
    """Which task or question the bot is taking up: one that it guessed, or the next of several."""

    name: Literal["guessed", "guessed_question", "next_task", "not_done"]
    task: str


@record
@frozen
class NoRows(Statement):
    wanted: dict[str, Value] = Factory(dict)


@record
@frozen
class RowDetails(Statement):
    slot: str
    row: Row
    columns: list[str]


class Asks(enum.Enum):
    """The sorts of question, as `Reply.kind` and logs name them."""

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


@record
@frozen
class PolicyDecision:
    """What the policy chose, for the style of a question, for logs and for the toolbar."""

    act: str
    style: str
    subtask: str
    empty: list[str]
    """The frame's empty slots at that moment."""


@record
@frozen(kw_only=True)
class Question:
    """What the bot is waiting for. This base waits for nothing."""

    kind: ClassVar[Asks] = Asks.NOTHING

    asking: str | None = None
    reading: dict[str, Value] = Factory(dict)
    prompt: Prompt | None = None
    """The author's wording, in place of the language's."""
    decision: PolicyDecision | None = None
    """None where a repair asks, rather than the policy."""
    form: Literal["full", "brief", "unsaid"] = "full"
    """After a digression it is put briefly: no list, no example and no echo."""
    hint: bool = False
    """Whether to say what would answer it."""
    commands: bool = False
    """Whether to say what else the user can do."""
    stale: bool = False
    """The spec has changed since the user saw it, so a yes does not count."""

    @property
    def wants_yes_or_no(self) -> bool:
        return bool(self.reading) and not self.asking

    def for_the_ear(self) -> Self:
        return self


NO_QUESTION = Question()


@record
@frozen(kw_only=True)
class Ask(Question):
    """For a slot's value."""

    kind = Asks.SLOT

    echo: bool = False
    """Whether to say what it is `reading`: not if the user has just heard that."""
    reworded: bool = False
    """The author wrote this wording for a later try, so it needs no apology and no hint."""


class YesOrNo(Question):
    @property
    def wants_yes_or_no(self) -> bool:
        return True


@record
class ReadBack(YesOrNo):
    kind = Asks.READ_BACK


@record
class GoAhead(YesOrNo):
    """A side effect waits for the answer, which `consent` judges."""

    kind = Asks.GO_AHEAD


@record
class AskRetry(YesOrNo):
    kind = Asks.RETRY


@frozen(kw_only=True)
class Pick(Question):
    """One of a list. A list of one is a yes/no question."""

    options: list[Any]
    """The page on show."""
    start: int = 0
    """How many were on earlier pages."""
    later: int = 0
    """How many are on later pages."""

    @property
    def wants_yes_or_no(self) -> bool:
        return len(self.options) == 1

    def for_the_ear(self) -> Self:
        """Of a list that has pages, the options that would not be remembered go to the next."""
        if self.kind not in (Asks.SLOT, Asks.REQUEST):
            return self
        page, rest = self.options[:SPOKEN_OPTIONS], self.options[SPOKEN_OPTIONS:]
        return evolve(self, options=page, later=self.later + len(rest))


@record
@frozen(kw_only=True)
class Offer(Pick):
    """The options are rows, for the slot that it is `asking`."""

    kind = Asks.SLOT

    searched: dict[str, Value] = Factory(dict)
    """What found the rows, if the user has yet to hear some of it confirmed."""
    discussed: Row | None = None
    """The row that the user last asked about, which is what "that one" means."""


@record
@frozen(kw_only=True)
class AskChange(Pick):
    """The options are slots."""

    kind = Asks.CHANGE

    declined: bool = False
    """The user has just said no to a go-ahead, so another no gives up the task."""


@record
@frozen(kw_only=True)
class WhichTask(Pick):
    """The options are tasks, and questions of an faq."""

    kind = Asks.WHICH_TASK

    early: dict[str, Value] = Factory(dict)
    """Values given before it was clear for which of them."""
    instead: bool = False
    """The one picked replaces the running task."""


@record
@frozen(kw_only=True)
class AskMeaning(Question):
    kind = Asks.MEANING

    ambiguity: Ambiguity
    put_off: Question | None = None
    """The question for a slot that this one came before. The user may still answer that."""

    @property
    def wants_yes_or_no(self) -> bool:
        return len(self.ambiguity.options) == 1


@record
class AskTask(Question):
    kind = Asks.TASK


@record
class AskAnythingElse(YesOrNo):
    kind = Asks.ANYTHING_ELSE
