"""Applying a line's values to a task: new ones, corrections, rejections and edits of lists."""

from collections.abc import Container, Mapping

from dlgkit.conversation.task import Task
from dlgkit.conversation.turn import Turn
from dlgkit.conversation.validity import broken_checks
from dlgkit.hierarchy import Status
from dlgkit.nlg.wording import Values
from dlgkit.nlu.understanding import Understanding
from dlgkit_dsl.model.spec import Check
from dlgkit_dsl.model.types import Value, YesNoType

MEDIUM_FROM = 0.5
HIGH_FROM = 0.8


def apply_values(turn: Turn, task: Task, heard: Understanding) -> set[str]:
    """Return the slots that the user tried to change, whether or not they could."""
    wanted = _wanted(task, heard)
    changes = {slot: value for slot, value in wanted.items() if value != task.said.get(slot)}
    invalid = [slot for slot in heard.invalid if slot in task.slots and slot not in wanted]
    turn.lines += [
        turn.resources.prompts.limits(turn.resources.spec.slots[slot], turn.now) for slot in invalid
    ]
    allowed = _pass_checks(
        turn, task, {slot: v for slot, v in changes.items() if may_change(turn, task, slot)}
    )
    for slot, value in allowed.items():
        if value is None:
            _clear(turn, task, slot)
        else:
            _fill(turn, task, slot, value, heard)
    for slot in wanted.keys() - changes.keys():
        _restate(turn, task, slot, _status(turn, slot, heard))
    task.drop_emptied()
    return {*changes, *invalid}


def may_change(turn: Turn, task: Task, slot: str) -> bool:
    if slot in task.spent:
        turn.say("too_late", label=turn.resources.spec.slots[slot].label)
    return slot not in task.spent


def _wanted(task: Task, heard: Understanding) -> dict[str, Value | None]:
    """What each slot that the line touches should now hold. None is no value."""
    values = task.values
    wanted: dict[str, Value | None] = {}
    for slot in task.slots:
        held, said, rejected = values.get(slot), heard.values.get(slot), heard.rejected.get(slot, ())
        if isinstance(said, list) or (isinstance(held, list) and said is None and rejected):
            before = held if isinstance(held, list) and slot not in heard.replaced else []
            gone = [item for value in rejected for item in (value if isinstance(value, list) else [value])]
            items = [item for item in dict.fromkeys([*before, *(said or [])]) if item not in gone]
            wanted[slot] = items if items or said == [] or task.resources.spec.slots[slot].default else None
        elif said is not None:
            wanted[slot] = said
        elif held is not None and held in rejected:
            wanted[slot] = None
    return wanted


def _pass_checks(turn: Turn, task: Task, changes: Mapping[str, Value | None]) -> dict[str, Value | None]:
    """The changes are tried together, so that two values can be swapped. The last one to blame is refused."""
    allowed = dict(changes)
    while turn.resources.spec.checks:
        merged = turn.state.kept | task.values | allowed
        values = {slot: value for slot, value in merged.items() if value is not None}
        blame = _blame(turn, task, values, allowed)
        if blame is None:
            break
        check, culprit = blame
        message = turn.resources.wording.render(check.message, values, task.results, turn.now)
        if message not in turn.lines:
            turn.lines.append(message)
        del allowed[culprit]
    return allowed


def _blame(turn: Turn, task: Task, values: Values, changed: Container[str]) -> tuple[Check, str] | None:
    for check, slots in broken_checks(turn.resources.spec, values, task.results):
        if culprits := [slot for slot in task.slots if slot in slots and slot in changed]:
            return check, culprits[-1]
    return None


def _fill(turn: Turn, task: Task, name: str, value: Value, heard: Understanding) -> None:
    slot, asked, status = (
        turn.resources.spec.slots[name],
        turn.state.question.asking,
        _status(turn, name, heard),
    )
    surprising = name in task.values or status < Status.HIGH or slot.default is not None
    if not slot.secret and (surprising or (asked and asked not in heard.values)):
        turn.noted[name] = value
    task.fill(name, value, status)
    task.tries.pop(name, None)
    turn.filled[name] = status
    turn.taken = True


def _clear(turn: Turn, task: Task, slot: str) -> None:
    task.empty(slot)
    turn.taken = True


def _restate(turn: Turn, task: Task, slot: str, status: Status) -> None:
    """Saying a doubtful value again makes it surer. A go-ahead's values are left alone, so that it stands."""
    if slot in task.said and task.run.status(slot) < status and slot not in turn.state.question.reading:
        task.fill(slot, task.said[slot], status)
        turn.taken = True


def _status(turn: Turn, name: str, heard: Understanding) -> Status:
    confidence = heard.confidence.get(name, 1.0)
    if confidence < HIGH_FROM:
        return Status.MEDIUM if confidence >= MEDIUM_FROM else Status.LOW
    answered = name == turn.state.question.asking and isinstance(
        turn.resources.spec.slots[name].type, YesNoType
    )
    return Status.CONFIRMED if answered else Status.HIGH
