"""What each act needs, and what it does: first a frame's acts, then the starting of a subtask's parts.

Consent rests on three things that hold here:

- Each question begins with `begin_question`, so `read` names just the slots that the user last heard.
- A call starts only if `missing_go_ahead` finds none missing. Otherwise the go-ahead is asked in its place.
- No policy or rule is consulted about that, so none can get round it.
"""

from dlgkit.engine import codes as c
from dlgkit.engine.observations import focus_status, frame_status
from dlgkit.engine.state import EngineState
from dlgkit.engine.structure import CompiledSlot, Node
from dlgkit.engine.transitions import empty

# A frame's acts. The frame must have been surveyed.


def at_goal(state: EngineState, frame: Node) -> bool:
    """An `until filled` frame may also end sooner, by `accept`."""
    for slot in frame.slots:  # noqa: SIM110 (a generator would allocate)
        if frame_status(state, slot.index) != c.CONFIRMED:
            return False
    return True


def next_below(state: EngineState, frame: Node, after: int, status: int) -> int:
    """The place of the next slot with a lower status, wrapping round."""
    place = after
    for _ in range(len(frame.slots)):
        place = place + 1 if place + 1 < len(frame.slots) else 0
        if frame_status(state, frame.slots[place].index) < status:
            return place
    return c.NONE


def next_empty(state: EngineState, frame: Node) -> int:
    return next_below(state, frame, state.focus[frame.index] if frame.moves_focus else c.NONE, c.LOW)


def can_echo(state: EngineState, frame: Node) -> bool:
    """Not before a question whose answer could not also be an objection."""
    if state.counts[c.EMPTY] == 0 or state.counts[c.PENDING] == 0:
        return False
    slot = frame.slots[next_empty(state, frame)]
    return not (slot.yes_no or slot.secret)


def legal_acts(state: EngineState, frame: Node) -> int:
    """One bit for each act."""
    if frame.offer and not state.presented[frame.index]:
        return 1 << c.PRESENT
    focus = focus_status(state, frame)
    focus_pending = focus != c.EMPTY and focus != c.CONFIRMED
    several_pending = state.counts[c.PENDING] > 1
    some_empty = state.counts[c.EMPTY] > 0
    may_echo = can_echo(state, frame)

    acts = focus_pending << c.CONFIRM
    acts |= several_pending << c.CONFIRM_ALL
    acts |= (may_echo and focus_pending) << c.ECHO
    acts |= (may_echo and several_pending) << c.ECHO_ALL
    acts |= (frame.until_filled and not some_empty) << c.ACCEPT
    if frame.moves_focus:
        # As in the paper, only the slot in focus is asked for, and `advance` moves on to one that lags it.
        lagging = 0
        for status in range(focus):
            lagging += state.counts[status]
        acts |= (focus == c.EMPTY) << c.ASK
        acts |= focus_pending << c.REASK
        acts |= (lagging > 0) << c.ADVANCE
    else:
        acts |= some_empty << c.ASK
        acts |= (focus == c.LOW) << c.REASK
    return acts


def begin_question(state: EngineState, act: int, part: int) -> None:
    for place in range(state.reading):
        state.awaiting_confirmation[state.read[place]] = 0
    state.act, state.part, state.asked = act, part, c.NONE
    state.reading = state.voided = state.affirmed = 0


def read_back(state: EngineState, slot: int) -> None:
    state.read[state.reading] = slot
    state.reading += 1
    state.awaiting_confirmation[slot] = 1


def count_retry(state: EngineState, index: int) -> None:
    while index != c.NONE:
        state.retries[index] = min(state.retries[index] + 1, c.MAX_RETRIES)
        index = state.task.nodes[index].parent


def perform(state: EngineState, frame: Node, act: int) -> None:
    """Take a legal act."""
    if act == c.ADVANCE:
        focus = state.focus[frame.index]
        state.focus[frame.index] = next_below(state, frame, focus, focus_status(state, frame))
    elif act == c.ACCEPT:
        state.done[frame.index] = 1
    else:
        pose(state, frame, act)


def pose(state: EngineState, frame: Node, act: int) -> None:
    focus = frame.slots[state.focus[frame.index]]
    if act == c.REASK:
        empty(state, focus)
    begin_question(state, act, frame.index)
    if act == c.ECHO or act == c.CONFIRM:
        read_back(state, focus.index)
    elif act == c.ECHO_ALL or act == c.CONFIRM_ALL:
        for slot in frame.slots:
            if c.EMPTY < frame_status(state, slot.index) < c.CONFIRMED:
                read_back(state, slot.index)

    asks_for_focus = act == c.REASK or act == c.PRESENT or (act == c.ASK and frame.moves_focus)
    if asks_for_focus:
        state.asked = focus.index
    elif c.asks_for_slot(act):
        state.asked = frame.slots[next_empty(state, frame)].index

    if act == c.PRESENT:
        state.presented[frame.index] = 1
    elif act == c.REASK or act == c.CONFIRM or act == c.CONFIRM_ALL:
        count_retry(state, frame.index)


# A subtask's parts


def settled(state: EngineState, index: int) -> bool:
    return (state.done[index] | state.skipped[index]) != 0


def first_open(state: EngineState, subtask: Node) -> int:
    """The first part that is still to do. The subtask's focus is a bookmark, which `reopen` resets."""
    for place in range(state.focus[subtask.index], len(subtask.parts)):
        if not settled(state, subtask.parts[place]):
            state.focus[subtask.index] = place
            return subtask.parts[place]
    return c.NONE


def ready(state: EngineState, part: Node) -> bool:
    """Whether a part that is still to do has all that it waits for."""
    if part.commits and first_open(state, state.task.nodes[part.parent]) != part.index:
        return False
    for index in part.needs:
        if not settled(state, index):
            return False
    return not (part.offer and part.table != c.NONE and state.results[part.table] == c.NO_ROWS)


def go_ahead_reads(state: EngineState, slot: CompiledSlot) -> bool:
    """A call's own go-ahead reads back each value but the secrets."""
    return state.status[slot.index] != c.EMPTY and not slot.secret


def just_agreed_to_all(state: EngineState) -> bool:
    """Whether the last answer was a yes to exactly what a call's go-ahead would read."""
    if not state.affirmed:
        return False
    for slot in state.task.slots:
        if go_ahead_reads(state, slot) and not state.awaiting_confirmation[slot.index]:
            return False
    return True


def missing_go_ahead(state: EngineState, call: Node) -> int:
    """The node whose go-ahead must be asked before this call may run, or NONE."""
    if call.guard != c.NONE and not state.skipped[call.guard]:
        return c.NONE if state.consent == call.guard else call.guard
    if state.consent == call.index:
        return c.NONE
    if state.failed[call.index] or (call.asks and not just_agreed_to_all(state)):
        return call.index
    return c.NONE


def ask_go_ahead(state: EngineState, node: Node) -> None:
    begin_question(state, c.GO_AHEAD, node.index)
    count_retry(state, node.parent)
    if node.kind == c.GO_AHEAD:
        for slot in node.slots:
            read_back(state, slot.index)
        return
    for slot in state.task.slots:
        if go_ahead_reads(state, slot):
            read_back(state, slot.index)


def pinned_member(state: EngineState, frame: Node) -> int:
    """A group that lacks the pinned style uses its last."""
    member = c.NONE
    for member in frame.styles:
        if member == state.pinned:
            break
    return member


def start(state: EngineState, part: Node, style: int) -> int:
    """Start a legal part, and return the act that this comes to."""
    for node in state.task.once_nodes:
        gone_past = node.parent == part.parent and node.index < part.index
        if gone_past and state.skipped[node.index]:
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
