"""A subtask's parts: which may start, and the go-ahead that a call needs."""

from dlgkit.engine import codes as c
from dlgkit.engine.frames import begin_question, count_retry, read_back
from dlgkit.engine.state import State
from dlgkit.engine.structure import Node


def settled(state: State, index: int) -> bool:
    return (state.done[index] | state.skipped[index]) != 0


def first_open(state: State, subtask: Node) -> int:
    """The first part that is still to do. The subtask's focus is a bookmark, which `reopen` resets."""
    for place in range(state.focus[subtask.index], len(subtask.parts)):
        if not settled(state, subtask.parts[place]):
            state.focus[subtask.index] = place
            return subtask.parts[place]
    return c.NONE


def ready(state: State, part: Node) -> bool:
    """Whether a part that is still to do has all that it waits for."""
    if part.commits and first_open(state, state.task.nodes[part.parent]) != part.index:
        return False
    for index in part.needs:
        if not settled(state, index):
            return False
    return not (part.offer and part.table != c.NONE and state.results[part.table] == c.NO_ROWS)


def just_agreed_to_all(state: State) -> bool:
    """Whether the last answer was a yes to exactly what a call's go-ahead would read."""
    if not state.affirmed:
        return False
    for slot in state.task.slots:
        if (
            state.status[slot.index] != c.EMPTY
            and not slot.secret
            and not state.awaiting_confirmation[slot.index]
        ):
            return False
    return True


def missing_go_ahead(state: State, call: Node) -> int:
    """The node whose go-ahead must be asked before this call may run, or NONE."""
    if call.guard != c.NONE and not state.skipped[call.guard]:
        return c.NONE if state.consent == call.guard else call.guard
    if state.consent == call.index:
        return c.NONE
    if state.failed[call.index] or (call.asks and not just_agreed_to_all(state)):
        return call.index
    return c.NONE


def ask_go_ahead(state: State, node: Node) -> None:
    begin_question(state, c.GO_AHEAD, node.index)
    count_retry(state, node.parent)
    if node.kind == c.GO_AHEAD:
        for slot in node.slots:
            read_back(state, slot.index)
        return
    for slot in state.task.slots:
        if state.status[slot.index] != c.EMPTY and not slot.secret:
            read_back(state, slot.index)


def pinned_member(state: State, frame: Node) -> int:
    """A group that lacks the pinned style uses its last."""
    member = c.NONE
    for member in frame.styles:
        if member == state.pinned:
            break
    return member


def start(state: State, part: Node, style: int) -> int:
    """Start a legal part, and return the act that this comes to."""
    for node in state.task.conditional_nodes:
        if node.once and node.parent == part.parent and node.index < part.index and state.skipped[node.index]:
            state.done[node.index] = 1
    if part.kind == c.FRAME or part.kind == c.SUBTASK:
        state.node = part.index
        state.style[part.index] = style if state.pinned == c.NONE else pinned_member(state, part)
        return part.kind
    asker = part.index if part.kind == c.GO_AHEAD else c.NONE
    if part.kind == c.CALL:
        asker = missing_go_ahead(state, part)
    if asker != c.NONE:
        ask_go_ahead(state, state.task.nodes[asker])
        return c.GO_AHEAD
    state.act, state.part, state.asked = part.kind, part.index, c.NONE
    return part.kind
