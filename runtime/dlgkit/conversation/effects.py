"""The parts that reach outside the conversation: queries and calls."""

from collections.abc import Iterable, Mapping
from typing import Any

from dlgkit.conversation.agenda import end_task, values_for
from dlgkit.conversation.errors import Refuse
from dlgkit.conversation.hooks import HookFailed, log
from dlgkit.conversation.questions import ask_for_slot
from dlgkit.conversation.state import Asks, Question
from dlgkit.conversation.task import Search, Task
from dlgkit.conversation.turn import Turn
from dlgkit.hierarchy import Status
from dlgkit.hierarchy.moves import Move
from dlgkit_dsl.model.subtasks import Call, Query
from dlgkit_dsl.model.types import Row, RowType
from dlgkit_dsl.values import rows_matching


def query(turn: Turn, task: Task, move: Move) -> None:
    assert isinstance(move.part, Query)
    table = turn.kit.spec.tables[move.part.table]
    search = Search(values_for(move.part.by, turn.state.values))
    if table.function:
        try:
            search.live_rows = _live_rows(turn, table.function, search)
        except Refuse as refusal:
            _refuse(turn, task, refusal)
            return
        except HookFailed:
            turn.say("lookup_failed")
            turn.ask(Question(Asks.RETRY, turn.kit.wording.sentence("try_again")))
            return
    task.searches[table.name] = search
    count = len(task.rows(table.name))
    if not count:
        turn.noted = {slot: value for slot, value in turn.noted.items() if slot not in search.wanted}
        described = turn.kit.wording.mentions(search.wanted, turn.now) if search.wanted else ""
        turn.say("no_rows" if described else "no_rows_at_all", values=described)
    task.run.found(move.part, count)
    if any(slot in task.said and task.run.status(slot) is Status.EMPTY for slot in task.spent):
        # The way on would be to change a value that a call has acted on, such as a verified account.
        end_task(turn, "failed")


def call(turn: Turn, task: Task, move: Move) -> None:
    assert isinstance(move.part, Call)
    name, state, hooks = move.part.function, turn.state, turn.kit.hooks
    given = [slot for slot in hooks.slots_for(name) if slot in task.slots]
    # Only a secret has a status and no value: it was left out when the conversation was saved.
    if unsaved := [
        slot for slot in given if slot not in task.said and task.run.status(slot) is not Status.EMPTY
    ]:
        for slot in unsaved:
            task.empty(slot)
        return
    turn.called.append(name)
    try:
        with turn.side_effect():
            task.results[name] = hooks.call(name, state.values, state.user, turn.now, _read_result)
    except Refuse as refusal:
        _refuse(turn, task, refusal)
    except HookFailed:
        turn.say("call_failed")
        task.run.call_failed()
    else:
        task.spend(given)
        task.run.finish()


def _live_rows(turn: Turn, function: str, search: Search) -> list[Row]:
    def read(rows: Iterable[Mapping[str, Any]]) -> list[Row]:
        copied = [dict(row) for row in rows]
        # A hook that filters for itself need not return the columns that it filtered on.
        return rows_matching(copied, values_for(tuple(copied[0]), search.wanted)) if copied else []

    rows: list[Row] = turn.kit.hooks.call(function, turn.state.values, turn.state.user, turn.now, read)
    return rows


def _read_result(result: object) -> dict[str, Any]:
    """The side effect has happened, so nothing that it returns makes it a failure."""
    return dict(result) if isinstance(result, Mapping) else {}


def _refuse(turn: Turn, task: Task, refusal: Refuse) -> None:
    turn.lines.append(str(refusal.message))
    turn.noted = {}
    if strangers := [slot for slot in refusal.slots if slot not in task.slots]:
        log.error("A hook refused %s, which the task %s does not collect", ", ".join(strangers), task.name)
    slots = [turn.kit.spec.slots[slot] for slot in refusal.slots if slot in task.slots]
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
