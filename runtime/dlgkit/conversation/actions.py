"""The parts that reach outside the conversation: queries and calls.

Whether a call may run has been decided by the engine. What is left to do here is to see that its values
are still good, to mark the state around it, and to tell the engine what came of it.
"""

import datetime as dt
import os

from dlgkit.conversation import questions
from dlgkit.conversation.questions import values_for
from dlgkit.conversation.resources import digest
from dlgkit.conversation.spec_hooks import HookFailed, log
from dlgkit.conversation.state import Turn
from dlgkit.conversation.task import Search, Task
from dlgkit.conversation.task_stack import end_task
from dlgkit.hierarchy import Status
from dlgkit.hooks import Refuse, Steps
from dlgkit.nlg.acts import AskRetry, NoRows, Notice, OutOfRange, Prompt
from dlgkit.records import to_json
from dlgkit_dsl.model.subtasks import Call, Query
from dlgkit_dsl.values import rows_matching


def query(turn: Turn, task: Task, part: Query) -> Steps[None]:
    table, values = turn.resources.spec.tables[part.table], turn.state.values
    search = Search(values_for(part.by, values))
    if table.function:
        try:
            rows = yield from turn.resources.hooks.rows(table.function, turn.hook_inputs())
        except Refuse as refusal:
            _refuse(turn, task, refusal)
            return
        except HookFailed:
            turn.say(Notice("lookup_failed"))
            turn.question = AskRetry()
            return
        # A hook that filters for itself need not return the columns that it filtered on.
        search.live_rows = rows_matching(rows, values_for(rows[0], search.wanted)) if rows else []
    task.searches[table.name] = search
    count = len(task.rows(table.name))
    if not count:
        turn.retract_notes(search.wanted)
        turn.say(NoRows(search.wanted))
    task.run.found(part, count)
    if any(task.run.locked(slot) and task.run.status(slot) is Status.EMPTY for slot in task.said):
        # The way on would be to change a value that a call has acted on, such as a verified account.
        end_task(turn, "failed")


def call(turn: Turn, task: Task, part: Call) -> Steps[None]:
    name, hooks = part.function, turn.resources.hooks
    given = [slot for slot in hooks.slots_for(name) if slot in task.slots]
    if _reopen_lapsed(turn, task, given):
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
    task.run.finish()
    _forget_secrets(turn, task, given)


def _name_attempt(turn: Turn, task: Task, function: str) -> str:
    """The same for the same call on the same values. A secret is no part of what is being done."""
    resources, values = turn.resources, turn.state.values
    slots = dict.fromkeys([*task.slots, *resources.hooks.slots_for(function)])
    given = [values.get(slot) for slot in slots if slot not in resources.secrets.slots]
    results = [task.returned.get(name) for name in resources.hooks.results_for(function)]
    return digest(to_json([function, given, results]))


def _reopen_lapsed(turn: Turn, task: Task, slots: list[str]) -> bool:
    """While a conversation was saved, its secrets were lost and its dates may have passed."""
    lapsed = []
    for name in slots:
        slot, value = turn.resources.spec.slots[name], task.said.get(name)
        if value is None and task.run.status(name) is not Status.EMPTY:
            lapsed.append(name)
        elif isinstance(value, dt.date) and not (
            task.run.locked(name) or slot.accepts(value, turn.now.date())
        ):
            turn.say(OutOfRange(name))
            lapsed.append(name)
    for name in lapsed:
        task.empty(name)
    return bool(lapsed)


def _forget_secrets(turn: Turn, task: Task, given: list[str]) -> None:
    """Unless a call still to come takes them. Their slots keep their status, so nobody is asked again."""
    spec, hooks = turn.resources.spec, turn.resources.hooks
    for slot in (slot for slot in given if spec.slots[slot].secret):
        calls = {part.function for part in spec.parts_under(task.name) if isinstance(part, Call)}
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
