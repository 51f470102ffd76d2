"""What the engine can observe: each thing's name, its values, and where it may be used."""

import enum
import math
from collections.abc import Mapping

from attrs import Factory, frozen

from dlgkit_dsl.checking.literals import Kind, Levels
from dlgkit_dsl.model.expressions import Observable, Signal
from dlgkit_dsl.model.types import NumberType, YesNoType

STATUSES = ("empty", "low", "medium", "high", "confirmed")
COUNTED = (*STATUSES, "pending")

OF_ANY_STATE = {"retries": Signal.RETRIES, "trouble": Signal.TROUBLE, "volunteered": Signal.VOLUNTEERED}
OF_A_FRAME = {"slots": Signal.SLOTS, "focus": Signal.FOCUS, "presented": Signal.PRESENTED}
OF_A_STEP = {
    "done": Signal.DONE,
    "illegal": Signal.ILLEGAL,
    "stalled": Signal.STALLED,
    "repeated": Signal.REPEATED,
    "read": Signal.READ,
    "wrong": Signal.WRONG,
    "gave_up": Signal.GAVE_UP,
}
SIGNALS = OF_ANY_STATE | OF_A_FRAME | OF_A_STEP
RESERVED = (*OF_ANY_STATE, *OF_A_FRAME, "nothing")
"""No slot may be called so."""

_NEEDS_FRAME = (*OF_A_FRAME.values(), Signal.COUNT, Signal.FOCUS_STATUS)

_KINDS: dict[Signal, Kind] = {
    Signal.SLOT_STATUS: Levels(STATUSES),
    Signal.FOCUS_STATUS: Levels(STATUSES),
    Signal.SUBTASK: Levels(("unfilled", "filled", "done")),
    Signal.PART: Levels(("waiting", "done")),
    Signal.TABLE: Levels(("stale", "none", "few", "many")),
    Signal.RETRIES: NumberType(0, 4, whole=True),
    Signal.TROUBLE: NumberType(0, 2, whole=True),
    Signal.COUNT: NumberType(0, math.inf, whole=True),
    Signal.READ: NumberType(0, math.inf, whole=True),
    Signal.WRONG: NumberType(0, math.inf, whole=True),
}


class Use(enum.Enum):
    VALUES = "a `check`, a slot's `when` or an `expect`"
    PROMPT = "a prompt"
    STATE = "`observe`, a rule or a part's `when`"
    REWARD = "a reward"


@frozen
class Scope:
    """Where an expression stands."""

    use: Use
    frame: tuple[str, ...] | None = None
    """The slots of the frame that it is in. A reward outside any frame may apply in all."""
    parts: Mapping[str, Observable] = Factory(dict)
    """What the names of this subtask's parts stand for."""

    def refusal(self, signal: Signal) -> str | None:
        """Why that cannot be observed here."""
        if self.use in (Use.VALUES, Use.PROMPT):
            return f"cannot be used in {self.use.value}, where only values count"
        if signal in OF_A_STEP.values() and self.use is not Use.REWARD:
            return "describes the step just taken, so only a reward can use it"
        if signal is Signal.SLOTS:
            return "can only stand by itself in a frame's `observe`"
        if signal in _NEEDS_FRAME and self.frame is None and self.use is not Use.REWARD:
            return "is only known inside a frame, on the lines under a `collect` or an `offer`"
        return None


def kind_of(signal: Signal, frame: tuple[str, ...]) -> Kind:
    return Levels(frame) if signal is Signal.FOCUS else _KINDS.get(signal, YesNoType())
