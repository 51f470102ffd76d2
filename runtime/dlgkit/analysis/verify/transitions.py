"""All that users, tables and hooks can do at a point. Each function leaves the point as it is."""

from collections.abc import Iterator, Sequence
from itertools import product

from dlgkit.analysis.events import Event
from dlgkit.analysis.verify.search_state import SearchState
from dlgkit.engine import codes as c
from dlgkit.engine import transitions
from dlgkit.engine.observations import frame_status
from dlgkit.engine.structure import Node, Slot
from dlgkit_dsl.model.subtasks import Call, Query

EVERY_STATUS = (c.HIGH, c.MEDIUM, c.LOW, c.CONFIRMED)


def wants_verdict(question: SearchState) -> bool:
    state = question.state
    return not state.which and (state.reading > 0 or state.act == c.GO_AHEAD)


def helpful(question: SearchState, *, at_once: bool = False) -> SearchState:
    """The user agrees, and clearly gives what is asked: `at_once`, with the rest of the frame."""
    point = question.fork()
    state = point.state
    if state.which:
        state.which = 0
        return point.note(Event("withdraws"))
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
        if frame_status(point.state, slot.index) == c.EMPTY and not slot.secret:
            point.say(slot)
    return point


def verdicts(question: SearchState) -> Iterator[SearchState]:
    """The ways to begin a reply, to which `changes` can add: with no verdict, a failure, a yes or a no."""
    yield question
    failed = question.fork().note(Event("unheard"))
    transitions.end_turn(failed.state, True, False)
    failed.speaking = False
    yield failed
    if wants_verdict(question):
        yield question.fork().agree()
        refused = question.fork().void()
        transitions.reject(refused.state)
        yield refused.note(Event("no"))


def changes(point: SearchState, slot: Slot, statuses: Sequence[int]) -> Iterator[SearchState]:
    """The slot is taken back, skipped, or given each value that matters at each of these statuses."""
    name = point.world.task.slots[slot.index]
    yield point.fork().take_back(slot)
    if slot.optional:
        yield point.fork().skip(slot)
    for status, wish in product(statuses, range(len(point.world.values.get(name, [None])))):
        said = point.fork().say(slot, status, wish)
        # A secret is taken only when asked for, and most values are confirmed only by a yes.
        said.suppositions += slot.secret or status == c.CONFIRMED
        yield said


def outcomes(point: SearchState, act: int) -> Iterator[tuple[SearchState, bool]]:
    """What comes of an act that asks the user nothing, and whether that is things going well."""
    node = point.state.task.nodes[point.state.part]
    if act == c.QUERY:
        yield from lookups(point, node)
    elif act == c.CALL:
        yield from ((it, True) for it in returns(point, node))
        yield from ((it, False) for it in mishaps(point, node))
    else:
        after = point.fork()
        after.over = act in (c.STOP, c.SUGGEST)
        if act == c.SAY:
            transitions.finish(after.state)
        yield after, True


def lookups(point: SearchState, node: Node) -> Iterator[tuple[SearchState, bool]]:
    outline = point.world.task.outline
    query = outline.places[node.index].part
    assert isinstance(query, Query)
    table = outline.spec.tables[query.table]
    counts = [1, c.MAX_FEW_ROWS + 1, 0]
    if not table.function:
        counts = [rows for rows in counts if rows <= len(table.rows)] if query.by else [len(table.rows)]
    for rows in counts:
        after = point.fork()
        transitions.found(after.state, node, rows)
        # With no rows and no slot to ask again, there is nothing to offer, whatever the policy.
        after.over = rows == 0 and bool(after.state.done[node.index])
        yield (after if rows else after.void()).note(Event("finds", table.name, rows)), rows == counts[0]


def function_of(point: SearchState, call: Node) -> str:
    part = point.world.task.outline.places[call.index].part
    assert isinstance(part, Call)
    return part.function


def returns(point: SearchState, call: Node) -> Iterator[SearchState]:
    function, values = function_of(point, call), point.world.values
    keys = [it for it in values if isinstance(it, tuple) and it[0] == function]
    for wishes in product(*(range(len(values[key])) for key in keys)):
        after = point.fork()
        result = {key[1]: after.wish(key, wish) for key, wish in zip(keys, wishes, strict=True)}
        transitions.finish(after.state)
        after.retrying = False
        yield after.note(Event("returns", function, result))


def mishaps(point: SearchState, call: Node) -> Iterator[SearchState]:
    """The hook raises, or refuses a slot. Only a refused secret leaves the go-ahead standing."""
    task = point.world.task
    failed = point.fork().void()
    failed.retrying = True
    transitions.call_failed(failed.state)
    yield failed.fork().note(Event("fails", function_of(point, call)))
    for slot in task.task.slots:
        if slot.frames and point.state.status[slot.index] != c.EMPTY:
            after = (point if slot.secret else failed).fork()
            transitions.empty(after.state, slot)
            frame = task.task.nodes[slot.frames[0]]
            if frame.offer and frame.table != c.NONE:
                transitions.expire(after.state, frame.table)
            yield after.note(Event("refuses", function_of(point, call), task.slots[slot.index]))


def with_volunteered_reversed(point: SearchState) -> SearchState:
    other = point.fork().suppose("`volunteered`", "false" if point.state.volunteered else "true")
    other.state.volunteered, other.fills = 1 - point.state.volunteered, 0
    return other
