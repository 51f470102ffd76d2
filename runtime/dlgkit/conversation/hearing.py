"""From an event to an `Understanding` that the tracker can rely on. Nothing after this reads text."""

import datetime as dt
from collections.abc import Iterable

from attrs import evolve

from dlgkit.conversation.errors import LineTooLong, UnknownSlot
from dlgkit.conversation.resources import BotResources
from dlgkit.conversation.state import State, Turn
from dlgkit.nlg.acts import AskChange, AskMeaning, Asks, Offer, Pick
from dlgkit.nlu.understanding import DialogueContext, Understanding
from dlgkit.nlu.utterance import Utterance
from dlgkit_dsl.model.types import Row, Value

Event = str | Understanding
"""A typed line, or what the caller's own recogniser made of one."""

MAX_LINE = 10_000
NOTHING = Understanding()


def understand(turn: Turn, event: Event) -> Understanding:
    """What the line says to any devices is left on the turn, as its `request`."""
    resources = turn.resources
    if isinstance(event, Understanding):
        utterance, heard = None, _vetted(turn, event)
    else:
        utterance = read(resources, event)
        heard = listen(resources, utterance, context_of(resources, turn.state, turn.now))
    if resources.domain:
        from dlgkit.conversation.devices import hearing as devices

        turn.request = devices.understand(turn, utterance, heard)
    return heard


def read(resources: BotResources, line: str) -> Utterance:
    if not isinstance(line, str):
        raise TypeError(f"Expected text or an Understanding, not {type(line).__name__}.")
    if len(line) > MAX_LINE:
        raise LineTooLong(f"That line is over the limit of {MAX_LINE:,} characters.")
    return resources.nlu.read(line)


def listen(resources: BotResources, line: Utterance, context: DialogueContext) -> Understanding:
    heard = resources.nlu.understand(line, context)
    if any(resources.spec.slots[slot].secret for slot in context.asking) and heard == NOTHING:
        return _instead_of_secret(resources, line, context)
    return heard


def context_of(resources: BotResources, state: State, now: dt.datetime) -> DialogueContext:
    question, task = state.question, state.task
    offer = question if isinstance(question, Offer) else None
    of_devices = question.kind is Asks.REQUEST
    return DialogueContext(
        now,
        asking=(question.asking,) if question.asking else (),
        reading={} if of_devices else question.reading,
        held=state.values,
        slots=frozenset(task.slots) if task else None,
        offered={offer.asking: offer.options} if offer and offer.asking else {},
        found=_rows_found(resources, state),
        discussed=offer.discussed if offer else None,
        yes_no=question.wants_yes_or_no,
        changing=isinstance(question, AskChange),
        settling=question.ambiguity if isinstance(question, AskMeaning) else None,
        options=question.start + len(question.options) if of_devices and isinstance(question, Pick) else 0,
    )


def require_slots(resources: BotResources, names: Iterable[str]) -> None:
    spec = resources.spec
    if strangers := [name for name in names if name not in spec.slots]:
        raise UnknownSlot(f"{spec.name} has no slot {strangers[0]}. Its slots are: {', '.join(spec.slots)}.")


def _instead_of_secret(resources: BotResources, line: Utterance, context: DialogueContext) -> Understanding:
    """The line may be a mistyped secret, so it gives no values. But "no wait, 60" is an objection."""
    heard = resources.nlu.understand(line, evolve(context, asking=(), yes_no=True))
    corrects = bool(heard.values) and " " in line.text.strip() and any(map(str.isalpha, line.text))
    objects = heard.answer is False or heard.named or heard.rejected or corrects
    return Understanding(answer=False if objects else None, tasks=heard.tasks)


def _vetted(turn: Turn, heard: Understanding) -> Understanding:
    """Hold another recogniser's values to the rules that our own NLU follows."""
    resources, spec = turn.resources, turn.resources.spec
    require_slots(resources, [*heard.values, *heard.rejected, *heard.named, *heard.invalid])
    if strangers := [task for task in heard.tasks if task not in resources.tasks]:
        tasks = ", ".join(resources.tasks)
        raise UnknownSlot(f"{spec.name} has no task {strangers[0]}. Its tasks are: {tasks}.")
    found = _rows_found(resources, turn.state)

    def acceptable(name: str, value: Value) -> bool:
        slot = spec.slots[name]
        if slot.type.table:
            return value in found.get(name, ())
        if slot.secret and name != turn.state.question.asking:
            return False
        return slot.accepts(value, turn.now.date())

    values = {name: value for name, value in heard.values.items() if acceptable(name, value)}
    refused = [name for name in heard.values if name not in values]
    return evolve(heard, values=values, invalid=(*heard.invalid, *refused))


def _rows_found(resources: BotResources, state: State) -> dict[str, list[Row]]:
    task = state.task
    if task is None or not task.searches:
        return {}
    types = {name: resources.spec.slots[name].type for name in task.slots}
    return {name: task.rows(kind.table) for name, kind in types.items() if kind.table}
