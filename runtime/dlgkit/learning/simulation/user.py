"""The simulated user. It works on acts, and remembers which of the system's values are wrong."""

from dlgkit.engine import codes as c
from dlgkit.engine import edits
from dlgkit.engine.signals import frame_status
from dlgkit.engine.structure import Node, Slot
from dlgkit.learning.simulation.chance import below, happens, uniform
from dlgkit.learning.simulation.lab import Lab, Rates

# The chance of low confidence, and of low or medium.
RIGHT_TIERS = (0.05, 0.2)
WRONG_TIERS = (0.6, 0.9)
EVEN_TIERS = (1 / 3, 2 / 3)


def rates(lab: Lab) -> Rates:
    return lab.user.kinds[lab.user.kind].rates[lab.user.style]


def hear(lab: Lab, slot: Slot, wrong: bool) -> None:
    user = lab.user
    tiers = WRONG_TIERS if wrong else RIGHT_TIERS
    low, medium = tiers if user.kinds[user.kind].informative else EVEN_TIERS
    draw = uniform(lab)
    edits.fill(lab.state, slot, c.LOW + (draw >= low) + (draw >= medium))
    user.wrong[slot.index] = wrong
    user.progressed = 1
    user.overshared |= slot.index != lab.state.asked and lab.state.asked != c.NONE


def is_free(lab: Lab, slot: Slot) -> bool:
    """Whether it is empty, and could be filled without being asked."""
    return frame_status(lab.state, slot.index) == c.EMPTY and not (slot.secret or lab.user.saying[slot.index])


def any_free(lab: Lab, node: Node) -> int:
    """One of the node's free slots, chosen evenly; NONE if it has none."""
    free = 0
    for slot in node.slots:
        free += is_free(lab, slot)
    skip = below(lab, free)
    for slot in node.slots:
        skip -= is_free(lab, slot)
        if skip < 0:
            return slot.index
    return c.NONE


def utter(lab: Lab, node: Node, slot: Slot) -> None:
    """Say a value. If garbled it is lost, replaced, or joined by a wrong value, in equal thirds."""
    draw, error = uniform(lab) * 3, rates(lab).error
    if draw < error:
        return
    hear(lab, slot, draw < 2 * error)
    if 2 * error <= draw < 3 * error:
        inserted = any_free(lab, node)
        if inserted != c.NONE:
            hear(lab, lab.state.task.slots[inserted], True)


def answer(lab: Lab, frame: Node) -> None:
    state, user = lab.state, lab.user
    asked = state.task.slots[state.asked]
    user.saying[asked.index] = 1
    instead = c.NONE if asked.secret or happens(lab, rates(lab).obey) else any_free(lab, frame)
    if instead != c.NONE:
        user.saying[instead] = 1
    for slot in frame.slots:
        if not asked.secret and is_free(lab, slot) and happens(lab, rates(lab).extra):
            user.saying[slot.index] = 1
    user.saying[asked.index] = instead == c.NONE
    for slot in frame.slots:
        if user.saying[slot.index] and slot.index == asked.index and (slot.yes_no or slot.secret):
            edits.fill(state, slot, c.CONFIRMED)
            user.wrong[slot.index] = 0
            user.progressed = 1
        elif user.saying[slot.index]:
            utter(lab, frame, slot)
    for slot in frame.slots:
        user.saying[slot.index] = 0


def is_wrong(lab: Lab, slot: int) -> bool:
    return lab.user.wrong[slot] != 0 and lab.state.status[slot] != c.EMPTY


def correct(lab: Lab, node: Node) -> None:
    """Take back the wrong values that were read, and say them again."""
    state, user = lab.state, lab.user
    state.asked = c.NONE
    for place in range(state.reading):
        if is_wrong(lab, state.read[place]):
            user.saying[state.read[place]] = 1
            edits.empty(state, state.task.slots[state.read[place]])
    for place in range(state.reading):
        if user.saying[state.read[place]]:
            utter(lab, node, state.task.slots[state.read[place]])
    for place in range(state.reading):
        user.saying[state.read[place]] = 0
    state.which = 0


def objects(lab: Lab) -> bool:
    """Whether they notice a wrong value in what was read back. Only an echo can let one slip through."""
    state = lab.state
    for place in range(state.reading):
        if is_wrong(lab, state.read[place]) and (state.asked == c.NONE or happens(lab, rates(lab).notices)):
            return True
    return False


def reply(lab: Lab) -> None:
    """Take a turn, in answer to the engine's latest move."""
    state, user = lab.state, lab.user
    node = state.task.nodes[state.part]
    if state.act <= c.PRESENT:
        user.style = state.style[node.index]
    read_back = state.reading > 0 or state.act == c.GO_AHEAD
    user.progressed, user.overshared = read_back, 0
    if state.which or objects(lab):
        if state.which or happens(lab, rates(lab).corrects):
            correct(lab, node)
        else:
            edits.reject(state)
    else:
        if read_back:
            edits.agree(state)
        if state.asked != c.NONE:
            answer(lab, node)
    user.failures = 0 if user.progressed else user.failures + 1
    edits.end_turn(state, user.progressed == 0, user.overshared != 0)


def look_up(lab: Lab, query: Node) -> None:
    """Told that there is nothing, a user settles for something that exists."""
    user = lab.user
    rows = 1
    for place in range(len(user.queries)):
        if user.queries[place] == query.index:
            rows = max(user.goals[user.goal].rows[place], user.relented[query.table])
    user.relented[query.table] |= rows == 0
    edits.found(lab.state, query, rows)


def reveal(lab: Lab) -> bool:
    """Show the engine the facts whose slots are filled and whose calls are done. True if any changed."""
    state, user = lab.state, lab.user
    changed = False
    for fact in range(len(user.veils)):
        veil = user.veils[fact]
        hidden = False
        for slot in veil.slots:
            hidden |= state.status[slot] == c.EMPTY
        for call in veil.calls:
            hidden |= state.done[call] == 0
        bit = veil.blank if hidden else user.goals[user.goal].facts[fact]
        changed |= bit != state.facts[fact]
        state.facts[fact] = bit
    return changed


def arrive(lab: Lab) -> None:
    """A new user picks up the phone."""
    user = lab.user
    draw = uniform(lab)
    user.kind = 0
    while user.kind + 1 < len(user.kinds) and draw >= user.kinds[user.kind].up_to:
        user.kind += 1
    user.goal = below(lab, len(user.goals))
    user.style = user.failures = 0
    for slot in range(len(user.wrong)):
        user.wrong[slot] = 0
    for table in range(len(user.relented)):
        user.relented[table] = 0


def speak_first(lab: Lab) -> None:
    """Start as real conversations can: with values given early, kept from before, or corrected late."""
    state = lab.state
    share, settled = uniform(lab), uniform(lab) - 0.5
    for slot in state.task.slots:
        if len(slot.frames) and not slot.secret and not state.task.nodes[slot.frames[0]].offer:
            if happens(lab, settled):
                edits.fill(state, slot, c.CONFIRMED)
            elif happens(lab, share):
                hear(lab, slot, happens(lab, rates(lab).error * 2 / 3))
    state.volunteered = happens(lab, 0.5)
    state.trouble = below(lab, c.MAX_TROUBLE + 1) if happens(lab, 0.2) else 0
