"""What the engine asks of a conversation, by name rather than by number."""

import enum

from attrs import frozen

from dlgkit_dsl.model.subtasks import Part


class MoveKind(enum.Enum):
    """The frame's acts that a user hears, then the parts that reach outside, then the two endings."""

    ASK = "ask"
    REASK = "reask"
    ECHO = "echo"
    ECHO_ALL = "echo_all"
    CONFIRM = "confirm"
    CONFIRM_ALL = "confirm_all"
    PRESENT = "present"
    WHICH = "which"
    GO_AHEAD = "go_ahead"
    SAY = "say"
    QUERY = "query"
    CALL = "call"
    SUGGEST = "suggest"
    STOP = "stop"
    DONE = "done"
    STUCK = "stuck"


@frozen
class Move:
    kind: MoveKind
    subtask: str
    part: Part | None = None
    """The frame or other part at work. A go-ahead's is its `confirm`, or the `call` that needs it."""
    style: str = "plain"
    asking: str | None = None
    reading: tuple[str, ...] = ()
    """The slots read back; for `which`, those that were."""


@frozen
class Option:
    action: str
    value: float | None
    """What the policy expects of it; None if training never tried it here."""
    verdict: str = ""
    """Why it was not free to choose: illegal, or the rule that forbade or forced it."""


@frozen
class Decision:
    """Why one SMDP chose what it did."""

    smdp: str
    observed: dict[str, str]
    options: tuple[Option, ...]
    chosen: str
    by_fallback: bool = False
