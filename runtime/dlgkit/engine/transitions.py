"""What the world does to a dialogue: answers, repairs and the results of queries and calls.

Any edit is sound in any state. It undoes the work that rested on the old value, and if that work was
finished, the stack unwinds so that the root decides again.
"""

from dlgkit.engine import codes as c
from dlgkit.engine.observations import holds
from dlgkit.engine.state import State
from dlgkit.engine.structure import Node, Slot


def reopen(state: State, index: int) -> None:
    while index != c.NONE:
        state.unwinding |= state.done[index]
        state.done[index] = 0
        if state.task.nodes[index].kind == c.SUBTASK:
            state.focus[index] = 0
        index = state.task.nodes[index].parent


def put(state: State, slot: Slot, status: int) -> None:
    state.status[slot.index] = status
    state.awaiting_confirmation[slot.index] = state.which = 0
    if not slot.secret:
        state.voided = 1
        state.affirmed = 0
        state.consent = c.NONE
    for frame in slot.frames:
        if state.done[frame]:
            reopen(state, frame)


def undo(state: State, node: Node) -> None:
    """Take back a query, an offer or a go-ahead, because what it rested on has changed."""
    if node.kind == c.QUERY:
        state.results[node.table] = c.STALE
    elif node.kind == c.FRAME:
        state.presented[node.index] = 0
        if state.status[node.slots[0].index] != c.EMPTY:
            put(state, node.slots[0], c.EMPTY)
        return
    elif node.guard != c.NONE and state.done[node.guard]:
        return  # that go-ahead has been used
    if state.done[node.index]:
        reopen(state, node.index)


def change(state: State, slot: Slot, status: int) -> None:
    put(state, slot, status)
    for dependent in slot.dependents:
        undo(state, state.task.nodes[dependent])


def fill(state: State, slot: Slot, status: int) -> None:
    state.said[slot.index] = state.wanted[slot.index] = 1
    change(state, slot, c.CONFIRMED if slot.secret else status)


def empty(state: State, slot: Slot) -> None:
    """Make the slot's frame ask for it, even if it is optional."""
    if slot.optional:
        state.said[slot.index] = state.wanted[slot.index] = 1
    change(state, slot, c.EMPTY)


def skip(state: State, slot: Slot) -> None:
    change(state, slot, c.EMPTY)
    state.said[slot.index] = 0
    state.wanted[slot.index] = not slot.optional and len(slot.when) == 0


def agree(state: State) -> None:
    """A yes to the latest read-back or go-ahead."""
    go_ahead = state.act == c.GO_AHEAD
    if state.which or state.act > c.GO_AHEAD or (state.voided if go_ahead else state.reading == 0):
        return
    for place in range(state.reading):
        slot = state.read[place]
        if state.awaiting_confirmation[slot] and state.status[slot] != c.EMPTY:
            state.status[slot] = c.CONFIRMED
    node = state.task.nodes[state.part]
    state.affirmed = not state.voided and state.asked == c.NONE
    if go_ahead:
        state.consent = node.index
        if node.kind == c.GO_AHEAD:
            state.done[node.index] = 1
    elif node.moves_focus:
        for place in range(len(node.slots)):
            if node.slots[place].index == state.asked:
                state.focus[node.index] = place


def reject(state: State) -> None:
    """A bare no, which does not say what is wrong."""
    if state.act > c.GO_AHEAD:
        return
    if state.act == c.GO_AHEAD or state.reading > 1:
        state.which = 1
        state.affirmed = 0
    elif state.reading == 1 and state.awaiting_confirmation[state.read[0]]:
        empty(state, state.task.slots[state.read[0]])


def end_turn(state: State, failed: bool, volunteered: bool) -> None:
    if failed and state.trouble < c.MAX_TROUBLE:
        state.trouble += 1
    if volunteered:
        state.volunteered = 1


def found(state: State, query: Node, rows: int) -> None:
    """With no rows, the last slot that narrowed the query is asked again."""
    last = c.NONE
    if rows == 0:
        for slot in query.slots:
            if len(slot.frames) and state.status[slot.index] != c.EMPTY and not state.indifferent[slot.index]:
                last = slot.index
    if last == c.NONE:
        state.done[query.index] = 1
    else:
        empty(state, state.task.slots[last])
    state.results[query.table] = c.NO_ROWS if rows == 0 else c.FEW_ROWS + (rows > c.MAX_FEW_ROWS)


def expire(state: State, table: int) -> None:
    for node in state.task.nodes:
        if node.table == table:
            undo(state, node)
            if node.kind == c.FRAME:
                change(state, node.slots[0], c.EMPTY)


def finish(state: State) -> None:
    if state.act == c.SAY or state.act == c.CALL:
        state.done[state.part] = 1


def call_failed(state: State) -> None:
    state.failed[state.part] = 1
    state.affirmed = 0
    state.consent = c.NONE


def review(state: State) -> None:
    """Test every `when` again. Those of slots are on values alone, so only a change of facts moves them."""
    review_slots(state)
    review_parts(state)


def review_slots(state: State) -> None:
    root = state.task.nodes[0]
    for slot in state.task.conditional_slots:
        wanted = state.said[slot.index] != 0 or holds(state, root, slot.when)
        if wanted and not state.wanted[slot.index]:
            for frame in slot.frames:
                reopen(state, frame)
        state.wanted[slot.index] = wanted


def review_parts(state: State) -> None:
    for node in state.task.conditional_nodes:
        skipped = not holds(state, state.task.nodes[node.parent], node.when)
        if skipped != (state.skipped[node.index] != 0):
            state.skipped[node.index] = skipped
            if not state.done[node.index]:
                state.unwinding |= node.index <= state.node
                reopen(state, node.parent)
