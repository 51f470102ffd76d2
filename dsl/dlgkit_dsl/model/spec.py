"""A whole spec, checked: every name in it refers to something."""

import datetime as dt
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from attrs import Factory, field, frozen

from dlgkit_dsl.model.expressions import Constant, Expression, Template
from dlgkit_dsl.model.source import Located
from dlgkit_dsl.model.subtasks import Do, Frame, HandOver, Part, RewardClause, Stop, Subtask
from dlgkit_dsl.model.types import ANY, Item, Row, SlotType, Value, item_task

if TYPE_CHECKING:  # Only a spec with devices pays to import it.
    from dlgkit_dsl.domain.model import DomainModel


@frozen
class Slot(Located):
    name: str
    type: SlotType
    label: str
    """What the slot is called; by default its name, with spaces for underscores."""
    row_label: Template | None = None
    asks: tuple[Template, ...] = ()
    cues: tuple[str, ...] = ()
    example: str | None = None
    default: Constant | None = None
    allow_any: bool = False
    when: Expression | None = None
    keep: bool = False
    secret: bool = False
    unwanted: bool = False
    """Whether it takes the values that the user turns down."""

    @property
    def default_value(self) -> Value | None:
        value = self.default.value if self.default else None
        return self.type.from_constant(value) if value is not None and value is not ANY else value

    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        """Whether the slot may hold a value. Without `today`, any date will do."""
        return self.allow_any if value is ANY else self.type.accepts(value, today)


@frozen
class Table(Located):
    name: str
    columns: tuple[str, ...]
    rows: tuple[Row, ...] = field(repr=False)
    function: str | None = None
    """The hook that gives live rows, in which case `rows` only train."""
    tell: tuple[str, ...] = ()
    """The columns that users may ask about, as the author listed them."""


@frozen
class Faq:
    """A question that is answered at any time. The answer is plain text, and no template."""

    answer: str
    questions: tuple[str, ...]
    """Its wordings, in the order of the file."""

    @property
    def name(self) -> str:
        """What it is called among the tasks that a line may ask for."""
        return f"faq:{self.questions[0]}"


@frozen
class Check(Located):
    condition: Expression
    message: Template


@frozen
class Language:
    """A human language, with the spec's own `phrase` and `words` merged in."""

    name: str
    phrases: Mapping[str, str]
    words: Mapping[str, tuple[str, ...]]


@frozen
class User(Located):
    """A kind of simulated user. Only the rates that the author wrote are here."""

    name: str
    share: float = 1.0
    informative: bool = True
    rates: Mapping[str, float] = Factory(dict)
    rates_by_style: Mapping[str, Mapping[str, float]] = Factory(dict)


@frozen
class UserLine(Located):
    text: str


@frozen
class Expectation(Located):
    kind: Literal["holds", "asked", "reading", "said", "called"]
    subjects: tuple[str, ...] = ()
    """The slots, the text or the function."""
    condition: Expression | None = None
    negated: bool = False


@frozen
class Script(Located):
    """A `test` block."""

    title: str
    steps: tuple[UserLine | Expectation, ...]
    metadata: Mapping[str, object] = Factory(dict)


@frozen
class Spec:
    name: str
    path: Path
    language: Language
    slots: Mapping[str, Slot]
    subtasks: Mapping[str, Subtask]
    roots: tuple[str, ...]
    """The subtasks that a conversation can start: the main one, or else every task."""
    main: str | None
    """The subtask that the conversation is. None where the bot asks what the user wants."""
    styles: Mapping[str, str]
    """Name to template, the built-in ones included."""
    tables: Mapping[str, Table] = Factory(dict)
    checks: tuple[Check, ...] = ()
    rewards: tuple[RewardClause, ...] = ()
    users: tuple[User, ...] = ()
    scripts: tuple[Script, ...] = ()
    patience: int = 3
    hooks: Path | None = None
    domain: "DomainModel | None" = None
    region: str | None = None
    """A country's two capital letters, from ISO 3166."""
    timezone: str | None = None
    """A key that `zoneinfo` knows."""
    model: str | Path | None = None
    """The sentence encoder: a folder, or else a name on Hugging Face."""
    faqs: tuple[Faq, ...] = ()
    items: Mapping[str, Item] = Factory(dict)

    def ends_the_conversation(self, name: str) -> bool:
        """Whether a task may. An faq's question, which is no subtask, never does."""
        return name in self.subtasks and any(isinstance(it, Stop | HandOver) for it in self.parts_under(name))

    def parts_under(self, subtask: str) -> Iterator[Part]:
        """Every part of a subtask and of its descendants, in the order written."""
        for part in self.subtasks[subtask].parts:
            yield part
            if isinstance(part, Do):
                yield from self.parts_under(part.subtask)

    def offered_table(self, part: Part | None) -> str | None:
        return self.slots[part.slots[0]].type.table if isinstance(part, Frame) else None

    def defaults_of(self, slots: Iterable[str]) -> dict[str, Value]:
        return {name: value for name in slots if (value := self.slots[name].default_value) is not None}

    def slots_only_in_items(self) -> frozenset[str]:
        """Those that none of the author's own frames collects."""
        of_items = {item_task(kind) for kind in self.items}
        authors = (slot for root in self.roots if root not in of_items for slot in self.slots_under(root))
        return frozenset(slot for item in self.items.values() for slot in item.slots).difference(authors)

    def slots_under(self, subtask: str) -> tuple[str, ...]:
        frames = (part for part in self.parts_under(subtask) if isinstance(part, Frame))
        return tuple(dict.fromkeys(slot for frame in frames for slot in frame.slots))
