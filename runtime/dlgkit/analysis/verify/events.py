"""All that users, tables and hooks can do at a point of the search. Each function leaves the point as it is.

A user's line is built up one piece at a time, and each piece goes through the engine's `take_turn`. That
reaches every state that a whole line can, with no need to try each set of slots.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from dlgkit.analysis.stories import Event
from dlgkit.analysis.verify.search_state import ALL_VALUES, FOR_ONE_CALL, SearchState
from dlgkit.engine import codes as c
from dlgkit.engine import transitions
from dlgkit.engine.observations import frame_status
from dlgkit.engine.state import EngineState
from dlgkit.engine.structure import CompiledSlot, Node
from dlgkit_dsl.model.subtasks import Query

EVERY_STATUS = (c.HIGH, c.MEDIUM, c.LOW, c.CONFIRMED)


def wants_verdict(question: SearchState) -> bool:
    state = question.state
    return not state.which and (state.reading > 0 or state.act == c.GO_AHEAD)


def asks_for_secret(state: EngineState) -> bool:
    return not state.which and state.asked != c.NONE and state.task.slots[state.asked].secret


def helpful(question: SearchState, *, at_once: bool = False) -> SearchState:
    """The user agrees, and clearly gives what is asked: `at_once`, with the rest of the frame."""
    point = question.fork()
    state = point.state
    if state.which:
        return point.answer(c.WITHDRAW).note(Event("withdraws"))
    if wants_verdict(point):
        point.agree()
    if state.asked != c.NONE:
        asked = state.task.slots[state.asked]
        point.say(asked, c.CONFIRMED if asked.yes_no else c.HIGH)
        if at_once and not asked.secret:
            fill_up(point, state.task.nodes[state.part])
    return point


def fill_up(point: SearchState, frame: Node) -> SearchState:
    for slot in frame.slots:
        is_empty = frame_status(point.state, slot.index) == c.EMPTY
        if is_empty and not (slot.secret or point.state.locked[slot.index]):
            point.say(slot)
    return point


def unheard(question: SearchState) -> SearchState:
    point = question.fork().answer(c.NO_VERDICT, failed=True).note(Event("unheard"))
    point.speaking = False
    return point


def verdicts(question: SearchState) -> Iterator[SearchState]:
    """The ways to begin a reply, to which `changes` can add: with no verdict, a failure, a yes or a no.

    Vouching is the same as giving each value again as confirmed, so it is among the changes.
    """
    yield question
    yield unheard(question)
    if wants_verdict(question):
        yield question.fork().agree()
        yield question.fork().void().answer(c.NO).note(Event("no"))
    elif asks_for_secret(question.state):
        yield question.fork().void().answer(c.OBJECT).note(Event("no"))


def changes(point: SearchState, slot: CompiledSlot, statuses: Sequence[int]) -> Iterator[SearchState]:
    """The slot is taken back, skipped, or given each value that matters at each of these statuses."""
    if point.state.locked[slot.index]:
        return
    name = point.world.task.slots[slot.index]
    yield point.fork().take_back(slot)
    if slot.optional:
        yield point.fork().skip(slot)
    for status, wish in product(statuses, range(len(point.world.values.get(name, [None])))):
        said = point.fork().say(slot, status, wish)
        # A secret is taken only when asked for, and most values are confirmed only by a yes.
        said.suppositions += slot.secret or status == c.CONFIRMED
        yield said


def outcomes(
    point: SearchState, act: int, refusable: Iterable[CompiledSlot]
) -> Iterator[tuple[SearchState, bool]]:
    """What comes of an act that asks the user nothing, and whether that is things going well."""
    node = point.state.task.nodes[point.state.part]
    if act == c.QUERY:
        yield from lookups(point, node)
    elif act == c.CALL:
        yield from ((it, True) for it in returns(point, node))
        yield from ((it, False) for it in mishaps(point, node, refusable))
    elif act == c.LOOK:
        yield from ((it, True) for it in results(point, node))
        yield from ((it, False) for it in refusals(point, point, node, refusable))
    else:
        after = point.fork()
        after.over = c.is_ending(act)
        if c.awaits_finish(act):
            transitions.finish(after.state)
        yield after, True
        if act == c.SET:
            yield from ((it, True) for it in settings(after, node.slots[0]))


def settings(point: SearchState, slot: CompiledSlot) -> Iterator[SearchState]:
    """A `set` has a value that fits."""
    if point.state.status[slot.index] != c.EMPTY or point.state.locked[slot.index]:
        return
    name = point.world.task.slots[slot.index]
    for wish in range(len(point.world.values.get(name, [None]))):
        after = point.fork()
        transitions.fill(after.state, slot, c.CONFIRMED)
        yield after.void(slot).note(Event("sets", name, after.wish(name, wish)))


def lookups(point: SearchState, node: Node) -> Iterator[tuple[SearchState, bool]]:
    state, outline = point.state, point.world.task.outline
    query = outline.places[node.index].part
    assert isinstance(query, Query)
    table = outline.spec.tables[query.table]
    counts = [1, c.PAGE_SIZE + 1, 0]
    if not table.function:
        counts = [rows for rows in counts if rows <= len(table.rows)] if query.by else [len(table.rows)]
    for rows in counts:
        after = point.fork()
        transitions.found(after.state, node, rows)
        if rows == 0:
            # The task ends, whatever the policy, if there is no slot to ask again or that slot is locked.
            emptied = [
                it.index for it in node.slots if after.state.status[it.index] != state.status[it.index]
            ]
            after.over = bool(after.state.done[node.index]) or any(state.locked[slot] for slot in emptied)
        yield (after if rows else after.void()).note(Event("finds", table.name, rows)), rows == counts[0]


def function_of(point: SearchState, call: Node) -> str:
    function = point.world.task.outline.places[call.index].function
    assert function
    return function


def results(point: SearchState, hook: Node) -> Iterator[SearchState]:
    """A call or a look returns each result that matters."""
    function, values = function_of(point, hook), point.world.values
    keys = [it for it in values if isinstance(it, tuple) and it[0] == function]
    for wishes in product(*(range(len(values[key])) for key in keys)):
        after = point.fork()
        result = {key[1]: after.wish(key, wish) for key, wish in zip(keys, wishes, strict=True)}
        transitions.finish(after.state)
        yield after.note(Event("returns", function, result))


def returns(point: SearchState, call: Node) -> Iterator[SearchState]:
    for after in results(point, call):
        if FOR_ONE_CALL in after.agreed:
            after.agreed -= {ALL_VALUES, FOR_ONE_CALL}
        for name in point.world.locks[call.index]:
            slot = after.state.task.slots[point.world.task.outline.slots[name]]
            if slot.optional or after.state.status[slot.index] != c.EMPTY:
                transitions.lock(after.state, slot)
        after.failed -= {call.index}
        # The search's users ignore the checks. No real one gets here with values that cannot go together.
        after.over = not point.world.could_pass_checks(after.state, after.wishes)
        yield after


def mishaps(point: SearchState, call: Node, refusable: Iterable[CompiledSlot]) -> Iterator[SearchState]:
    """The hook raises, or refuses a slot. Only a refused secret leaves the go-ahead standing."""
    failed = point.fork().void()
    failed.failed |= {call.index}
    transitions.call_failed(failed.state)
    yield failed.fork().note(Event("fails", function_of(point, call)))
    yield from refusals(point, failed, call, refusable)


def refusals(
    point: SearchState, failed: SearchState, call: Node, slots: Iterable[CompiledSlot]
) -> Iterator[SearchState]:
    """A call or a look refuses a slot. `failed` is the point to go on from, unless that is a secret."""
    task = point.world.task
    for slot in slots:
        after = (point if slot.secret else failed).fork().void(slot)
        after.state.locked[slot.index] = 0
        transitions.empty(after.state, slot)
        frame = task.tree.nodes[slot.frames[0]]
        if frame.offer and frame.table != c.NONE:
            transitions.expire(after.state, frame.table)
        yield after.note(Event("refuses", function_of(point, call), task.slots[slot.index]))


def with_volunteered_reversed(point: SearchState) -> SearchState:
    other = point.fork().suppose("`volunteered`", "false" if point.state.volunteered else "true")
    other.state.volunteered = 1 - point.state.volunteered
    return other
