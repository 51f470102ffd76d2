"""The parts that reach outside the conversation: queries and calls."""

import datetime as dt

from dlgkit.conversation.errors import Refuse
from dlgkit.conversation.hooks import HookFailed, log
from dlgkit.conversation.questions import ask_for_slot
from dlgkit.conversation.state import Asks, Question
from dlgkit.conversation.task import Search, Task
from dlgkit.conversation.task_stack import end_task, values_for
from dlgkit.conversation.turn import Turn
from dlgkit.conversation.validity import fits
from dlgkit.hierarchy import Status
from dlgkit.hierarchy.moves import Move
from dlgkit_dsl.model.subtasks import Call, Query
from dlgkit_dsl.model.types import Row, RowType
from dlgkit_dsl.values import rows_matching


def query(turn: Turn, task: Task, move: Move) -> None:
    assert isinstance(move.part, Query)
    table = turn.resources.spec.tables[move.part.table]
    search = Search(values_for(move.part.by, turn.state.values))
    if table.function:
        try:
            search.live_rows = _live_rows(turn, table.function, search)
        except Refuse as refusal:
            _refuse(turn, task, refusal)
            return
        except HookFailed:
            turn.say("lookup_failed")
            turn.ask(Question(Asks.RETRY, turn.resources.wording.sentence("try_again")))
            return
    task.searches[table.name] = search
    count = len(task.rows(table.name))
    if not count:
        turn.noted = {slot: value for slot, value in turn.noted.items() if slot not in search.wanted}
        described = turn.resources.wording.mentions(search.wanted, turn.now) if search.wanted else ""
        turn.say("no_rows" if described else "no_rows_at_all", values=described)
        if len(search.wanted) > 1:
            turn.say("hint_change", labels=turn.resources.wording.slots_named(search.wanted))
    task.run.found(move.part, count)
    if any(slot in task.said and task.run.status(slot) is Status.EMPTY for slot in task.spent):
        # The way on would be to change a value that a call has acted on, such as a verified account.
        end_task(turn, "failed")


def call(turn: Turn, task: Task, move: Move) -> None:
    assert isinstance(move.part, Call)
    name, state, hooks = move.part.function, turn.state, turn.resources.hooks
    given = [slot for slot in hooks.slots_for(name) if slot in task.slots]
    if _reopen_lapsed(turn, task, given):
        return
    turn.called.append(name)
    try:
        with turn.side_effect():
            task.results[name] = hooks.call(name, state.values, state.user, turn.now)
    except Refuse as refusal:
        _refuse(turn, task, refusal)
    except HookFailed:
        turn.say("call_failed")
        task.run.call_failed()
    else:
        task.spend(given)
        task.run.finish()
        _forget_secrets(turn, task, given)


def _reopen_lapsed(turn: Turn, task: Task, slots: list[str]) -> bool:
    """While a conversation was saved, its secrets were lost and its dates may have passed."""
    reopened = False
    for name in slots:
        slot, value = turn.resources.spec.slots[name], task.said.get(name)
        lost = value is None and task.run.status(name) is not Status.EMPTY
        passed = (
            isinstance(value, dt.date) and name not in task.spent and not fits(slot, value, turn.now.date())
        )
        if passed:
            turn.lines.append(turn.resources.prompts.limits(slot, turn.now))
        if lost or passed:
            task.empty(name)
            reopened = True
    return reopened


def _forget_secrets(turn: Turn, task: Task, given: list[str]) -> None:
    """Unless a call still to come takes them. Their slots keep their status, so nobody is asked again."""
    spec = turn.resources.spec
    for slot in (slot for slot in given if spec.slots[slot].secret):
        calls = {part.function for part in spec.parts_under(task.name) if isinstance(part, Call)}
        if not any(slot in turn.resources.hooks.slots_for(name) for name in calls - task.results.keys()):
            task.said.pop(slot, None)


def _live_rows(turn: Turn, function: str, search: Search) -> list[Row]:
    rows = turn.resources.hooks.rows(function, turn.state.values, turn.state.user, turn.now)
    # A hook that filters for itself need not return the columns that it filtered on.
    return rows_matching(rows, values_for(tuple(rows[0]), search.wanted)) if rows else []


def _refuse(turn: Turn, task: Task, refusal: Refuse) -> None:
    turn.lines.append(refusal.message)
    turn.noted = {}
    if strangers := [slot for slot in refusal.slots if slot not in task.slots]:
        log.error("A hook refused %s, which the task %s does not collect", ", ".join(strangers), task.name)
    slots = [turn.resources.spec.slots[slot] for slot in refusal.slots if slot in task.slots]
    if not slots:
        end_task(turn, "failed")
        return
    task.spent = [slot for slot in task.spent if slot not in refusal.slots]
    for slot in slots:
        task.empty(slot.name)
        if isinstance(slot.type, RowType):
            task.run.expire(slot.type.table)
    if not isinstance(slots[0].type, RowType):
        ask_for_slot(turn, task, slots[0].name)
