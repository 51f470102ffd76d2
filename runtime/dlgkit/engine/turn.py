"""The one entry for a user's turn. Chat, the simulator and the verifier all come through `take_turn`.

A turn is some edits and a verdict. The caller first `stage`s an edit for each slot that the user touched.
Then these hold, whoever the caller is:

- Edits are applied in the order of the slots, and the verdict after them. So a yes never covers a value that
  the same turn changed.
- A locked slot takes no edit, and no verdict empties it.
- Only a turn changes `trouble` and `volunteered`.
"""

from dlgkit.engine import codes as c
from dlgkit.engine.state import EngineState
from dlgkit.engine.transitions import empty, fill, revoke_consent, skip, take_back_consent


def stage(state: EngineState, slot: int, edit: int) -> None:
    """`edit` is the status that the slot is to have, or SKIP. It replaces any staged before."""
    state.edits[slot] = edit
    state.edits_start = min(state.edits_start, slot) if state.edits_end else slot
    state.edits_end = max(state.edits_end, slot + 1)


def take_turn(state: EngineState, verdict: int, failed: bool) -> None:
    """`failed` says that the turn got nowhere."""
    apply_edits(state)
    if failed:
        state.trouble = min(state.trouble + 1, c.MAX_TROUBLE)
    if not c.is_question(state.act):
        return
    if verdict == c.YES:
        agree(state)
    elif verdict == c.NO:
        reject(state)
    elif verdict == c.VOUCH:
        vouch(state)
    elif verdict == c.WITHDRAW:
        state.which = 0
    elif verdict == c.OBJECT:
        take_back_consent(state)


def apply_edits(state: EngineState) -> None:
    for index in range(state.edits_start, state.edits_end):
        slot, edit = state.task.slots[index], state.edits[index]
        state.edits[index] = c.NONE
        if edit == c.NONE or state.locked[index]:
            continue
        if edit == c.SKIP:
            skip(state, slot)
        elif edit == c.EMPTY:
            empty(state, slot)
        else:
            # A slot is volunteered if it is first given without being asked for. A correction is not.
            if index != state.asked and not state.said[index]:
                state.volunteered = 1
            fill(state, slot, edit)
    state.edits_start = state.edits_end = 0


def is_as_read(state: EngineState, slot: int) -> bool:
    """Whether the slot still holds the value that was just read back."""
    return state.awaiting_confirmation[slot] != 0 and state.status[slot] != c.EMPTY


def agree(state: EngineState) -> None:
    """A yes confirms what is still as it was read. To a go-ahead it counts only if nothing has changed."""
    go_ahead = state.act == c.GO_AHEAD
    counts = not state.voided if go_ahead else state.reading > 0
    if state.which or not counts:
        return
    for place in range(state.reading):
        if is_as_read(state, state.read[place]):
            state.status[state.read[place]] = c.CONFIRMED
    state.affirmed = not state.voided and state.asked == c.NONE

    node = state.task.nodes[state.part]
    if go_ahead:
        state.consent = node.index
        if node.kind == c.GO_AHEAD:
            state.done[node.index] = 1
    elif node.moves_focus:  # An echo that is accepted hands the focus to the slot that it asked for.
        for place in range(len(node.slots)):
            if node.slots[place].index == state.asked:
                state.focus[node.index] = place


def reject(state: EngineState) -> None:
    """A bare no empties a lone value. To several, or to a go-ahead, the bot must ask which is wrong."""
    if state.act == c.GO_AHEAD or state.reading > 0:
        revoke_consent(state)
    if state.act == c.GO_AHEAD or state.reading > 1:
        state.which = 1
    elif state.reading == 1:
        slot = state.task.slots[state.read[0]]
        if state.awaiting_confirmation[slot.index] and not state.locked[slot.index]:
            empty(state, slot)


def vouch(state: EngineState) -> None:
    """Each value counts as said again and confirmed. Unlike a yes, this cannot stand in for a go-ahead."""
    for place in range(state.reading):
        slot = state.task.slots[state.read[place]]
        if is_as_read(state, slot.index) and not state.locked[slot.index]:
            fill(state, slot, c.CONFIRMED)
