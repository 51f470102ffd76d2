"""The question acts that the engine's moves come to. Repairs put some of the same ones."""

from collections.abc import Iterable, Mapping

from attrs import evolve

from dlgkit.conversation.state import Turn
from dlgkit.conversation.task import Task
from dlgkit.hierarchy.moves import Move, MoveKind, Status
from dlgkit.nlg.acts import (
    Apology,
    Ask,
    AskChange,
    GoAhead,
    NoRows,
    Offer,
    PolicyDecision,
    Prompt,
    Question,
    ReadBack,
)
from dlgkit_dsl.model.subtasks import Call, Confirm, Frame
from dlgkit_dsl.model.types import Value


def for_move(turn: Turn, task: Task, move: Move) -> Question:
    empty = task.run.missing_among(move.part.slots) if isinstance(move.part, Frame) else []
    decision = PolicyDecision(move.kind.value, move.style, move.subtask, empty)
    if move.asking:
        return _ask(turn, task, move, move.asking, decision)
    if move.kind is MoveKind.GO_AHEAD:
        return _go_ahead(turn, task, move, decision)
    if move.kind is MoveKind.WHICH:
        # A go-ahead may have read defaults too, of which the engine knows nothing.
        before = turn.state.question
        read = before.options if isinstance(before, AskChange) else list(before.reading)
        declined = before.declined if isinstance(before, AskChange) else isinstance(before, GoAhead)
        return AskChange(options=task.changeable(read or move.reading), decision=decision, declined=declined)
    return ReadBack(reading=values_for(move.reading, task.values), decision=decision)


def for_slot(turn: Turn, task: Task, name: str, decision: PolicyDecision | None = None) -> Ask | Offer:
    slot, tries = turn.resources.spec.slots[name], task.tries.get(name, 0)
    prompt = prompt_for(turn, task, name)
    if name in task.orders and (draft := task.draft(name)).items:
        from dlgkit.nlg.orders import AskMore

        return AskMore(
            asking=name, decision=decision, phrase="order_what_change" if draft.is_closed else "order_more"
        )
    if not slot.type.table:
        return Ask(asking=name, prompt=prompt, decision=decision, reworded=tries > 0 and len(slot.asks) > 1)
    rows, search = task.rows(slot.type.table), task.searches[slot.type.table]
    start = search.start
    page = rows[start : start + turn.state.page_size]
    later = len(rows) - start - len(page)
    is_settled = all(it not in task.said or task.run.status(it) is Status.CONFIRMED for it in search.wanted)
    searched = {} if is_settled or start else search.wanted
    return Offer(
        asking=name,
        prompt=prompt,
        decision=decision,
        options=page,
        start=start,
        later=later,
        searched=searched,
    )


def prompt_for(turn: Turn, task: Task, name: str) -> Prompt | None:
    """Each failure brings the author's next wording, if there is one."""
    asks, tries = turn.resources.spec.slots[name].asks, task.tries.get(name, 0)
    prompt = turn.prompt(asks[min(tries, len(asks) - 1)]) if asks else None
    return prompt if prompt and prompt.is_complete else None


def values_for(slots: Iterable[str], values: Mapping[str, Value]) -> dict[str, Value]:
    return {slot: values[slot] for slot in slots if slot in values}


def _ask(turn: Turn, task: Task, move: Move, slot: str, decision: PolicyDecision) -> Question:
    if move.kind is MoveKind.REASK:
        turn.retract_notes([slot])
        turn.say(Apology("ask_again"))
        task.tries[slot] = task.tries.get(slot, 0) + 1
    question = for_slot(turn, task, slot, decision)
    reading = values_for(move.reading, task.values)
    if reading and isinstance(question, Ask):
        just_said = any(
            isinstance(it, NoRows) and reading.keys() <= it.wanted.keys() for it in turn.statements
        )
        return evolve(
            question, reading=reading, echo=reading != turn.state.question.reading and not just_said
        )
    return question


def _go_ahead(turn: Turn, task: Task, move: Move, decision: PolicyDecision) -> GoAhead:
    values, slots = turn.state.values, turn.resources.spec.slots
    if isinstance(move.part, Confirm):
        reading = values_for(move.reading, values)
        return GoAhead(reading=reading, prompt=turn.prompt(move.part.text), decision=decision)
    assert isinstance(move.part, Call)
    # Defaults and kept values are acted on too, though the engine has not heard of them.
    given = turn.resources.hooks.slots_for(move.part.function)
    named = [slot for slot in (*task.slots, *given) if slot in move.reading or slot in given]
    reading = values_for([slot for slot in named if not slots[slot].secret], values)
    # To read out what an earlier call has done would sound like doing it again.
    done = _agreed_and_done(turn, task).difference(given)
    news = values_for([slot for slot in reading if slot not in done], reading)
    return GoAhead(reading=news or reading, decision=decision)


def _agreed_and_done(turn: Turn, task: Task) -> set[str]:
    """The slots that a call has acted on, after a go-ahead that named them."""
    agreed: set[str] = set()
    for part in turn.resources.spec.parts_under(task.name):
        if isinstance(part, Confirm):
            agreed.update(part.text.slots)
        elif isinstance(part, Call) and part.asks and part.function in task.results:
            agreed.update(task.slots_for(part.function))
    return {slot for slot in task.slots if slot in agreed and task.run.locked(slot)}
