"""What a caller sees of a conversation."""

import copy
import datetime as dt

from attrs import Factory, field, frozen

from dlgkit.conversation.resources import BotResources
from dlgkit.conversation.secrets import MASK
from dlgkit.conversation.state import State
from dlgkit.hierarchy import Status
from dlgkit.nlg.acts import Asks
from dlgkit_dsl.model.types import Value


@frozen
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


def reply_of(resources: BotResources, state: State, now: dt.datetime) -> Reply:
    question = state.question
    slot = resources.spec.slots[question.asking] if question.asking else None
    return Reply(
        resources.nlg.render(state.statements, question, now),
        asking=(slot.name,) if slot else (),
        reading=copied(question.reading),
        secret=slot is not None and slot.secret,
        choices=resources.nlg.choices(question, now),
        kind=question.kind.value,
    )


def view_of(resources: BotResources, state: State, now: dt.datetime) -> View:
    task, decision, values = state.task, state.question.decision, state.values
    slots = []
    for name in task.slots if task else state.kept:
        slot, text = resources.spec.slots[name], ""
        if name in values:
            text = MASK if slot.secret else resources.nlg.wording.show(slot, values[name], now)
        status = task.run.status(name) if task else Status.CONFIRMED
        slots.append(SlotView(name, slot.label, text, status.name.lower()))
    running = task.name if task else None
    if decision is None:
        return View(running, running, None, tuple(slots))
    return View(running, decision.subtask, decision.style, tuple(slots))


def copied(values: dict[str, Value]) -> dict[str, Value]:
    """Lists and rows are ours, and a table's rows are every conversation's."""
    return {slot: copy.copy(value) for slot, value in values.items()}
