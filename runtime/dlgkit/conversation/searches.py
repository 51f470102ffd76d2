"""Queries, and the tables whose rows come from a hook.

Live rows can be many, so a conversation saves only the first few, the page on show and the row chosen. The
rest wait in the bot's cache, under a token that is saved. A process that does not have them asks the hook
again. Rows never keep a secret's column, nor a search the secret that it was by.
"""

import os
from functools import partial

from dlgkit.conversation import actions
from dlgkit.conversation.questions import for_slot, values_for
from dlgkit.conversation.spec_hooks import HookFailed
from dlgkit.conversation.state import Turn
from dlgkit.conversation.task import Search, Task
from dlgkit.conversation.task_stack import end_task
from dlgkit.hierarchy import Status
from dlgkit.hooks import Refuse, Steps
from dlgkit.nlg.acts import NoRows, Notice
from dlgkit_dsl.model.spec import Table
from dlgkit_dsl.model.subtasks import Frame, Query
from dlgkit_dsl.model.types import ANY, Row, Value
from dlgkit_dsl.values import rows_matching

ROWS_SAVED = 10


def query(turn: Turn, task: Task, part: Query) -> Steps[None]:
    resources = turn.resources
    table, wanted = resources.spec.tables[part.table], values_for(part.by, turn.state.values)
    taken = task.slots_for(table.function) if table.function else []
    secrets = resources.secrets.slots
    if actions.reopen_lapsed(turn, task, [slot for slot in (*part.by, *taken) if slot in secrets]):
        return
    search = Search({slot: value for slot, value in wanted.items() if slot not in secrets})
    if table.function:
        rows = yield from actions.look_up(turn, task, _fetch(turn, table, wanted))
        if rows is None:
            return
        _keep(turn, table, search, rows)
        search.given = values_for((it for it in taken if it not in (*part.by, *secrets)), task.values)
    elif search.wanted != wanted:  # Without the secret, these could not be found again.
        _keep(turn, table, search, resources.secrets.dropped_from(rows_matching(table.rows, wanted)))

    task.searches[table.name] = search
    count = len(task.rows(table.name))
    if not count and search.wanted == wanted and _report_empty(turn, task, part, wanted):
        return
    is_offered = any(resources.spec.slots[slot].type.table == table.name for slot in task.slots)
    if not count and is_offered and (open_to_change := task.changeable(search.given)):
        # Nothing that the query is by can be blamed, but the hook may have rows for other values.
        turn.retract_notes(search.slots)
        turn.say(NoRows(values_for(open_to_change, search.given)))
        task.empty(open_to_change[-1])
        return
    if not count:
        turn.retract_notes(search.wanted)
        turn.say(NoRows(search.wanted))
    task.run.found(part, count)
    if any(task.run.locked(slot) and task.run.status(slot) is Status.EMPTY for slot in task.said):
        # The way on would be to change a value that a call has acted on, such as a verified account.
        end_task(turn, "failed")


def report_if_empty(turn: Turn, task: Task, frame: Frame) -> bool:
    """Ask for no more of a search's values if those given so far already find nothing."""
    for part in () if task.set_aside else turn.resources.file_searches[task.name]:
        wanted = values_for(part.by, task.said)
        is_at_hand = wanted and part.when is None and any(slot in part.by for slot in frame.slots)
        is_empty = is_at_hand and not turn.resources.rows(part.table, wanted) and task.run.applies(part)
        if is_empty and (slot := _report_empty(turn, task, part, wanted)):
            turn.question = for_slot(turn, task, slot)
            return True
    return False


def _report_empty(turn: Turn, task: Task, part: Query, wanted: dict[str, Value]) -> str | None:
    """Returns the slot to ask for again, or None if there is none that can change."""
    suspects = [it for it in wanted if it in task.said and it in task.slots and wanted[it] is not ANY]
    likely = suspects
    if part in turn.resources.file_searches[task.name]:
        rows = partial(turn.resources.rows, part.table)
        if hopeless := [it for it in suspects if not rows({it: wanted[it]})]:
            suspects = likely = hopeless
            wanted = values_for(hopeless, wanted)
        else:
            others = {it: values_for((other for other in wanted if other != it), wanted) for it in suspects}
            suspects = task.changeable(suspects)
            likely = [it for it in suspects if rows(others[it])] or suspects
    if not likely or task.run.locked(slot := likely[-1]):
        return None
    if search := task.searches.get(part.table):
        wanted = wanted | values_for(task.changeable(search.given), search.given)
    if NoRows(wanted) in turn.state.statements and turn.answered.asking in (
        free := task.changeable(suspects)
    ):
        slot = free[free.index(turn.answered.asking) - 1]  # The user stands by that value, so try another.
    turn.retract_notes(wanted)
    turn.say(NoRows(wanted))
    task.blame(part, slot)
    return slot


def recall(turn: Turn) -> Steps[None]:
    """Have the live rows at hand before a line is understood. If a hook fails, what is saved must do."""
    state, resources = turn.state, turn.resources
    if resources.live_columns:
        yield from follow_lists(turn, afresh=state.task is None)
    for name, search in state.task.searches.items() if state.task else ():
        table = resources.spec.tables[name]
        if search.token is None or resources.live_rows.get(search.token) is not None:
            continue
        rows = (yield from _quietly(turn, table, search.wanted)) if _can_ask_again(turn, table) else None
        if rows:
            _cache(turn, table, search.token, rows)
        else:
            search.token, search.start = None, 0


def follow_lists(turn: Turn, *, afresh: bool) -> Steps[None]:
    """Give the turn the variant of the bot whose lists hold the values of the live rows."""
    state, base = turn.state, turn.resources.base
    known = base.variants.get(state.lists)
    if known and not afresh:
        turn.resources = known
        return
    values = {}
    for name, columns in base.live_columns.items():
        rows = yield from _quietly(turn, base.spec.tables[name], {})
        if rows is None:
            turn.resources = known or base
            return
        for column in columns:
            values[name, column] = list(dict.fromkeys(str(row.get(column) or "") for row in rows))
    state.lists, turn.resources = base.with_lists(values)


def after_resuming(turn: Turn, task: Task) -> Steps[None]:
    if turn.resources.live_columns:
        yield from follow_lists(turn, afresh=True)
    for name in task.searches:
        if (yield from _ask_again(turn, task, name)):
            turn.say(Notice("changed_since"))


def follow_corrections(turn: Turn, task: Task) -> Steps[None]:
    """The engine knows what a query is `by`, but not which other slots its hook takes."""
    for name, search in task.searches.items():
        current = values_for(search.given, task.values)
        if current != search.given and not any(map(task.run.missing, search.given)):
            search.given = current
            if _can_ask_again(turn, turn.resources.spec.tables[name]):
                yield from _ask_again(turn, task, name)
            else:
                task.run.expire(name)  # The query will ask for its secret, if that is gone.


def _ask_again(turn: Turn, task: Task, name: str) -> Steps[bool]:
    """A chosen row stands only if the hook still gives it, just as it was. Returns whether one has gone."""
    spec, search = turn.resources.spec, task.searches[name]
    table = spec.tables[name]
    offers = [slot for slot in task.slots if spec.slots[slot].type.table == name]
    if not _can_ask_again(turn, table) or any(map(task.run.locked, offers)):
        return False
    chosen = [task.said[slot] for slot in offers if slot in task.said]
    rows = (yield from _quietly(turn, table, search.wanted)) if chosen else None
    if rows and _as_saved(chosen[0]) in map(_as_saved, rows):
        _keep(turn, table, search, rows)
        return False
    task.run.expire(name)
    return rows is not None


def _fetch(turn: Turn, table: Table, wanted: dict[str, Value]) -> Steps[list[Row]]:
    assert table.function
    rows = yield from turn.resources.hooks.rows(table.function, turn.hook_inputs())
    # A hook that filters for itself need not return the columns that it filtered on.
    found = rows_matching(rows, values_for(rows[0], wanted)) if rows else []
    return turn.resources.secrets.dropped_from(found)


def _quietly(turn: Turn, table: Table, wanted: dict[str, Value]) -> Steps[list[Row] | None]:
    """For a fetch that the user did not ask for. Its author is told of a failure, as ever."""
    task = turn.state.task
    search = task.searches.get(table.name) if task else None
    if task and search and any(map(task.run.missing, search.slots)):
        return None  # The user is changing a value, and the hook would be given None for it.
    try:
        return (yield from _fetch(turn, table, wanted))
    except (HookFailed, Refuse):
        return None


def _can_ask_again(turn: Turn, table: Table) -> bool:
    """Not if a secret found the rows, since it may be gone, and the rows would then be anyone's."""
    resources = turn.resources
    if table.function is None:
        return False
    queries = [part for task in turn.state.tasks for part in resources.spec.parts_under(task.name)]
    by = [
        slot for part in queries if isinstance(part, Query) and part.table == table.name for slot in part.by
    ]
    return resources.secrets.slots.keys().isdisjoint([*by, *resources.hooks.slots_for(table.function)])


def _keep(turn: Turn, table: Table, search: Search, rows: list[Row]) -> None:
    search.live_rows, search.token, search.start = rows[:ROWS_SAVED], None, 0
    if len(rows) > ROWS_SAVED:
        search.token = os.urandom(8).hex()
        _cache(turn, table, search.token, rows)


def _cache(turn: Turn, table: Table, token: str, rows: list[Row]) -> None:
    from dlgkit.slot_types.row_index import RowIndex
    from dlgkit.slot_types.rows import label_columns

    index = RowIndex(rows)
    offers = [slot for slot in turn.resources.spec.slots.values() if slot.type.table == table.name]
    index.prepare([column for slot in offers for column in label_columns(slot, rows)])
    turn.resources.live_rows.put(token, index)


def _as_saved(row: Value) -> list[str]:
    """A cell of a type that JSON lacks comes back from a dump as text."""
    assert isinstance(row, dict)
    return [str(list(cell) if isinstance(cell, tuple) else cell) for cell in row.values()]
