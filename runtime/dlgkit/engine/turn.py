"""The one entry for a user's turn. Chat, the simulator and the verifier all come through `take_turn`.

A turn is some edits and a verdict. The caller writes the edits to `state.edits`, one for each slot that the
user touched. They are applied in the order of the slots, and the verdict after them, so that a yes never
covers a value that the same turn changed. A locked slot takes no edit.
"""

from dlgkit.engine import codes as c
from dlgkit.engine.state import State
from dlgkit.engine.transitions import agree, call_failed, empty, fill, reject, skip


def take_turn(state: State, verdict: int, failed: bool) -> None:
    """`failed` says that the turn got nowhere."""
    apply_edits(state)
    if verdict == c.YES:
        agree(state)
    elif verdict == c.NO:
        reject(state)
    elif verdict == c.VOUCH:
        vouch(state)
    elif verdict == c.WITHDRAW:
        state.which = 0
    elif verdict == c.OBJECT and state.part != c.NONE:
        call_failed(state)
    if failed and state.trouble < c.MAX_TROUBLE:
        state.trouble += 1


def apply_edits(state: State) -> None:
    for slot in state.task.slots:
        edit = state.edits[slot.index]
        state.edits[slot.index] = c.NONE
        if edit == c.NONE or state.locked[slot.index]:
            continue
        if edit == c.SKIP:
            skip(state, slot)
        elif edit == c.EMPTY:
            empty(state, slot)
        else:
            # A slot is volunteered if it is first given without being asked for. A correction is not.
            if slot.index != state.asked and not state.said[slot.index]:
                state.volunteered = 1
            fill(state, slot, edit)


def vouch(state: State) -> None:
    """Confirm what was read back. Unlike a plain yes, this cannot stand in for a go-ahead."""
    for place in range(state.reading):
        slot = state.read[place]
        if state.awaiting_confirmation[slot] and state.status[slot] != c.EMPTY:
            fill(state, state.task.slots[slot], c.CONFIRMED)
