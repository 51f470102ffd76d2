"""What one utterance says, and the context that it was said in."""

import datetime as dt
import enum
from collections.abc import Mapping, Sequence

from attrs import Factory, define, field, frozen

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
class Edit:
    """A change to items that are already in an order."""

    places: tuple[int, ...] = ()
    """Which items, from 0."""
    unclear: bool = False
    """Only one of them is meant, so the user must be asked."""
    units: float | None = None
    """How many of an item's units are meant, if not all."""
    removes: bool = False
    repeats: float = 0
    """How many more of the same."""
    becomes: str | None = None
    """Another kind of item."""
    count: float | None = None
    values: Mapping[str, Value] = Factory(dict)
    """For a `many` slot, those to add."""
    rejected: tuple[str, ...] = ()
    replaced: tuple[str, ...] = ()
    """Slots that are emptied first."""


@frozen
class OrderTalk:
    """What an utterance says of an order, besides the items that it adds."""

    slot: str
    edits: tuple[Edit, ...] = ()
    chosen: tuple[int, ...] = ()
    """The places of the items picked, when the bot asked which was meant."""
    spared: tuple[int, ...] = ()
    """The places of those that are to be left as they are, at the same question."""
    unknown: tuple[str, ...] = ()
    """The user's words for things that are not on the menu."""
    absent: tuple[str, ...] = ()
    """Their words for things that are not in the order."""
    listing: tuple[str, ...] = ()
    """The slots whose values they ask to hear. The order's own stands for its kinds of item."""
    recap: bool = False
    enough: bool = False
    undo: bool = False


@define
class Draft:
    """An order as it stands, with its unfinished items."""

    items: list[Row] = Factory(list)
    latest: list[int] = Factory(list)
    """The places of those last spoken of, which is what "it" means."""
    focus: int | None = None
    """The place of the one that the bot is asking about."""
    is_closed: bool = False
    """The user has had enough, and has changed nothing since the order was last opened."""
    choosing: tuple[int, ...] = ()
    """The places of those that the bot asked the user to pick from."""
    is_removing: bool = False
    """The one that they pick is to be taken off."""
    previous: list[Row] | None = None
    """The items before the latest change, if that can still be undone."""


@frozen(slots=False)  # One is built on every turn, and attrs fills a dict faster than frozen slots.
class Understanding:
    """A caller with their own recogniser needs only the first three fields."""

    values: Mapping[str, Value] = Factory(dict)
    """Slot to value. For a `many` slot, the items that this utterance adds."""
    answer: bool | None = None
    """Yes, no or neither, to a read-back or a go-ahead."""
    confidence: Mapping[str, float] = Factory(dict)
    """From 0 to 1: low under 0.5, medium under 0.8, else high. A value without one is high."""
    rivals: Mapping[str, Sequence[tuple[Value, float]]] = field(factory=dict, kw_only=True)
    """For a slot in `values`, what else it may have been, with probabilities. They add up over turns."""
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
    order: OrderTalk | None = field(default=None, kw_only=True)
    picked: int | None = field(default=None, kw_only=True)
    """Which of the context's `options` the user picked by its place, from 0."""


NOTHING = Understanding()


@frozen(slots=False)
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
    proposed: str = ""
    """The author's words in a go-ahead, whose verb a yes may repeat: "yes, freeze it"."""
    retrying: bool = False
    """The last line gave a secret, and the bot is asking for it again."""
    changing: bool = False
    """The bot asked what to change, so a slot's label is an answer."""
    settling: Ambiguity | None = None
    """The bot asked which of these was meant. The one picked comes back in `values`."""
    options: int = 0
    """How many options of a numbered or spoken list are on show, other than rows."""
    drafts: Mapping[str, Draft] = Factory(dict)
    """The running task's orders, by their slots."""
    task: str | None = None
    """The running task."""
    just_guessed: bool = False
    """The bot has just started that task on a guess, so a bare "no" is about the guess."""
    choosing: tuple[str, ...] = ()
    """The tasks that the bot has just asked about."""
