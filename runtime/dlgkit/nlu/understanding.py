"""What one utterance says, and the context that it was said in."""

import datetime as dt
import enum
from collections.abc import Mapping, Sequence

from attrs import Factory, field, frozen

from dlgkit_dsl.model.types import Row, Value

READ_IN_PART = "in part: "
"""Opens the fault of a value with a neighbour that alters it. The words follow: "in part: half of 80"."""


class Command(enum.Enum):
    """Each one's value is the name of its word list."""

    CANCEL = "cancel"
    RESTART = "restart"
    REPEAT = "repeat"
    HELP = "help"
    SKIP = "skip"
    MORE = "more"
    GOODBYE = "goodbye"
    GREETING = "greeting"
    THANKS = "thanks"
    WAIT = "wait"


@frozen
class Ambiguity:
    """Words that could be any of several (slot, value) pairs, so the user must be asked."""

    text: str
    options: tuple[tuple[str, Value], ...]


@frozen
class RowQuestion:
    """A question about offered rows: "what's the address of the second?"."""

    columns: tuple[str, ...]
    """Empty for "tell me more about it"."""
    row: Row | None = None
    """None if the utterance picks out no row."""


@frozen
class Understanding:
    """A caller with their own recogniser needs only the first three fields."""

    values: Mapping[str, Value] = Factory(dict)
    """Slot to value. For a `many` slot, the items that this utterance adds."""
    answer: bool | None = None
    """Yes, no or neither, to a read-back or a go-ahead."""
    confidence: Mapping[str, float] = Factory(dict)
    """From 0 to 1: low under 0.5, medium under 0.8, else high. A value without one is high."""
    hedged: bool = field(default=False, kw_only=True)
    """The yes came with a reservation, so it is no go-ahead."""
    command: Command | None = field(default=None, kw_only=True)
    tasks: tuple[str, ...] = field(default=(), kw_only=True)
    """The task that the utterance asks for, or several that tie. An faq is "faq:" and its first wording."""
    guessed: bool = field(default=False, kw_only=True)
    """The task is a guess, so the bot names it and "no" undoes it. It asks first if it could not undo it."""
    doubtful: bool = field(default=False, kw_only=True)
    """The guess is too weak to act on, so the bot asks whether that was meant."""
    instead: bool = field(default=False, kw_only=True)
    """The task is wanted in place of the running one."""
    called_off: tuple[str, ...] = field(default=(), kw_only=True)
    """Tasks that the user gives up by name: "cancel the refund"."""
    then: tuple["Understanding", ...] = field(default=(), kw_only=True)
    """Further requests in the same utterance, each with its task and its values."""
    rejected: Mapping[str, tuple[Value, ...]] = field(factory=dict, kw_only=True)
    """Values that the user turned down ("not Monday"), and items that they took off a list."""
    replaced: tuple[str, ...] = field(default=(), kw_only=True)
    """The `many` slots whose items in `values` are the whole list ("just towels")."""
    invalid: tuple[str, ...] = field(default=(), kw_only=True)
    """Slots that were given a value of the right kind but outside their range."""
    faults: Mapping[str, str] = field(factory=dict, kw_only=True)
    """For an invalid slot, what was wrong if not its range, such as the code of another currency."""
    named: tuple[str, ...] = field(default=(), kw_only=True)
    """Slots that the user wants to change, without saying to what ("the day is wrong")."""
    ambiguities: tuple[Ambiguity, ...] = field(default=(), kw_only=True)
    question: RowQuestion | None = field(default=None, kw_only=True)
    picked: int | None = field(default=None, kw_only=True)
    """Which of the context's `options` the user picked by its place, from 0."""


@frozen
class DialogueContext:
    now: dt.datetime
    asking: tuple[str, ...] = ()
    reading: Mapping[str, Value] = Factory(dict)
    held: Mapping[str, Value] = Factory(dict)
    """The values that the task has so far."""
    slots: frozenset[str] | None = None
    """The slots that may be filled; None for all."""
    offered: Mapping[str, Sequence[Row]] = Factory(dict)
    """For each `row of` slot, the rows now on show, in order."""
    found: Mapping[str, Sequence[Row]] = Factory(dict)
    """For each `row of` slot, every row of the query: one can be picked by name while off show."""
    discussed: Row | None = None
    """The row on show that the bot has just told of, so that "that one" means it."""
    yes_no: bool = False
    """The bot asked a yes/no question, even if it read no value back."""
    changing: bool = False
    """The bot asked what to change, so a slot's label is an answer."""
    settling: Ambiguity | None = None
    """The bot asked which of these was meant. The one picked comes back in `values`."""
    options: int = 0
    """How many options of a numbered or spoken list are on show, other than rows."""
    task: str | None = None
    """The running task."""
    just_guessed: bool = False
    """The bot has just started that task on a guess, so a bare "no" is about the guess."""
    choosing: tuple[str, ...] = ()
    """The tasks that the bot has just asked about."""
