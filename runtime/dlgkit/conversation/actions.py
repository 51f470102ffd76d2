"""Calls and `set`, and what becomes of a task when a hook refuses or fails.

Whether a call may run has been decided by the engine. What is left to do here is to see that its values
are still good, to mark the state around it, and to tell the engine what came of it.
"""

import datetime as dt
import os
from typing import TypeVar

from dlgkit.conversation import questions
from dlgkit.conversation.spec_hooks import HookFailed, log
from dlgkit.conversation.state import Turn
from dlgkit.conversation.task import Task
from dlgkit.conversation.task_stack import end_task
from dlgkit.hierarchy import Status
from dlgkit.hooks import Refuse, Steps
from dlgkit.nlg.acts import AskRetry, Notice, OutOfRange, Prompt
from dlgkit.records import digest, to_json
from dlgkit_dsl.model.subtasks import Call, Look, SetSlot
from dlgkit_dsl.values import as_value_of, broken_checks, evaluate, functions_in

T = TypeVar("T")


def call(turn: Turn, task: Task, part: Call) -> Steps[None]:
    name, hooks = part.function, turn.resources.hooks
    given = task.slots_for(name)
    if reopen_lapsed(turn, task, given):
        return

    attempt = _name_attempt(turn, task, name)
    is_retry = attempt in task.keys
    key = task.keys.setdefault(attempt, os.urandom(16).hex())
    turn.called.append(name)
    try:
        result = yield from turn.side_effect(hooks.call(name, turn.hook_inputs(key=key)))
    except Refuse as refusal:
        # Nothing happened this time. If an earlier try may have acted, its key must still stand.
        if not is_retry:
            del task.keys[attempt]
        _refuse(turn, task, refusal)
        return
    except HookFailed:
        turn.say(Notice("call_failed"))
        task.run.call_failed()
        return

    del task.keys[attempt]
    if missing := hooks.missing_from(name, result):
        log.error("The hook %s returned no %s", name, ", ".join(missing))
    task.keep_result(name, result)
    task.lock(given)
    task.settle_looks(name)
    task.run.finish()
    if task.name in turn.resources.tasks_that_look:
        task.run.revoke_consent()  # The next call's price may be yet to come.
    _forget_secrets(turn, task, given)
    enforce_checks(turn, task)


def set_slot(turn: Turn, task: Task, part: SetSlot) -> None:
    """A value that does not fit is passed over in silence, since the user never gave it."""
    spec, values, results = turn.resources.spec, turn.state.values, turn.results
    if part.slot not in task.said:
        slot, given = spec.slots[part.slot], evaluate(part.value, values, results)
        parsed = turn.resources.nlg.wording.display.handler(slot.type).parse(given)
        value = as_value_of(slot, parsed, turn.now.date())
        if value is not None:
            broken = broken_checks(spec, values | {part.slot: value}, results)
            if not any(part.slot in slots for _, slots in broken):
                task.fill(part.slot, value, Status.CONFIRMED)
    task.run.finish()


def look_up(turn: Turn, task: Task, steps: Steps[T]) -> Steps[T | None]:
    """Run a hook that has no side effect. None if it refused or failed, which the user is then told."""
    try:
        return (yield from steps)
    except Refuse as refusal:
        _refuse(turn, task, refusal)
    except HookFailed:
        turn.say(Notice("lookup_failed"))
        turn.question = AskRetry()
    return None


def enforce_checks(turn: Turn, task: Task) -> bool:
    """Test the checks that waited for a hook's result. Returns whether a value had to be taken back."""
    for check, slots in broken_checks(turn.resources.spec, turn.state.values, turn.current_results()):
        culprits = task.changeable(slot for slot in task.slots if slot in slots and slot in task.values)
        if culprits and functions_in(check.condition):
            turn.retract_notes(culprits[-1:])
            turn.say(turn.prompt(check.message))
            task.empty(culprits[-1])
            enforce_checks(turn, task)
            return True
    return False


def _name_attempt(turn: Turn, task: Task, function: str) -> str:
    """The same for the same call on the same values. A secret is no part of what is being done."""
    slots = dict.fromkeys([*task.slots, *turn.resources.hooks.slots_for(function)])
    return digest(to_json([function, *turn.savable_inputs(task, function, slots)]))


def reopen_lapsed(turn: Turn, task: Task, slots: list[str]) -> bool:
    """While a conversation was saved, its secrets were lost and its dates may have passed."""
    lapsed = []
    for name in slots:
        slot, value = turn.resources.spec.slots[name], task.said.get(name)
        if value is None and name in task.slots and task.run.status(name) is not Status.EMPTY:
            lapsed.append(name)
        elif isinstance(value, dt.date) and not (
            task.run.locked(name) or slot.accepts(value, turn.now.date())
        ):
            turn.say(OutOfRange(name))
            lapsed.append(name)
    task.run.unlock(lapsed)  # An earlier call may have taken the same secret.
    for name in lapsed:
        task.empty(name)
    return bool(lapsed)


def _forget_secrets(turn: Turn, task: Task, given: list[str]) -> None:
    """Unless a call still to come takes them. Their slots keep their status, so nobody is asked again."""
    spec, hooks = turn.resources.spec, turn.resources.hooks
    for slot in (slot for slot in given if spec.slots[slot].secret):
        calls = {part.function for part in spec.parts_under(task.name) if isinstance(part, Call | Look)}
        if not any(slot in hooks.slots_for(name) for name in calls - task.results.keys()):
            task.said.pop(slot, None)


def _refuse(turn: Turn, task: Task, refusal: Refuse) -> None:
    turn.retract_notes(turn.resources.spec.slots)
    turn.say(Prompt.verbatim(refusal.message))
    if strangers := [slot for slot in refusal.slots if slot not in task.slots]:
        log.error("A hook refused %s, which the task %s does not collect", ", ".join(strangers), task.name)
    slots = [turn.resources.spec.slots[slot] for slot in refusal.slots if slot in task.slots]
    if not slots:
        end_task(turn, "failed")
        return
    task.run.unlock([slot.name for slot in slots])
    for slot in slots:
        task.empty(slot.name)
        if slot.type.table:
            task.run.expire(slot.type.table)
    if not slots[0].type.table:
        turn.question = questions.for_slot(turn, task, slots[0].name)
