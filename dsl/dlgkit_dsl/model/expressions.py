"""Conditions, reward amounts and templates, with every name resolved."""

import datetime as dt
import enum
from typing import Literal

from attrs import frozen

from dlgkit_dsl.model.source import Located
from dlgkit_dsl.model.types import Indifference


class Signal(enum.Enum):
    """What the engine can tell about a dialogue without knowing any value."""

    SLOT_STATUS = enum.auto()
    FOCUS_STATUS = enum.auto()
    SLOTS = enum.auto()
    FOCUS = enum.auto()
    COUNT = enum.auto()
    SUBTASK = enum.auto()
    PART = enum.auto()
    TABLE = enum.auto()
    PRESENTED = enum.auto()
    RETRIES = enum.auto()
    TROUBLE = enum.auto()
    VOLUNTEERED = enum.auto()
    # The rest describe the step just taken, so only rewards see them.
    DONE = enum.auto()
    ILLEGAL = enum.auto()
    STALLED = enum.auto()
    REPEATED = enum.auto()
    READ = enum.auto()
    WRONG = enum.auto()
    GAVE_UP = enum.auto()


STATUSES = ("empty", "low", "medium", "high", "confirmed")
COUNTED = (*STATUSES, "pending")
"""What `count(...)` takes."""

LEVELS = {
    Signal.SLOT_STATUS: STATUSES,
    Signal.FOCUS_STATUS: STATUSES,
    Signal.SUBTASK: ("unfilled", "filled", "done"),
    Signal.PART: ("waiting", "done"),
    Signal.TABLE: ("stale", "none", "few", "many"),
}
"""The names of a signal's values, from the least to the most. The engine knows each by its position."""


@frozen
class Observable(Located):
    signal: Signal
    subject: str = ""
    """The slot, subtask, part or table meant; for a count, a status or `pending`."""


@frozen
class Constant(Located):
    value: str | int | float | bool | dt.date | dt.time | Indifference | None
    """None is `nothing`. A list's value, or an observable's (`low`, `done`, `few`), is its name."""


@frozen
class SlotValue(Located):
    slot: str
    column: str | None = None


@frozen
class HookResult(Located):
    """A value from outside the dialogue. The channel and the clock are read as if they were hooks."""

    function: str
    key: str

    @property
    def is_context(self) -> bool:
        """Whether it is there from the start, with no `look` or `call` to wait for."""
        return self.function in (METADATA, CLOCK)


METADATA, CLOCK = "$metadata", "$clock"
"""Where `metadata.KEY` and `today` stand among the hooks' results. No function can be called so."""
TODAY = HookResult(CLOCK, "today")


@frozen
class Comparison(Located):
    """`a is not b` is held as the negation of `a is b`."""

    operator: Literal["is", "<", "<=", ">", ">="]
    left: "Expression"
    right: "Expression"


@frozen
class Arithmetic(Located):
    operator: Literal["+", "-", "*", "/"]
    left: "Expression"
    right: "Expression"


@frozen
class Logic(Located):
    operator: Literal["and", "or"]
    operands: tuple["Expression", ...]


@frozen
class Not(Located):
    """Also what `unless` becomes."""

    operand: "Expression"


Expression = Observable | Constant | SlotValue | HookResult | Comparison | Arithmetic | Logic | Not


@frozen
class Template(Located):
    """A prompt, split once at its braces, so that nothing put into it is ever read as a template."""

    pieces: tuple[str | SlotValue | HookResult, ...]

    @property
    def slots(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(piece.slot for piece in self.pieces if isinstance(piece, SlotValue)))

    @property
    def fixed_text(self) -> str:
        """What the author wrote around the braces."""
        return " ".join(piece for piece in self.pieces if isinstance(piece, str))
