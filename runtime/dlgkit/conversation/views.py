"""What a caller sees of a conversation."""

import copy
import datetime as dt
from collections.abc import Callable
from functools import cached_property, partial

from attrs import Factory, field, frozen

from dlgkit.conversation.resources import BotResources
from dlgkit.conversation.secrets import MASK
from dlgkit.conversation.state import State
from dlgkit.hierarchy import Status
from dlgkit.nlg.acts import Asks, Offer
from dlgkit_dsl.model.types import Value


@frozen(slots=False)
class Reply:
    text: str
    """All that the bot says this turn."""
    asking: tuple[str, ...] = ()
    reading: dict[str, Value] = Factory(dict)
    """The values read back. With nothing asked, this is a yes/no question."""
    secret: bool = False
    """Whether to mask what the user types next."""
    choices: tuple[str, ...] = field(default=(), repr=False)
    """Lines that would answer the question, where there is a closed set of them."""
    kind: str = Asks.NOTHING.value
    """What sort of question it ends in, such as "slot", "read_back" or "go_ahead"."""
    _speak: Callable[[], str] | None = field(default=None, kw_only=True, eq=False, repr=False)
    _hint: Callable[[], tuple[str, ...]] = field(default=tuple, kw_only=True, eq=False, repr=False)

    @cached_property
    def speech(self) -> str:
        """The reply as it should be spoken."""
        return self._speak() if self._speak else self.text

    @cached_property
    def hints(self) -> tuple[str, ...]:
        """Phrases that the user may say next, the likeliest first, to bias a recogniser."""
        return self._hint()

    def __reduce__(self) -> tuple[object, ...]:
        """A copy, as for another process, takes its words and leaves the bot."""
        plain = (self.text, self.asking, self.reading, self.secret, self.choices, self.kind)
        return partial(Reply, speak=partial(str, self.speech), hint=partial(tuple, self.hints)), plain


@frozen
class SlotView:
    name: str
    label: str
    text: str
    status: str


@frozen
class View:
    task: str | None
    subtask: str | None
    style: str | None
    slots: tuple[SlotView, ...]


@frozen
class Card:
    """A row on offer."""

    title: str
    details: tuple[tuple[str, str], ...]
    """Each other column that users may be told of, with its cell."""


def reply_of(resources: BotResources, state: State, now: dt.datetime) -> Reply:
    statements, question = state.statements, state.question
    slots = state.task.slots if state.task else None
    slot = resources.spec.slots[question.asking] if question.asking else None
    return Reply(
        resources.nlg.render(statements, question, now),
        asking=(slot.name,) if slot else (),
        reading=copied(question.reading),
        secret=slot is not None and slot.secret,
        choices=resources.nlg.choices(question, now),
        kind=question.kind.value,
        speak=lambda: resources.nlg.speaker.speak(statements, question, now),
        hint=lambda: resources.nlg.hints.phrases(question, slots, now),
    )


def view_of(resources: BotResources, state: State, now: dt.datetime) -> View:
    task, decision, values = state.task, state.question.decision, state.all_values
    slots = []
    for name in task.slots if task else state.kept:
        slot, text = resources.spec.slots[name], ""
        if name in values:
            text = MASK if slot.secret else resources.nlg.wording.show(slot, values[name], now)
        status = task.run.status(name) if task else Status.CONFIRMED
        slots.append(SlotView(name, slot.label, text, status.name.lower()))
    if task and task.item:
        slots += view_of(resources, State(tasks=[task.item]), now).slots
    running = task.name if task else None
    if decision is None:
        return View(running, running, None, tuple(slots))
    return View(running, decision.subtask, decision.style, tuple(slots))


def cards_of(resources: BotResources, state: State, now: dt.datetime) -> tuple[Card, ...]:
    offer, wording = state.question, resources.nlg.wording
    if not (isinstance(offer, Offer) and offer.asking):
        return ()
    from dlgkit.slot_types.rows import label_columns

    slot = resources.spec.slots[offer.asking]
    in_title = label_columns(slot, offer.options)
    columns = [column for column in resources.told_columns[slot.name] if column not in in_title]
    cards = []
    for row in offer.options:
        known = [column for column in columns if row.get(column) not in (None, "")]
        details = tuple((column.replace("_", " "), wording.cell(row[column], now)) for column in known)
        cards.append(Card(wording.row(slot, row, now), details))
    return tuple(cards)


def copied(values: dict[str, Value]) -> dict[str, Value]:
    """Lists and rows are ours, and a table's rows are every conversation's."""
    return {
        slot: copy.deepcopy(value) if isinstance(value, list) else copy.copy(value)
        for slot, value in values.items()
    }
