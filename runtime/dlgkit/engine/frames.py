"""A frame's acts: when each is legal, and what it does. The frame must have been surveyed."""

from dlgkit.engine import codes as c
from dlgkit.engine.observations import focus_status, frame_status
from dlgkit.engine.state import State
from dlgkit.engine.structure import Node
from dlgkit.engine.transitions import empty


def at_goal(state: State, frame: Node) -> bool:
    """An `until filled` frame may also end sooner, by `accept`."""
    for slot in frame.slots:  # noqa: SIM110 (a generator would allocate)
        if frame_status(state, slot.index) != c.CONFIRMED:
            return False
    return True


def next_below(state: State, frame: Node, after: int, status: int) -> int:
    """The place of the next slot with a lower status, wrapping round."""
    place = after
    for _ in range(len(frame.slots)):
        place = place + 1 if place + 1 < len(frame.slots) else 0
        if frame_status(state, frame.slots[place].index) < status:
            return place
    return c.NONE


def next_empty(state: State, frame: Node) -> int:
    return next_below(state, frame, state.focus[frame.index] if frame.moves_focus else c.NONE, c.LOW)


def can_echo(state: State, frame: Node) -> bool:
    """Not before a question whose answer could not also be an objection."""
    if state.counts[c.EMPTY] == 0 or state.counts[c.PENDING] == 0:
        return False
    slot = frame.slots[next_empty(state, frame)]
    return not (slot.yes_no or slot.secret)


def legal_acts(state: State, frame: Node) -> int:
    """One bit for each act."""
    if frame.offer and not state.presented[frame.index]:
        return 1 << c.PRESENT
    focus = focus_status(state, frame)
    some_empty = state.counts[c.EMPTY] > 0
    several = state.counts[c.PENDING] > 1
    doubted = focus != c.EMPTY and focus != c.CONFIRMED
    echo = can_echo(state, frame)
    acts = doubted << c.CONFIRM | several << c.CONFIRM_ALL
    acts |= (echo and doubted) << c.ECHO | (echo and several) << c.ECHO_ALL
    acts |= (frame.until_filled and not some_empty) << c.ACCEPT
    if not frame.moves_focus:
        return acts | some_empty << c.ASK | (focus == c.LOW) << c.REASK
    lower = 0
    for status in range(focus):
        lower += state.counts[status]
    return acts | (focus == c.EMPTY) << c.ASK | doubted << c.REASK | (lower > 0) << c.ADVANCE


def begin_question(state: State, act: int, part: int) -> None:
    for place in range(state.reading):
        state.awaiting_confirmation[state.read[place]] = 0
    state.act, state.part, state.asked = act, part, c.NONE
    state.reading = state.voided = state.affirmed = 0


def read_back(state: State, slot: int) -> None:
    state.read[state.reading] = slot
    state.reading += 1
    state.awaiting_confirmation[slot] = 1


def count_retry(state: State, index: int) -> None:
    while index != c.NONE:
        state.retries[index] = min(state.retries[index] + 1, c.MAX_RETRIES)
        index = state.task.nodes[index].parent


def perform(state: State, frame: Node, act: int) -> None:
    """Take a legal act."""
    if act == c.ADVANCE:
        focus = state.focus[frame.index]
        state.focus[frame.index] = next_below(state, frame, focus, focus_status(state, frame))
    elif act == c.ACCEPT:
        state.done[frame.index] = 1
    else:
        pose(state, frame, act)


def pose(state: State, frame: Node, act: int) -> None:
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
    if act == c.REASK or act == c.PRESENT or (act == c.ASK and frame.moves_focus):
        state.asked = focus.index
    elif act < c.PRESENT:
        state.asked = frame.slots[next_empty(state, frame)].index
    if act == c.PRESENT:
        state.presented[frame.index] = 1
    elif act == c.REASK or act > c.PRESENT:
        count_retry(state, frame.index)
