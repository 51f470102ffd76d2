"""What passes between a conversation and the engine, by name: a user's turn in, and a move out."""

import enum

from attrs import Factory, define, frozen

from dlgkit.engine import codes as c
from dlgkit_dsl.model.subtasks import Part


class Status(enum.IntEnum):
    EMPTY = c.EMPTY
    LOW = c.LOW
    MEDIUM = c.MEDIUM
    HIGH = c.HIGH
    CONFIRMED = c.CONFIRMED


class Verdict(enum.IntEnum):
    """What a user's turn says of the latest move."""

    NONE = c.NO_VERDICT
    YES = c.YES
    NO = c.NO
    """A bare no, which does not say what is wrong."""
    VOUCH = c.VOUCH
    """The slots read back are right, but this is not plain enough to stand in for a go-ahead."""
    WITHDRAW = c.WITHDRAW
    """Takes back a bare no."""
    OBJECT = c.OBJECT
    """Takes back a go-ahead already given."""


@define
class UserTurn:
    """All that the engine is told of a turn. A slot that is named twice is filled, or else emptied."""

    filled: dict[str, Status] = Factory(dict)
    emptied: list[str] = Factory(list)
    """To be asked for again, even if optional."""
    skipped: list[str] = Factory(list)
    """Optional slots that leave their frames."""
    verdict: Verdict = Verdict.NONE
    failed: bool = False
    """The turn got nowhere."""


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
    LOOK = "look"
    SET = "set"
    CALL = "call"
    SUGGEST = "suggest"
    FINISH = "finish"
    STOP = "stop"
    HAND_OVER = "hand_over"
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
