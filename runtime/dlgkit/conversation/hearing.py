"""From what the caller sent to an `Understanding` that the conversation can rely on."""

import datetime as dt
from collections.abc import Iterable

from attrs import evolve

from dlgkit.conversation.errors import LineTooLong, UnknownSlot
from dlgkit.conversation.resources import BotResources
from dlgkit.conversation.state import Asks, State
from dlgkit.conversation.validity import fits
from dlgkit.nlu.understanding import DialogueContext, Understanding
from dlgkit_dsl.model.types import Row, RowType, Value

MAX_LINE = 10_000
NOTHING = Understanding()


def listen(resources: BotResources, line: str, context: DialogueContext) -> Understanding:
    if not isinstance(line, str):
        raise TypeError(f"Expected text or an Understanding, not {type(line).__name__}.")
    if len(line) > MAX_LINE:
        raise LineTooLong(f"That line is over the limit of {MAX_LINE:,} characters.")
    heard = resources.nlu.understand(line, context)
    if heard == NOTHING and any(resources.spec.slots[slot].secret for slot in context.asking):
        return _instead_of_secret(resources, line, context)
    return heard


def _instead_of_secret(resources: BotResources, line: str, context: DialogueContext) -> Understanding:
    """The line may be a mistyped secret, so it gives no values. But "no wait, 60" is an objection."""
    heard = resources.nlu.understand(line, evolve(context, asking=(), yes_no=True))
    corrects = bool(heard.values) and " " in line.strip() and any(map(str.isalpha, line))
    objects = heard.answer is False or heard.named or heard.rejected or corrects
    return Understanding(answer=False if objects else None, tasks=heard.tasks)


def context_of(resources: BotResources, state: State, now: dt.datetime) -> DialogueContext:
    question, task = state.question, state.task
    found = _rows_found(resources, state)
    return DialogueContext(
        now,
        asking=(question.asking,) if question.asking else (),
        reading=question.reading,
        held=state.values,
        slots=frozenset(task.slots) if task else None,
        offered={question.asking: question.rows} if question.asking and question.rows else {},
        found=found,
        yes_no=question.wants_yes_or_no,
        changing=question.kind is Asks.CHANGE,
        settling=question.ambiguity,
        discussed=question.discussed,
    )


def vet(resources: BotResources, state: State, heard: Understanding, now: dt.datetime) -> Understanding:
    """Hold another recogniser's values to the rules that our own listener follows."""
    require_slots(resources, [*heard.values, *heard.rejected, *heard.named, *heard.invalid])
    if strangers := [task for task in heard.tasks if task not in resources.tasks]:
        raise UnknownSlot(
            f"{resources.spec.name} has no task {strangers[0]}. Its tasks are: {', '.join(resources.tasks)}."
        )
    found = _rows_found(resources, state)

    def acceptable(name: str, value: Value) -> bool:
        slot = resources.spec.slots[name]
        if isinstance(slot.type, RowType):
            return value in found.get(name, ())
        return fits(slot, value, now.date()) and (not slot.secret or name == state.question.asking)

    values = {name: value for name, value in heard.values.items() if acceptable(name, value)}
    return evolve(
        heard, values=values, invalid=(*heard.invalid, *(n for n in heard.values if n not in values))
    )


def require_slots(resources: BotResources, names: Iterable[str]) -> None:
    if strangers := [name for name in names if name not in resources.spec.slots]:
        raise UnknownSlot(
            f"{resources.spec.name} has no slot {strangers[0]}. "
            f"Its slots are: {', '.join(resources.spec.slots)}."
        )


def _rows_found(resources: BotResources, state: State) -> dict[str, list[Row]]:
    task = state.task
    if task is None or not task.searches:
        return {}
    types = {name: resources.spec.slots[name].type for name in task.slots}
    return {name: task.rows(kind.table) for name, kind in types.items() if isinstance(kind, RowType)}
