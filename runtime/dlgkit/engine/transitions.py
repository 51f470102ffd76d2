"""What happens to a dialogue when a value changes, or a query or a call comes back.

Any change is sound in any state, because each goes through `put`, which keeps these true:

- Consent is for the values as they were. A change to any slot but a secret voids it.
- Work that rested on the old value is undone: its frames, the queries that it narrowed, their offers, and the
  go-aheads that named it. If that work was finished, the stack unwinds so that the root decides again.
- A finished call is never undone. The values that it acted on are locked instead.
"""

from dlgkit.engine import codes as c
from dlgkit.engine.observations import holds
from dlgkit.engine.state import EngineState
from dlgkit.engine.structure import CompiledSlot, Node


def reopen(state: EngineState, index: int) -> None:
    """Mark a node and its ancestors as still to do."""
    while index != c.NONE:
        state.unwinding |= state.done[index]
        state.done[index] = 0
        if state.task.nodes[index].kind == c.SUBTASK:
            state.focus[index] = 0
        index = state.task.nodes[index].parent


def put(state: EngineState, slot: CompiledSlot, status: int) -> None:
    state.status[slot.index] = status
    state.touched_start = min(state.touched_start, slot.index) if state.touched_end else slot.index
    state.touched_end = max(state.touched_end, slot.index + 1)
    state.awaiting_confirmation[slot.index] = state.which = 0
    if not slot.secret:
        state.voided = 1
        revoke_consent(state)
    for frame in slot.frames:
        if state.done[frame]:
            reopen(state, frame)


def undo(state: EngineState, node: Node) -> None:
    """Take back a query, an offer or a go-ahead, because what it rested on has changed."""
    if node.kind == c.QUERY:
        state.results[node.table] = c.STALE
    elif node.kind == c.FRAME:
        state.presented[node.index] = 0
        state.locked[node.slots[0].index] = 0  # or no row could be chosen in its place
        if state.status[node.slots[0].index] != c.EMPTY:
            put(state, node.slots[0], c.EMPTY)
        return
    elif node.guard != c.NONE and state.done[node.guard]:
        return  # that go-ahead has been used
    if state.done[node.index]:
        reopen(state, node.index)


def change(state: EngineState, slot: CompiledSlot, status: int) -> None:
    put(state, slot, status)
    for dependent in slot.dependents:
        undo(state, state.task.nodes[dependent])


def fill(state: EngineState, slot: CompiledSlot, status: int) -> None:
    state.said[slot.index] = state.wanted[slot.index] = 1
    change(state, slot, c.CONFIRMED if slot.secret else status)


def empty(state: EngineState, slot: CompiledSlot) -> None:
    """Make the slot's frame ask for it, even if it is optional."""
    if slot.optional:
        state.said[slot.index] = state.wanted[slot.index] = 1
    change(state, slot, c.EMPTY)


def skip(state: EngineState, slot: CompiledSlot) -> None:
    change(state, slot, c.EMPTY)
    state.said[slot.index] = 0
    state.wanted[slot.index] = not slot.optional and len(slot.when) == 0


def found(state: EngineState, query: Node, rows: int) -> None:
    """With no rows, the last slot that narrowed the query is asked again."""
    last = c.NONE
    if rows == 0:
        for slot in query.slots:
            narrowed = state.status[slot.index] != c.EMPTY and not state.indifferent[slot.index]
            if narrowed and len(slot.frames):
                last = slot.index
    if last != c.NONE:
        blame(state, query, state.task.slots[last])
        return
    state.done[query.index] = 1
    if rows == 0:
        state.results[query.table] = c.NO_ROWS
    else:
        state.results[query.table] = c.FEW_ROWS if rows <= c.PAGE_SIZE else c.MANY_ROWS


def blame(state: EngineState, query: Node, slot: CompiledSlot) -> None:
    """The query has no rows, and this slot is to be asked again."""
    empty(state, slot)
    state.results[query.table] = c.NO_ROWS


def expire(state: EngineState, table: int) -> None:
    for node in state.task.nodes:
        if node.table == table:
            undo(state, node)
            if node.kind == c.FRAME:
                change(state, node.slots[0], c.EMPTY)


def finish(state: EngineState) -> None:
    if c.awaits_finish(state.act):
        state.done[state.part] = 1
    if state.act == c.CALL and state.consent != c.NONE and state.task.nodes[state.consent].kind == c.GO_AHEAD:
        state.affirmed = (
            0  # A written go-ahead spoke of this call, and so cannot stand in for the next one's.
        )


def lock(state: EngineState, slot: CompiledSlot) -> None:
    """A call has acted on the value. It counts as confirmed, so that no frame asks what cannot be changed."""
    state.locked[slot.index] = 1
    if state.status[slot.index] != c.EMPTY:
        state.status[slot.index] = c.CONFIRMED
    elif slot.optional:  # The call took its default.
        state.said[slot.index] = state.wanted[slot.index] = 0


def revoke_consent(state: EngineState) -> None:
    state.affirmed = 0
    state.consent = c.NONE


def take_back_consent(state: EngineState) -> None:
    """A written go-ahead is put again in its own place, before any secret that follows it."""
    if state.consent != c.NONE and state.task.nodes[state.consent].kind == c.GO_AHEAD:
        undo(state, state.task.nodes[state.consent])
    revoke_consent(state)


def call_failed(state: EngineState) -> None:
    """It may have had its effect, so even a call that asks nothing needs a yes to run again."""
    state.failed[state.part] = 1
    revoke_consent(state)


def review(state: EngineState) -> None:
    """Test every `when` again. Those of slots are on values alone, so only a change of facts moves them."""
    for slot in state.task.conditional_slots:
        review_slot(state, slot)
    for node in state.task.conditional_nodes:
        review_part(state, node)


def review_slot(state: EngineState, slot: CompiledSlot) -> None:
    wanted = state.said[slot.index] != 0 or holds(state, state.task.nodes[0], slot.when)
    if wanted and not state.wanted[slot.index]:
        for frame in slot.frames:
            if state.done[frame]:
                reopen(state, frame)
    state.wanted[slot.index] = wanted


def review_part(state: EngineState, node: Node) -> None:
    parent = state.task.nodes[node.parent]
    skipped = not holds(state, parent, node.when)
    if skipped != (state.skipped[node.index] != 0):
        state.skipped[node.index] = skipped
        if not state.done[node.index]:
            state.unwinding |= node.index <= state.node
            if state.done[parent.index] or node.index < parent.parts[state.focus[parent.index]]:
                reopen(state, parent.index)
