"""Subtasks, their parts, and what shapes a policy: observations, rules and rewards."""

from attrs import field, frozen

from dlgkit_dsl.model.expressions import Expression, Template
from dlgkit_dsl.model.source import Located

CONTEXT = ("user", "now")
"""What a hook is given if it names it, beside slots."""
CONTEXT_IF_REQUIRED = ("line", "transcript", "metadata", "key")
"""Likewise, unless the parameter has a default. So too with the name of an earlier `look` or `call`."""


@frozen
class Rule(Located):
    always: bool
    """False for `never`."""
    actions: tuple[str, ...]
    """Names of acts, styles or parts."""
    condition: Expression | None = None


@frozen
class RewardClause(Located):
    amount: Expression
    actions: tuple[str, ...] = ()
    condition: Expression | None = None


@frozen
class Tuning:
    observe: tuple[Expression, ...] = ()
    """Empty where the author left the choice to the compiler."""
    rules: tuple[Rule, ...] = ()
    rewards: tuple[RewardClause, ...] = ()


@frozen
class Step(Located):
    name: str = field(kw_only=True)
    """Unique in its subtask. A part with no name of its own gets one from its keyword."""
    when: Expression | None = field(default=None, kw_only=True)


@frozen
class Frame(Step):
    """A `collect`, or an `offer` with its one slot."""

    slots: tuple[str, ...]
    offer: bool = False
    until_filled: bool = False
    """As written, or else true if a go-ahead covers every slot."""
    styles: tuple[str, ...] = ("plain",)
    tuning: Tuning = Tuning()
    searched: bool = False
    """Its values only feed a search, whose offer says them, and it is not written `until confirmed`."""


@frozen
class Do(Step):
    subtask: str


@frozen
class Query(Step):
    table: str
    by: tuple[str, ...]


@frozen
class Look(Step):
    """A hook with no side effect."""

    function: str


@frozen
class SetSlot(Step):
    """The slot is one that the task collects, and no secret."""

    slot: str
    value: Expression


@frozen
class Confirm(Step):
    text: Template


@frozen
class Call(Step):
    function: str
    asks: bool = True
    """Whether it needs a go-ahead of its own: not after a `confirm`, nor `without asking`."""


@frozen
class Say(Step):
    text: Template


class Finish(Step):
    """Ends the whole task, even from a subtask of it."""


class Stop(Step):
    """Ends the conversation."""


class HandOver(Step):
    """Ends the bot's part in the conversation."""


class Suggest(Step):
    """Takes requests for devices."""


Part = Frame | Do | Query | Look | SetSlot | Confirm | Call | Say | Finish | Stop | HandOver | Suggest


@frozen
class Subtask(Located):
    name: str
    parts: tuple[Part, ...]
    any_order: bool = False
    triggers: tuple[str, ...] = ()
    """The phrases after `on`."""
    on_gave_up: bool = False
    tuning: Tuning = Tuning()
    on_not_understood: bool = False

    @property
    def is_task(self) -> bool:
        """Whether it has an `on` line."""
        return bool(self.triggers) or self.on_gave_up or self.on_not_understood
